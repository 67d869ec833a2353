"""A frame at several scales: whether it has changed, and how things in it moved."""

import math
from functools import cached_property
from itertools import repeat

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.images import Pixels, halved

Places = NDArray[np.float32]

_FLOW_SIDE = 1000  # Motion is measured on the first halving that is no longer than this.
_CHANGE_SIDE = 500
_LOGARITHM = (np.log1p(np.arange(256) / 12) * 82).astype(np.uint8)


class View:
    """A frame's `planes`: its brightness, then its blueness and redness, which are half as fine."""

    def __init__(self, grey: Pixels, *colours: Pixels) -> None:
        self.height, self.width = grey.shape
        self.planes = [Plane(grey, 1), *(Plane(colour, 0.5) for colour in colours)]

    def differs(self, other: View, by: int) -> bool:
        """Whether any plane does."""
        return any(map(Plane.differs, self.planes, other.planes, repeat(by)))


class Plane:
    """Takes and gives places, `(..., 2)`, in the frame's own continuous coordinates."""

    def __init__(self, pixels: Pixels, scale: float) -> None:
        self._levels, self._scale = [pixels], scale

    def differs(self, other: Plane, by: int) -> bool:
        """Whether any small patch of the two is more than `by` levels apart."""
        level = self._level_within(_CHANGE_SIDE)
        apart = cv2.absdiff(self._halved(level), other._halved(level))
        return bool(cv2.blur(apart, (3, 3)).max() > by)

    def sample(self, places: Places, spacing: float) -> Pixels:
        """The values on a grid whose points are about `spacing` pixels apart."""
        level = int(math.log2(max(spacing * self._scale, 1)))
        scaled = places * np.float32(self._scale / 2**level) - 0.5
        return cv2.remap(
            self._halved(level), scaled, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )

    def flow(
        self, other: Plane, places: Places, guesses: Places
    ) -> tuple[Places, NDArray[np.bool_]]:
        """Where each of `(n, 2)` places went in the other plane, and whether it was found."""
        level = self._level_within(_FLOW_SIDE)
        scale = np.float32(self._scale / 2**level)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            self._detail,
            other._detail,
            places * scale - 0.5,
            guesses * scale - 0.5,
            winSize=(16, 16),
            maxLevel=3,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        return (moved + 0.5) / scale, found.ravel() > 0

    @cached_property
    def _detail(self) -> Pixels:
        """Each pixel against its surroundings, which a passing shadow leaves as it is."""
        grey = cv2.LUT(self._halved(self._level_within(_FLOW_SIDE)), _LOGARITHM)
        return cv2.addWeighted(grey, 2, cv2.blur(grey, (25, 25)), -2, 128)

    def _level_within(self, side: int) -> int:
        return max(math.ceil(math.log2(max(self._levels[0].shape) / side)), 0)

    def _halved(self, times: int) -> Pixels:
        while len(self._levels) <= times:
            self._levels.append(halved(self._levels[-1]))
        return self._levels[times]
