"""Finding the places where the network is in doubt, which it has the most to learn from."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np

from textloc import geometry
from textloc.detections import Word
from textloc.images import Pixels
from textloc.labels import LabelledPhoto
from textloc.methods.net.decoding import FAINT_CORE_LOGIT
from textloc.methods.net.maps import roomy
from textloc.methods.net.method import NetMethod
from textloc.methods.net.runtime import Network
from textloc.methods.net.strips import Strip
from textloc.synthesis import SceneGenerator
from textloc.training.examples import counted
from textloc.training.net.outlines import Outlines
from textloc.training.net.photos import Photo, PhotoCache

# How often a place is shown, against 1 more for a candidate with an even chance.
_CANDIDATE_WEIGHT, _LABEL_WEIGHT = 0.25, 0.2
_USES_OF_A_SYNTHETIC_SPOT, _POOL_SIZE = 3, 1500


class Spot(NamedTuple):
    photo: Photo
    strip: Strip

    @classmethod
    def at(cls, quad: geometry.Points, photo: Photo) -> Spot:
        return cls(photo, Strip.along(quad * photo.scale))

    def focused(self) -> Photo:
        return replace(self.photo, focus=self.strip)


class LabelledDoubts:
    """Draws spots from labelled photos, with each set counting by the root of its doubts."""

    def __init__(
        self, network: Network, sets: Sequence[Sequence[LabelledPhoto]], decode: PhotoCache
    ) -> None:
        self._decode = decode
        self._places: list[tuple[LabelledPhoto, geometry.Points]] = []
        weights: list[float] = []
        for photos in sets:
            found = [(p, *place) for p in photos for place in _places(network, p.load(), p.words)]
            root = sum(weight for *_, weight in found) ** 0.5
            weights += [weight / root for *_, weight in found]
            self._places += [(photo, quad) for photo, quad, _ in found]
        self._totals = list(accumulate(weights))

    def __len__(self) -> int:
        return len(self._places)

    def __call__(self, random: Random) -> Spot:
        [(labelled, quad)] = random.choices(self._places, cum_weights=self._totals)
        return Spot.at(quad, self._decode(labelled))


class SyntheticDoubts:
    """Draws spots from a rolling pool, which new scenes keep filling."""

    def __init__(self, network: Network, generator: SceneGenerator) -> None:
        self._network, self._generator = network, generator
        self._pool: deque[Spot] = deque(maxlen=_POOL_SIZE)
        self._index: int | None = None
        self._uses_left = 0

    def __call__(self, random: Random) -> Spot:
        while self._uses_left <= 0:
            self._index = random.getrandbits(30) if self._index is None else self._index + 1
            scene = self._generator.scene(self._index)
            photo = Photo.of(scene.image, Outlines.of(scene.truth.words, exact=True))
            places = _places(self._network, scene.image, scene.truth.words, exact=True)
            kept = [Spot.at(quad, photo) for quad, weight in places if random.random() < weight]
            self._pool += kept
            self._uses_left += _USES_OF_A_SYNTHETIC_SPOT * len(kept)
        self._uses_left -= 1
        return random.choice(self._pool)


def _places(
    network: Network, pixels: Pixels, words: Sequence[Word], *, exact: bool = False
) -> list[tuple[geometry.Points, float]]:
    """A photo's candidates and its straight labelled words, each with how often to show it."""
    # False alarms are scarce, so a photo without text is searched harder for them.
    method = NetMethod(network, "balanced" if words or exact else "best")
    method.plan = replace(method.plan, core_logit=FAINT_CORE_LOGIT)
    candidates = method.candidates(pixels, 0)
    fair = counted(geometry.shapes([one.polygon for one in candidates]), words)
    places = [
        (geometry.best_quad(one.polygon), _CANDIDATE_WEIGHT + 4 * one.score * (1 - one.score))
        for one in (candidates[index] for index in np.flatnonzero(fair))
    ]
    outlines = Outlines.of(words, exact=exact)
    straight = outlines.starts_word & outlines.ends_word & ~outlines.ignore
    return places + [(roomy(quad), _LABEL_WEIGHT) for quad in outlines.quads[straight]]
