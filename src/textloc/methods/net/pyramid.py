"""Views of a photo at any scale and angle, free of aliasing."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.geometry import box_polygon
from textloc.images import Pixels, halved
from textloc.methods.net.maps import SIDE_MULTIPLE

Window = tuple[int, int, int, int]
Affine = NDArray[np.float64]  # (2, 3)

_LARGEST_CROP, _LEAST_STRIP_RATIO = 256, 2.4


class Pyramid:
    """Halvings of a photo, made on demand.

    Attributes:
        surround: for an image so small or narrow that text may fill it, a colour to set it on.
    """

    def __init__(self, image: Pixels) -> None:
        self.image = image
        self.height, self.width = image.shape[:2]
        self._levels = [image]
        short, long = sorted(image.shape[:2])
        cropped = short < max(_LARGEST_CROP, long / _LEAST_STRIP_RATIO)
        self.surround = _ground_colour(image) if cropped else None

    def view(self, window: Window, scale: float) -> tuple[Pixels, Window]:
        """The window at about that scale, and the window that this shows exactly."""
        level = self._level(0.95 / scale)
        x0, y0, x1, y1 = (edge >> level for edge in window)
        x1, y1 = max(x1, x0 + 1), max(y1, y0 + 1)
        size = [_fitted((side << level) * scale) for side in (x1 - x0, y1 - y0)]
        pixels = cv2.resize(self._levels[level][y0:y1, x0:x1], size)
        return pixels, (x0 << level, y0 << level, x1 << level, y1 << level)

    def warped(
        self, matrix: Affine, size: tuple[int, int], fill: list[int] | None = None
    ) -> Pixels:
        """A picture of `size`, into which `matrix` maps the photo.

        Beyond the photo it has the colour `fill`, or else the `surround` or the nearest edge's.
        """
        fill = fill or self.surround
        (a, b, _), (c, d, _) = matrix.tolist()
        level = self._level(1.4 / math.sqrt(abs(a * d - b * c)))
        source, back = self._levels[level], cv2.invertAffineTransform(matrix) / 2**level
        # OpenCV 4 cannot warp from an image with a side of 32,767 pixels or more.
        corners = box_polygon((0, 0, *size)) @ back[:, :2].T + back[:, 2]
        last = np.subtract(source.shape[1::-1], 1)
        low, high = (corners.min(0) - 1).clip(0, last), corners.max(0).clip(0, last) + 2
        (left, top), (right, bottom) = low.astype(int), high.astype(int)
        back[:, 2] += back[:, :2].sum(1) / 2 - 0.5 - (left, top)  # OpenCV maps pixels' centres.
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        border = cv2.BORDER_CONSTANT if fill else cv2.BORDER_REPLICATE
        window = source[top:bottom, left:right]
        return cv2.warpAffine(window, back, size, None, flags, border, fill or 0)

    def fill(self) -> None:
        """Make every halving now."""
        self._level(math.inf)

    def _level(self, most_reduction: float) -> int:
        level = int(math.log2(min(max(most_reduction, 1), self.height, self.width)))
        while len(self._levels) <= level:
            self._levels.append(halved(self._levels[-1]))
        return level


def _ground_colour(image: Pixels) -> list[int]:
    """The median of the rim and the inside together: bold letters may take up most of either."""
    height, width = image.shape[:2]
    rows, columns = (np.linspace(0, side - 1, 24).astype(int) for side in (height, width))
    grid = image[np.ix_(rows, columns)]
    rim = np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]])
    return np.median(np.concatenate([*grid, *[rim] * 6]), axis=0).astype(int).tolist()


def _fitted(side: float) -> int:
    """A side that needs no padding, if stretching a little gives one."""
    whole = round(side / SIDE_MULTIPLE) * SIDE_MULTIPLE
    return whole if abs(whole - side) < 0.12 * side else math.ceil(side)
