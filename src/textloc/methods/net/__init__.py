"""The default method: a small network that marks the core of each word."""

from collections.abc import Iterable

import cv2
import numpy as np

from textloc.detections import Word
from textloc.drawing import Stage, outline
from textloc.geometry import box_polygon, signed_area
from textloc.images import Pixels
from textloc.methods.net import maps
from textloc.methods.net.decoding import Candidate
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.methods.net.search import PLANS, search
from textloc.methods.net.selection import distinct
from textloc.options import Effort, Options

LEAST_SCORE = 0.75


class NetMethod:
    """Searches the photo at several scales, and keeps the best outline of each word."""

    def __init__(
        self, network: Network, effort: Effort = "balanced", min_score: float | None = None
    ) -> None:
        self.network, self.plan = network, PLANS[effort]
        self.min_score = LEAST_SCORE if min_score is None else min_score

    def candidates(self, image: Pixels) -> list[Candidate]:
        """All that any look proposes, however weak; several may be the same word."""
        return [word for look in search(self.network, image, self.plan) for word in look.candidates]

    def find_words(self, image: Pixels) -> list[Word]:
        likely = [word for word in self.candidates(image) if word.score >= self.min_score]
        return as_words(distinct(likely), image)

    def explain(self, image: Pixels) -> list[Stage]:
        scan, *others = search(self.network, image, self.plan)
        core, shape = _probability(scan.maps.core), scan.maps.shape
        small = _probability(shape[..., maps.SMALL_TEXT] * maps.SMALL_TEXT_GAIN)
        angle = np.arctan2(*shape[..., maps.HEADING].transpose(2, 0, 1)[::-1])
        windows = [look.window for look in others if look.scale > scan.scale]
        hints = cv2.cvtColor(cv2.resize(small, image.shape[1::-1]), cv2.COLOR_GRAY2RGB)
        proposed = [word.polygon for look in (scan, *others) for word in look.candidates]
        return [
            Stage("Word cores", core),
            Stage(
                "Word height (blue low, red tall)",
                _tint(core, shape[..., maps.LOG_HEIGHT] / 3.5 + 0.4),
            ),
            Stage("Reading direction (green level)", _tint(core, angle / (2 * np.pi) + 0.5)),
            Stage("Small text, and the closer looks", outline(hints, [*map(box_polygon, windows)])),
            Stage("Candidates from every look", outline(image, proposed)),
        ]


def as_words(candidates: Iterable[Candidate], image: Pixels) -> list[Word]:
    """Candidates as words, kept inside the image."""
    size = image.shape[1::-1]
    clipped = (Word(word.polygon.clip(0, size), word.score) for word in candidates)
    return [word for word in clipped if signed_area(word.polygon) > 1]


def load(options: Options) -> NetMethod:
    """The shipped network, or the one in `options.model`."""
    model = options.model or SHIPPED_NETWORK
    return NetMethod(
        Network(model, threads=options.threads, device=options.device),
        options.effort,
        options.min_score,
    )


def _probability(logits: np.ndarray) -> Pixels:
    return (255 / (1 + np.exp(-logits))).astype(np.uint8)


def _tint(core: Pixels, values: np.ndarray) -> Pixels:
    """The cores, coloured by a coarser map of values from 0 to 1."""
    levels = cv2.resize((values.clip(0, 1) * 255).astype(np.uint8), core.shape[::-1])
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)[..., ::-1]
    return (colours * (core[..., None] / 255)).astype(np.uint8)
