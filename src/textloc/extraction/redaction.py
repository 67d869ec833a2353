"""Hiding the text in an image."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
import shapely

from textloc import geometry
from textloc.detections import Detections, Region
from textloc.errors import OptionError
from textloc.extraction.erasing import ground_behind, widened
from textloc.extraction.masks import word_strokes
from textloc.extraction.patches import Mask, Window, fill, pixels_of, window_around
from textloc.extraction.thorough import thorough_detector
from textloc.images import ImageSource, Pixels, load_image
from textloc.options import REDACTION_MARGIN, Cover, check_choice

_LEAST_MARGIN = 2  # pixels
_STROKE_FRINGE = 0.1  # text heights; it takes in blurred edges, outlines and shadows


def redact(
    image: ImageSource,
    found: Detections | None = None,
    *,
    cover: Cover = "fill",
    margin: float = REDACTION_MARGIN,
) -> Pixels:
    """A copy of the image, as upright RGB pixels, with its text hidden.

    Args:
        found: the text to hide; by default, all that `thorough_detector()` finds.
        cover: `"fill"` paints it black. `"blur"` and `"inpaint"` look better and hide less.
        margin: how far the cover reaches beyond each outline, in text heights.
    """
    check_cover(cover, margin)
    if found is None:
        image = load_image(image)
        found = thorough_detector()(image)
    original = pixels_of(image, found)
    canvas = original.copy()
    if cover == "inpaint":
        for word in found:
            _inpaint(canvas, original, word)
        return canvas
    # The tallest goes last, so that no finer blur is laid over its text.
    for height, window, inside in sorted(_covers(found, margin), key=lambda one: one[0]):
        paint = 0 if cover == "fill" else _blurred(canvas[window], height)
        np.copyto(canvas[window], paint, where=inside[..., None])
    return canvas


def redaction_mask(found: Detections, *, margin: float = REDACTION_MARGIN) -> Mask:
    """`(height, width)` bool: the pixels that a fill or a blur covers."""
    mask = np.zeros((found.height, found.width), dtype=bool)
    for _, window, inside in _covers(found, margin):
        mask[window] |= inside
    return mask


def check_cover(cover: Cover, margin: float) -> None:
    """Raise if these cannot be honoured."""
    check_choice("cover", cover, Cover)
    if not 0 <= margin <= 10:
        raise OptionError(f"the margin must be from 0 to 10 text heights, not {margin}")


def grown(region: Region, margin: float) -> shapely.Geometry:
    """The shape of a region with its margin."""
    shape = geometry.shapes([region.polygon])[0]
    return shape.buffer(margin * region.height + _LEAST_MARGIN, join_style="mitre", mitre_limit=2)


def _covers(found: Detections, margin: float) -> Iterator[tuple[float, Window, Mask]]:
    """Whole lines are covered, which hides the words' lengths and any short word between them."""
    for line in found.lines:
        shape = shapely.union_all([grown(region, margin) for region in (line, *line.words)])
        for part in shapely.get_parts(shape):
            if not part.is_empty:
                ring = shapely.get_coordinates(part.exterior)
                rows, columns = window_around(ring, 1, (found.height, found.width))
                size = rows.stop - rows.start, columns.stop - columns.start
                if min(size) > 0:
                    yield (
                        line.height,
                        (rows, columns),
                        fill(ring - (columns.start, rows.start), size),
                    )


def _blurred(pixels: Pixels, text_height: float) -> Pixels:
    """Only one colour is kept for each square as tall as the text, so no letter's shape is."""
    size = pixels.shape[1::-1]
    few = [math.ceil(side / max(text_height, 8)) for side in size]
    return cv2.resize(
        cv2.resize(pixels, few, interpolation=cv2.INTER_AREA), size, interpolation=cv2.INTER_CUBIC
    )


def _inpaint(canvas: Pixels, original: Pixels, word: Region) -> None:
    window, strokes = word_strokes(original, word.polygon)
    if not strokes.any():
        return
    hole = widened(strokes, _STROKE_FRINGE * word.height + _LEAST_MARGIN)
    ground = ground_behind(canvas[window], hole, word.height)
    np.copyto(canvas[window], ground, where=hole[..., None])
