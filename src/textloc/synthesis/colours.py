"""Choosing colours as sign makers do, and laying them on."""

import colorsys
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.geometry import Points
from textloc.images import Pixels

Colour = tuple[float, float, float]

BLACK, GREY, WHITE = (0.0, 0.0, 0.0), (110.0, 110.0, 110.0), (255.0, 255.0, 255.0)
_SUBPIXEL_BITS = 4
# Red, red, orange, yellow, green, blue, blue.
_SIGN_HUES = (0.0, 0.98, 0.07, 0.14, 0.38, 0.58, 0.63)


def brightness(colour: Sequence[float]) -> float:
    """Luma, from 0 to 255."""
    return 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2]


def paint_colour(rng: Random) -> Colour:
    """Mostly near white or black, or one of the usual strong colours."""
    kind, hue = rng.random(), rng.choice(_SIGN_HUES) + rng.gauss(0, 0.025)
    if kind < 0.35:
        return _from_hsv(hue, 0.16 * rng.random() ** 2, 1 - 0.3 * rng.random() ** 2)
    if kind < 0.54:
        return _from_hsv(hue, rng.uniform(0, 0.4), rng.uniform(0.03, 0.25))
    if kind < 0.92:
        return _from_hsv(hue, rng.uniform(0.55, 1), rng.uniform(0.4, 1))
    return _from_hsv(rng.random(), rng.uniform(0, 0.6), rng.uniform(0.25, 0.9))


def muted_colour(rng: Random) -> Colour:
    """The colour of a wall, a road or the sky."""
    hue = rng.choice((0.08, 0.08, 0.11, 0.58, rng.random())) + rng.gauss(0, 0.03)
    return _from_hsv(hue, 0.5 * rng.random() ** 2, rng.triangular(0.05, 1, 0.8))


class Palette(NamedTuple):
    """Paints as they look in a `light`: the share of red, green and blue that white gives back."""

    light: Colour = (1.0, 1.0, 1.0)

    def lit(self, colour: Colour) -> Colour:
        return colour[0] * self.light[0], colour[1] * self.light[1], colour[2] * self.light[2]

    def contrasting(self, rng: Random, ground: Sequence[float], least: float) -> Colour:
        """A paint that in full light would differ from `ground` by `least`, or as much as any."""
        level, exposure = brightness(ground), brightness(self.light)
        for _ in range(8):
            if abs(brightness(colour := self.lit(paint_colour(rng))) - level) >= least * exposure:
                return colour
        return self.lit((10, 10, 10) if level > 127 * exposure else (245, 245, 245))


def mixed(first: Sequence[float], second: Sequence[float], share: float) -> Colour:
    """`first` with `share` of `second`."""
    red, green, blue = (a + (b - a) * share for a, b in zip(first[:3], second[:3], strict=True))
    return red, green, blue


def plain(colour: Colour, size: tuple[int, int]) -> Pixels:
    """A picture of one colour."""
    row = bytes(map(int, colour)) * size[0]
    return cv2.repeat(np.frombuffer(row, np.uint8).reshape(1, -1, 3), size[1], 1)


def gradient(corners: Sequence[Colour], size: tuple[int, int]) -> Pixels:
    """A picture that runs smoothly between four colours, given row by row."""
    return cv2.resize(np.array(corners, dtype=np.uint8).reshape(2, 2, 3), size)


def lay(image: Pixels, paint: Colour | Pixels, cover: Pixels, opacity: float = 1.0) -> None:
    """Blend a colour or a picture into `image`, in place, as far as `cover` (0 to 255) says."""
    x, y, width, height = cv2.boundingRect(cover)
    if not width:
        return
    covered = np.s_[y : y + height, x : x + width]
    image, cover = image[covered], cover[covered]
    paint = paint[covered] if isinstance(paint, np.ndarray) else plain(paint, (width, height))
    if opacity < 1:
        cover = cv2.convertScaleAbs(cover, alpha=opacity)
    alpha = cv2.cvtColor(cover, cv2.COLOR_GRAY2RGB)
    kept = cv2.multiply(image, cv2.bitwise_not(alpha), scale=1 / 255)
    cv2.add(kept, cv2.multiply(paint, alpha, scale=1 / 255), dst=image)


def part_around(image: NDArray, polygon: NDArray, spare: int = 0) -> tuple[NDArray, Points]:
    """The view of `image` around `polygon`, which may be empty, and the polygon within it."""
    x, y, width, height = cv2.boundingRect(polygon.astype(np.float32))
    left, top = max(x - spare, 0), max(y - spare, 0)
    view = image[top : max(y + height + spare, 0), left : max(x + width + spare, 0)]
    return view, polygon - (left, top)


def fill(image: Pixels, polygon: Points, colour: Colour | int) -> None:
    """Fill a convex polygon, with smooth edges."""
    cv2.fillConvexPoly(image, _fixed_point(polygon), colour, cv2.LINE_AA, _SUBPIXEL_BITS)


def trace(image: Pixels, polygon: Points, colour: Colour, thickness: float) -> None:
    """Draw a polygon's outline."""
    # OpenCV is slow to smooth thick lines, and the camera's blur does it anyway.
    line, ring = cv2.LINE_AA if thickness < 2 else cv2.LINE_8, [_fixed_point(polygon)]
    cv2.polylines(image, ring, True, colour, max(1, int(thickness)), line, _SUBPIXEL_BITS)


def _fixed_point(points: Points) -> NDArray[np.int32]:
    return ((points - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)


def _from_hsv(hue: float, saturation: float, value: float) -> Colour:
    return colorsys.hsv_to_rgb(hue % 1, saturation, value * 255)
