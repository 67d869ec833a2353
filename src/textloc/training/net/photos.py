"""Photos decoded for training, and kept in memory while there is room."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np

from textloc.images import Pixels, halved
from textloc.labels import LabelledPhoto
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.strips import Strip
from textloc.training.net.outlines import Outlines

_LONGEST_KEPT_SIDE = 2048
_CACHE_BYTES = 8 * 2**30


@dataclass(frozen=True)
class Photo:
    """Decoded pixels and their labels, both at `scale` times the original's size.

    Attributes:
        focus: the place to crop around, in place of a random word.
    """

    pyramid: Pyramid
    outlines: Outlines
    scale: float
    focus: Strip | None = None

    @classmethod
    def of(cls, pixels: Pixels, outlines: Outlines) -> Photo:
        scale = 1.0
        while max(pixels.shape) > _LONGEST_KEPT_SIDE and min(pixels.shape[:2]) >= 96:
            pixels, scale = halved(pixels), scale / 2
        return cls(Pyramid(pixels), outlines.moved(scale * np.eye(2, 3)), scale)


class PhotoCache:
    """Decodes labelled photos, and keeps those that it is asked for first."""

    def __init__(self) -> None:
        self._kept: dict[int, Photo] = {}
        self._room = _CACHE_BYTES

    @classmethod
    def of(cls, sets: Sequence[Sequence[LabelledPhoto]]) -> PhotoCache:
        """Already filled, so that forked processes share it and do not each fill their own."""
        cache = cls()

        def keep(photo: LabelledPhoto) -> None:
            if cache._room > 0:
                cache(photo).pyramid.fill()

        with ThreadPoolExecutor(os.cpu_count()) as threads:
            list(threads.map(keep, chain(*sets)))
        return cache

    def __call__(self, labelled: LabelledPhoto) -> Photo:
        if (photo := self._kept.get(id(labelled))) is None:
            photo = Photo.of(labelled.load(), Outlines.of(labelled.words))
            if self._room > 0:
                self._kept[id(labelled)] = photo
                self._room -= photo.pyramid.image.nbytes * 4 // 3  # with its halvings
        return photo
