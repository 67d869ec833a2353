"""The places in a labelled photo where the text can be wiped off, and others written in its manner.

Lengths here are in text heights, unless they are named as pixels.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Word
from textloc.extraction.erasing import ground_behind, widened
from textloc.extraction.masks import word_strokes
from textloc.extraction.patches import Mask, Window, fill, ribbon_size, window_around
from textloc.geometry import Points
from textloc.images import Pixels
from textloc.labels.ribbons import as_ribbon
from textloc.layout import chains

Floats = NDArray[np.float32]

LEAST_PIXELS_HIGH = 11
_SHORTEST, _ALIKE_HEIGHTS = 0.6, 1.6
_MARGIN, _FRINGE, _RING, _NEIGHBOURHOOD = 0.5, 0.06, 0.1, 1.5
_INK_SHARES = (0.08, 0.75)  # of a slot; outside these, the strokes were not found
_MOST_SHARED = 0.15  # of a slot or a neighbour, whichever is smaller
_LEAST_CONTRAST, _ROUGHEST = 25, 0.3  # in grey levels; the ground's unrest, as a share of that
_LARGEST_MARK = 0.03  # The area of missed ink, bullets or bolts that new words may be written over.


@dataclass(frozen=True, eq=False)
class Slot:
    """A straight run of `words`, and how it looks. The pictures are of the `window`."""

    words: tuple[Word, ...]
    quad: Points
    window: Window
    hole: Mask  # The old strokes, with their blurred rims.
    ground: Pixels
    paint: Pixels  # The ink's colour near each pixel, so that it keeps its light and shade.
    blur: float  # in pixels
    grain: float  # in grey levels


def find_slots(image: Pixels, words: Sequence[Word]) -> list[Slot]:
    """Each line that can be wiped whole, and else those of its words that can."""
    legible = [word for word in words if not word.ignore]
    ribbons = [replace(word, polygon=as_ribbon(word)) for word in legible]
    labelled = dict(zip(ribbons, legible, strict=True))
    slots = [
        replace(slot, words=tuple(labelled[word] for word in slot.words))
        for chain in chains([word.polygon for word in ribbons])
        for slot in _slots_in_line(image, [ribbons[index] for index in chain])
    ]
    places = geometry.shapes([slot.quad for slot in slots])
    shapes = geometry.shapes([word.polygon for word in words])
    crowded = {
        row
        for row, column, common in zip(*geometry.overlaps(places, shapes), strict=True)
        if words[column] not in slots[row].words
        and common > _MOST_SHARED * shapely.area([places[row], shapes[column]]).min()
    }
    return [slot for row, slot in enumerate(slots) if row not in crowded]


def _slots_in_line(image: Pixels, line: list[Word]) -> Iterator[Slot]:
    heights = [word.height for word in line]
    if max(heights) < _ALIKE_HEIGHTS * min(heights) and (whole := _slot(image, line)):
        yield whole
    elif len(line) > 1:
        yield from filter(None, (_slot(image, [word]) for word in line))


def _slot(image: Pixels, words: list[Word]) -> Slot | None:
    quad = geometry.enclose([word.polygon for word in words])
    if len(quad) > 4 or not cv2.isContourConvex(quad.astype(np.float32)):
        return None
    length, height = ribbon_size(quad)
    window = window_around(quad, _MARGIN * height + 4, image.shape)
    pixels, corner = image[window], np.array([window[1].start, window[0].start])
    if height < LEAST_PIXELS_HIGH or length < _SHORTEST * height or not pixels.size:
        return None
    inside = fill(quad - corner, pixels.shape)
    strokes = np.zeros_like(inside)
    for word in words:
        part, found = word_strokes(pixels, word.polygon - corner)
        strokes[part] |= found
    if not _INK_SHARES[0] * inside.sum() < strokes[inside].sum() < _INK_SHARES[1] * inside.sum():
        return None
    hole = widened(strokes, _FRINGE * height + 1.5)
    bare = (inside | widened(hole, _RING * height + 1)) & ~hole
    if not bare.any():
        return None

    ground = ground_behind(pixels, hole, height)
    depth = _distance(pixels, ground)
    core = strokes & (depth >= np.percentile(depth[strokes], 60))
    contrast = float(depth[core].mean())
    unrest = _distance(pixels, _spread(pixels, bare, height))
    rough = np.percentile(unrest[bare], 92) > _ROUGHEST * contrast
    marked = np.count_nonzero(unrest[bare & inside] > 0.6 * contrast) > _LARGEST_MARK * height**2
    if contrast < _LEAST_CONTRAST or rough or marked:
        return None
    blur = min(_blur(depth, hole, contrast), height / 14)
    paint = _spread(pixels, core, height)
    return Slot(tuple(words), quad, window, hole, ground, paint, blur, _grain(pixels, bare))


def _distance(first: Pixels, second: Pixels) -> Floats:
    apart = cv2.absdiff(first, second).astype(np.float32)
    return cv2.sqrt(cv2.transform(apart * apart, np.ones((1, 3))))


def _spread(pixels: Pixels, known: Mask, height: float) -> Pixels:
    """The mean of the `known` pixels near each pixel, or of them all where none is near."""
    marks = cv2.cvtColor(known.view(np.uint8), cv2.COLOR_GRAY2RGB)
    box = (int(_NEIGHBOURHOOD * height) | 1,) * 2
    total, share = (cv2.boxFilter(part, cv2.CV_32F, box) for part in (pixels * marks, marks))
    usual = np.array(cv2.mean(pixels, known.view(np.uint8))[:3], np.float32)
    return cv2.convertScaleAbs((total + 1e-3 * usual) / (share + 1e-3))


def _blur(depth: Floats, edges: Mask, contrast: float) -> float:
    """An edge that is blurred by σ is at its steepest `contrast / (σ √2π)`."""
    across, down = (cv2.Sobel(depth, cv2.CV_32F, *way, scale=1 / 8) for way in ((1, 0), (0, 1)))
    steepest = max(float(np.percentile(cv2.magnitude(across, down)[edges], 96)), 1)
    # Measuring on whole pixels blurs even a sharp edge this much.
    return math.sqrt(max((contrast / steepest) ** 2 / math.tau - 0.6, 0.1))


def _grain(pixels: Pixels, bare: Mask) -> float:
    green = pixels[..., 1].astype(np.float32)
    speckle = cv2.absdiff(green, cv2.blur(green, (3, 3)))
    return 1.5 * float(np.median(speckle[bare]))
