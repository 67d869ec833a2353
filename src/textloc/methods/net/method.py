"""The network as a `Method`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from textloc.detections import Word
from textloc.drawing import Stage
from textloc.geometry import signed_area
from textloc.images import Pixels
from textloc.learning import Classifier, read_model
from textloc.methods.net.decoding import Candidate, Floats
from textloc.methods.net.loupe import Loupe
from textloc.methods.net.orientation import right_way_up
from textloc.methods.net.pictures import draw_stages
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.rivalry import Field, survey
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.methods.net.search import PLANS, search
from textloc.methods.net.selection import complete, covering
from textloc.options import Effort

MIN_SCORE = 0.55
_FAINTEST_CORE_LOGIT = -2.4  # for redaction, where a miss is a leak
SHIPPED_CHECK, CHECK_KIND = SHIPPED_NETWORK.with_name("net-check.npz"), "the network's check"


class NetMethod:
    """Looks at several scales, has an ELM check each candidate, and keeps each word's best.

    Args:
        check: gives a candidate's score from its row of `Field.evidence`.
        loupe: takes a second look at each likely word.
    """

    _select = staticmethod(complete)

    def __init__(
        self,
        network: Network,
        effort: Effort = "balanced",
        min_score: float | None = None,
        check: Classifier | None = None,
        loupe: Loupe | None = None,
    ) -> None:
        self.network, self.plan, self.check = network, PLANS[effort], check or _shipped_check()
        self.loupe = loupe
        self.min_score = MIN_SCORE if min_score is None else min_score

    def scores(self, field: Field) -> Floats:
        """The check's score for each candidate, before any second look."""
        return self.check.probability(field.evidence).astype(np.float64)

    def candidates(self, image: Pixels, min_score: float) -> list[Candidate]:
        """The chosen candidates, with the check's scores and the evidence for them."""
        pyramid = Pyramid(image)
        if (field := survey(self.network, pyramid, self.plan)) is None:
            return []
        scores = self.scores(field)
        if self.loupe:
            field, scores = self.loupe.reconsider(pyramid, field, scores)
        return [
            field.candidates[i]._replace(
                polygon=polygon, score=max(scores[i], min_score), evidence=field.evidence[i]
            )
            for i, polygon in self._select(field, scores, min_score).items()
        ]

    def find_words(self, image: Pixels) -> list[Word]:
        return as_words(self.candidates(image, self.min_score), image)

    def explain(self, image: Pixels) -> list[Stage]:
        return draw_stages(image, list(search(self.network, Pyramid(image), self.plan)))


class ThoroughMethod(NetMethod):
    """Keeps the losers too: one letter can outrank the huge word that it is part of."""

    _select = staticmethod(covering)

    def __init__(self, network: Network, effort: Effort, min_score: float) -> None:
        super().__init__(network, effort, min_score)
        # A word that one view alone sees counts too.
        self.plan = replace(self.plan, whole_from=1, large_text=0)
        if min_score == 0:  # The check has never seen such faint cores, so it cannot rank them.
            self.plan = replace(self.plan, core_logit=_FAINTEST_CORE_LOGIT)


def as_words(candidates: Iterable[Candidate], image: Pixels) -> list[Word]:
    """Candidates as words, the right way up and kept inside the image."""
    size = image.shape[1::-1]
    clipped = (Word(word.polygon.clip(0, size), word.score) for word in candidates)
    return right_way_up(image, [word for word in clipped if signed_area(word.polygon) > 1])


@cache
def _shipped_check() -> Classifier:
    return read_model(SHIPPED_CHECK, CHECK_KIND).classifiers["check"]
