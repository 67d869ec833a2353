"""The network as a `Method`."""

from collections.abc import Iterable

from textloc.detections import Word
from textloc.drawing import Stage
from textloc.geometry import signed_area
from textloc.images import Pixels
from textloc.methods.net.decoding import Candidate
from textloc.methods.net.pictures import draw_stages
from textloc.methods.net.runtime import Network
from textloc.methods.net.search import PLANS, search
from textloc.methods.net.selection import distinct
from textloc.options import Effort

MIN_SCORE = 0.7


class NetMethod:
    """Searches the photo at several scales, and keeps the best outline of each word."""

    def __init__(
        self, network: Network, effort: Effort = "balanced", min_score: float | None = None
    ) -> None:
        self.network, self.plan = network, PLANS[effort]
        self.min_score = MIN_SCORE if min_score is None else min_score

    def candidates(self, image: Pixels, min_score: float) -> list[Candidate]:
        """One candidate for each place where the looks give at least `min_score`."""
        proposed = [c for look in search(self.network, image, self.plan) for c in look.candidates]
        return distinct(proposed, min_score=min_score, vote=self.plan.vote)

    def find_words(self, image: Pixels) -> list[Word]:
        return as_words(self.candidates(image, self.min_score), image)

    def explain(self, image: Pixels) -> list[Stage]:
        return draw_stages(image, list(search(self.network, image, self.plan)))


def as_words(candidates: Iterable[Candidate], image: Pixels) -> list[Word]:
    """Candidates as words, kept inside the image."""
    size = image.shape[1::-1]
    clipped = (Word(word.polygon.clip(0, size), word.score) for word in candidates)
    return [word for word in clipped if signed_area(word.polygon) > 1]
