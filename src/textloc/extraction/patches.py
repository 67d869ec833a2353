"""Cutting the pixels around an outline out of a photo, and straightening them."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Detections
from textloc.errors import OptionError
from textloc.geometry import Points
from textloc.images import ImageSource, Pixels, load_image

Mask = NDArray[np.bool_]
Window = tuple[slice, slice]

# OpenCV warps neither from nor to an image with a longer side, and Tesseract reads none.
_LONGEST_SIDE = 30_000
_SUBPIXEL_BITS = 4


class Patch(NamedTuple):
    """RGB pixels around some text, which of them its outline holds, and its height in them."""

    pixels: Pixels
    inside: Mask
    height: float


def pixels_of(image: ImageSource, found: Detections) -> Pixels:
    """The image's upright pixels, once it is clear that `found` was made from them."""
    pixels = load_image(image)
    if pixels.shape[:2] != (found.height, found.width):
        raise OptionError(
            f"the detections are for a {found.width}x{found.height} image, "
            f"but this one is {pixels.shape[1]}x{pixels.shape[0]}"
        )
    return pixels


def window_around(points: NDArray, reach: float, shape: tuple[int, ...]) -> Window:
    """The rows and columns within `reach` of the points' box; empty if that is off the image."""
    x0, y0, x1, y1 = geometry.bounding_box(points)
    return _span(y0 - reach, y1 + reach, shape[0]), _span(x0 - reach, x1 + reach, shape[1])


def _span(low: float, high: float, size: int) -> slice:
    return slice(min(max(math.floor(low), 0), size), min(max(math.ceil(high), 0), size))


def fill(polygon: Points, shape: tuple[int, ...]) -> Mask:
    """The pixels that a polygon covers, with those on its edge."""
    corners = np.round((polygon - 0.5).clip(-1e7, 1e7) * 2**_SUBPIXEL_BITS).astype(np.int32)
    canvas = np.zeros(shape[:2], np.uint8)
    return cv2.fillPoly(canvas, [corners], 1, shift=_SUBPIXEL_BITS).view(bool)


def upright_patch(image: Pixels, polygon: Points, window: Window, tallest: float) -> Patch:
    """The window as it lies in the photo, shrunk if its text is taller than `tallest`."""
    height = max(geometry.text_height(polygon), 1.0)
    scale = min(1.0, tallest / height)
    pixels, factors = shrunk(image[window], scale)
    inside = fill((polygon - (window[1].start, window[0].start)) * factors, pixels.shape)
    return Patch(pixels, inside, height * scale)


def level_patch(
    image: Pixels, polygon: Points, *, margin: float, size: tuple[float, float] | None = None
) -> Patch:
    """A ribbon unrolled so that its text runs left to right, with `margin` text heights around it.

    Args:
        size: the length and height of the unrolled ribbon; by default, as in the photo.
    """
    grid, inside, height = level_grid(polygon, margin=margin, size=size)
    return Patch(_sample(image, grid, height / ribbon_size(polygon)[1]), inside, height)


def level_grid(
    polygon: Points, *, margin: float, size: tuple[float, float] | None = None
) -> tuple[NDArray[np.float32], Mask, int]:
    """A `level_patch` with each pixel's place in the photo, `(x, y)`, instead of its colour."""
    length, height = size or ribbon_size(polygon)
    fits = min(1.0, _LONGEST_SIDE / (max(length, height) + 2 * margin * height))
    length, height = max(round(length * fits), 1), max(round(height * fits), 1)
    rim = math.ceil(margin * height)
    along = (np.arange(-rim, length + rim, dtype=np.float32) + 0.5) / length
    across = (np.arange(-rim, height + rim, dtype=np.float32) + 0.5) / height
    grid = _unrolling(*geometry.ribbon_edges(polygon), along, across)
    inside = np.zeros(grid.shape[:2], bool)
    inside[rim : rim + height, rim : rim + length] = True
    return grid, inside, height


def size_at_height(polygon: Points, height: float) -> tuple[float, float]:
    """The length and height of a ribbon that is scaled to that height."""
    length, own_height = ribbon_size(polygon)
    return length * height / own_height, height


def ribbon_size(polygon: Points) -> tuple[float, float]:
    """The length of a ribbon's middle line, and its height; each at least a pixel."""
    length = _distances(*geometry.ribbon_edges(polygon))[-1]
    return max(float(length), 1.0), max(geometry.text_height(polygon), 1.0)


def _distances(top: Points, bottom: Points) -> Points:
    steps = np.hypot(*np.diff((top + bottom) / 2, axis=0).T)
    return np.concatenate([[0], np.cumsum(np.maximum(steps, 1e-6))])


def _unrolling(top: Points, bottom: Points, along: NDArray, across: NDArray) -> NDArray[np.float32]:
    """Where each place on the ribbon, from 0 to 1 along and across it, lies in the photo."""
    if len(top) == 2 and (grid := _perspective(top, bottom, along, across)) is not None:
        return grid
    knots = _distances(top, bottom)
    knots /= knots[-1]
    # Beyond its ends, the ribbon goes on as its end pieces do.
    piece = (np.searchsorted(knots, along) - 1).clip(0, len(knots) - 2)
    start, end = knots[piece], knots[piece + 1]
    share = ((along - start) / (end - start)).reshape(-1, 1)
    upper, lower = (
        (edge[piece] * (1 - share) + edge[piece + 1] * share).astype(np.float32)
        for edge in (top, bottom)
    )
    return upper + across[:, None, None] * (lower - upper)


def _perspective(
    top: Points, bottom: Points, along: NDArray, across: NDArray
) -> NDArray[np.float32] | None:
    """The grid of a flat sign seen at a slant; None if no such sign looks like this outline."""
    corners = geometry.ribbon(top, bottom).astype(np.float32)
    if not cv2.isContourConvex(corners) or cv2.contourArea(corners) < 1:
        return None
    square = geometry.box_polygon([0, 0, 1, 1]).astype(np.float32)
    view = cv2.getPerspectiveTransform(square, corners)
    extremes = geometry.box_polygon([along[0], across[0], along[-1], across[-1]])
    depths = extremes @ view[2, :2] + view[2, 2]
    if depths.min() < depths.max() / 4:
        return None
    return cv2.perspectiveTransform(np.stack(np.meshgrid(along, across), axis=-1), view)


def _sample(image: Pixels, grid: NDArray[np.float32], scale: float) -> Pixels:
    """The photo's colour at each point of the grid; beyond the photo, that of the text's ground."""
    rim = np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]])
    window = window_around(rim, 3 / min(scale, 1), image.shape)
    source = image[window]
    if source.size == 0:
        return np.full((*grid.shape[:2], 3), 255, np.uint8)
    # Shrinking first keeps thin strokes from falling between the samples.
    source, factors = shrunk(source, min(1.5 * scale, 1, _LONGEST_SIDE / max(source.shape)))
    origin = np.array([window[1].start, window[0].start])
    places = cv2.transform(grid, np.column_stack([np.diag(factors), -origin * factors - 0.5]))
    pixels = cv2.remap(source, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    if (rim < 0).any() or (rim > image.shape[1::-1]).any():
        seen = cv2.inRange(grid, (0, 0), image.shape[1::-1]) > 0
        if seen.any():
            pixels[~seen] = np.median(pixels[seen][::3], axis=0)
    return pixels


def shrunk(pixels: Pixels, scale: float) -> tuple[Pixels, Points]:
    """The pixels at about that scale, and the exact factors in x and y."""
    size = np.array(pixels.shape[1::-1])
    wanted = np.ceil(size * scale).astype(int)
    if scale < 1:
        pixels = cv2.resize(pixels, wanted.tolist(), interpolation=cv2.INTER_AREA)
    return pixels, wanted / size
