"""Keeping the best view of a track, for cropping and reading."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from textloc.detections import Line
from textloc.extraction.patches import Window, window_around
from textloc.images import Pixels
from textloc.video.tracks import Snapshot

_FEWEST_TO_BLEND = 3


class Album:
    """The sharpest view so far and, while the text stays put, the sum of its views."""

    def __init__(self) -> None:
        self.sharpness = -1.0
        self._sharpest: tuple[Pixels, Line] | None = None
        self._window: Window = (slice(0, 0), slice(0, 0))
        self._sum: NDArray[np.uint32] = np.zeros(0, np.uint32)
        self._count = 0

    def offer(self, pixels: Pixels, line: Line, sharpness: float, *, at_rest: bool) -> None:
        """Take a frame in which the detector found the text."""
        better = sharpness > self.sharpness
        if not at_rest or (better and not self._holds(line, pixels.shape)):
            self._count = 0
        if better and self._count == 0:
            self._window = window_around(line.polygon, 1.5 * line.height, pixels.shape)
            self._sum = np.zeros(pixels[self._window].shape, np.uint32)
        if at_rest and (better or self._count):
            self._sum += pixels[self._window]
            self._count += 1
        if better:
            origin = self._window[1].start, self._window[0].start
            words = tuple(replace(word, polygon=word.polygon - origin) for word in line.words)
            within = Line(line.polygon - origin, line.score, words)
            self.sharpness, self._sharpest = sharpness, (pixels[self._window].copy(), within)

    def snapshot(self) -> Snapshot | None:
        """What has been kept, if anything."""
        if self._sharpest is None:
            return None
        pixels, line = self._sharpest
        enough = self._count >= _FEWEST_TO_BLEND
        return Snapshot(
            pixels, line, (self._sum // self._count).astype(np.uint8) if enough else pixels
        )

    def _holds(self, line: Line, shape: tuple[int, ...]) -> bool:
        needed = window_around(line.polygon, line.height / 4, shape)
        return all(
            own.start <= span.start and span.stop <= own.stop
            for own, span in zip(self._window, needed, strict=True)
        )
