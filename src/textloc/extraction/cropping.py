"""Words and lines cut out of a photo and straightened."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.detections import Detections, Region
from textloc.extraction.enhancement import USUAL, Style, draw_ink
from textloc.extraction.ink import ink_strength, own_ink, square
from textloc.extraction.patches import Mask, Patch, level_patch, pixels_of, size_at_height
from textloc.extraction.stacking import side_by_side, stacked_cells
from textloc.geometry import Points, reading_direction
from textloc.images import ImageSource, Pixels, load_image
from textloc.methods.classical.regions import Grey
from textloc.options import Level, check_choice

# In text heights: how far outside its outline a word's ink is sought, and the blank left around it.
_REACH, _MARGIN = 0.6, 0.15
_WORKING_HEIGHT = 48  # pixels
_STEEP = np.sin(np.radians(60))


def crops(
    image: ImageSource, found: Detections, *, level: Level = "words", enhance: bool = False
) -> Iterator[Pixels]:
    """A `crop` of each word, or each line, in reading order."""
    pixels = pixels_of(image, found)
    return (crop(pixels, region, enhance=enhance) for region in regions_of(found, level))


def crop(image: ImageSource, region: Region, *, enhance: bool = False) -> Pixels:
    """A word or line as RGB pixels, running left to right whatever its slant, turn or curve.

    A plain crop has the photo's colours and scale. An enhanced one is for OCR: evenly lit, black
    on white, at a fixed height, and without its neighbours.
    """
    if enhance:
        return Cutout(load_image(image), region.polygon).enhanced()
    # A plain crop needs only the ink's extent, so small text is not worth enlarging in full.
    height = min(max(region.height, _WORKING_HEIGHT / 2), _WORKING_HEIGHT)
    return Cutout(load_image(image), region.polygon, height).plain()


def regions_of(found: Detections, level: Level) -> tuple[Region, ...]:
    """The words or the lines."""
    check_choice("level", level, Level)
    return found.lines if level == "lines" else found.words


class Cutout:
    """One piece of text in a photo. Its ink is found once, however many ways it is drawn."""

    def __init__(self, image: Pixels, polygon: Points, height: float = _WORKING_HEIGHT) -> None:
        self._image, self._polygon = image, polygon
        size = size_at_height(polygon, height)
        self._patch = level_patch(image, polygon, margin=_REACH, size=size)
        self._strength, self._own = _find_ink(self._patch)
        downward = reading_direction(polygon)[1] > _STEEP
        self._cells = stacked_cells(self._own) if downward else None

    def plain(self) -> Pixels:
        """The photo's own pixels, widened wherever the outline clips the ink."""
        full = level_patch(self._image, self._polygon, margin=_REACH + _MARGIN)
        (origin, size), (full_origin, full_size) = _box(self._patch.inside), _box(full.inside)
        scale = full_size / size
        shift = full_origin - origin * scale
        corner, extent = _box(self._own | self._patch.inside)
        x0, y0 = np.floor(corner * scale + shift - _MARGIN * full.height).clip(0).astype(int)
        x1, y1 = np.ceil((corner + extent) * scale + shift + _MARGIN * full.height).astype(int)
        if self._cells is None:
            return np.ascontiguousarray(full.pixels[y0:y1, x0:x1])
        return side_by_side(full.pixels[y0:y1], self._cells * scale[0] + shift[0])

    def enhanced(self, style: Style = USUAL) -> Pixels:
        """The ink alone, drawn in `style`."""
        patch, strength, own = self._patch, self._strength, self._own
        if style.lean:
            smooth = cv2.GaussianBlur(patch.pixels, (0, 0), 1.5)
            patch = patch._replace(pixels=smooth)
        if style.lean or style.reverse:
            strength, own = _find_ink(patch, reverse=style.reverse)
        kept = cv2.dilate(own.view(np.uint8), square(5)).view(bool)
        strength = strength * (kept if style.crisp else kept | patch.inside)
        if style.restack and self._cells is not None:
            (_, top), (_, height) = _box(self._own)
            strength = side_by_side(strength[max(top - 4, 0) : top + height + 4], self._cells)
        return cv2.cvtColor(draw_ink(strength, style), cv2.COLOR_GRAY2RGB)


def _box(mask: Mask) -> NDArray[np.intp]:
    """The top left corner and the size of the box around a mask's pixels."""
    return np.reshape(cv2.boundingRect(mask.view(np.uint8)), (2, 2))


def _find_ink(patch: Patch, *, reverse: bool = False) -> tuple[Grey, Mask]:
    strength = ink_strength(patch, reverse=reverse)
    return strength, own_ink(strength, patch)
