"""Telling a word's ink from its ground, in any colours and under uneven light.

Lengths here are in text heights.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.extraction.patches import Mask, Patch
from textloc.methods.classical.binarisation import adaptive_binarisation, global_binarisation
from textloc.methods.classical.regions import Grey

# The strength at a stroke's edge. It is under a half, because blur thins strokes out.
EDGE = 110

_GLINT, _WIDEST_STROKE, _NEIGHBOURHOOD = 0.1, 0.7, 0.6
_RINGS, _CORE_DEPTH = (0.12, 0.04), 0.25
_FARTHEST_MARK, _SMALLEST_MARK, _WIDEST_MARK = 0.15, 0.07, 1.5
# Ink in shadow keeps this share of the word's usual contrast; whatever is fainter is texture.
_FAINTEST_SHARE, _LEAST_CONTRAST = 0.4, 4


def ink_strength(patch: Patch, *, reverse: bool = False) -> Grey:
    """How far each pixel is from its local ground (0) towards the ink nearby (255).

    With `reverse`, the colour that seems to be the ground is taken for the ink.
    """
    grey = _most_telling_grey(patch)
    if _ink_is_dark(grey, patch) == reverse:
        grey = 255 - grey
    depth = _depth(grey, patch.height)
    inside = depth[patch.inside]
    ink = inside[global_binarisation(inside).ravel()]
    usual = np.percentile(ink, 75) if ink.size else 0
    near = _NEIGHBOURHOOD * patch.height
    deepest = cv2.dilate(cv2.blur(depth, (3, 3)) * patch.inside, square(near))
    contrast = cv2.blur(deepest, square(near / 2).shape)
    floor = np.uint8(max(_FAINTEST_SHARE * usual, _LEAST_CONTRAST))
    return cv2.divide(depth, np.maximum(contrast, floor), scale=255)


def own_ink(strength: Grey, patch: Patch, edge: int = EDGE) -> Mask:
    """The word's letters among the patch's ink, whose components are its extremal regions.

    A tail or a vowel sign is kept whole, even where the outline clips it. A frame or a neighbour
    that reaches in from outside is dropped, or cut at the outline if it has merged with a letter.
    """
    ink, inside = strength > edge, patch.inside.view(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))

    def pixels_in(where: NDArray) -> NDArray[np.intp]:
        return np.bincount(labels[ink & (where > 0)], minlength=count)

    corners, sizes = stats[:, :2], stats[:, 2:4]
    enclosed = (corners > 0).all(axis=1) & (corners + sizes < ink.shape[::-1]).all(axis=1)
    share = pixels_in(inside) / stats[:, cv2.CC_STAT_AREA].clip(1)
    above_or_below = cv2.dilate(inside, square(2 * _FARTHEST_MARK * patch.height)[:, :1]) - inside
    is_mark = (pixels_in(above_or_below) > 0) & (sizes[:, 0] < _WIDEST_MARK * patch.height)
    is_mark &= pixels_in(strength > 200) > (_SMALLEST_MARK * patch.height) ** 2
    is_mark &= ~_rows_of_print(is_mark & (share < 0.5), corners, sizes, inside)
    core = cv2.erode(inside, square(2 * _CORE_DEPTH * patch.height))
    whole = enclosed & ((share > 0.5) | is_mark)
    merged = (pixels_in(core) > 0) | (share > 0.85)
    return ink & (whole[labels] | (merged[labels] & patch.inside))


def square(side: float) -> Grey:
    """A kernel of about that side: odd, and at least 3."""
    return np.ones((max(int(side) | 1, 3),) * 2, np.uint8)


def _rows_of_print(marks: Mask, corners: NDArray, sizes: NDArray, inside: Grey) -> Mask:
    """Marks that run most of the way along one side of a word are another line's letters."""
    _, top, length, height = cv2.boundingRect(inside)
    above = corners[:, 1] + sizes[:, 1] / 2 < top + height / 2
    crowded = [
        (on := marks & side).sum() > 3 and sizes[on, 0].sum() > length / 2
        for side in (above, ~above)
    ]
    return np.where(above, *crowded)


def _depth(grey: Grey, height: float) -> Grey:
    """How much darker each pixel is than the ground around it."""
    wide = square(_WIDEST_STROKE * height)
    # Closing erases the strokes, but takes the brightest of the ground: so glints go first,
    # and what is left of the ground's grain is taken off afterwards.
    matt = cv2.morphologyEx(grey, cv2.MORPH_OPEN, square(_GLINT * height))
    depth = cv2.subtract(cv2.morphologyEx(matt, cv2.MORPH_CLOSE, wide), grey)
    bare = 1 - cv2.dilate(global_binarisation(depth).view(np.uint8), square(3))
    total, count = (cv2.boxFilter(part, cv2.CV_32F, wide.shape) for part in (depth * bare, bare))
    return cv2.subtract(depth, (total / (count + 1e-3)).astype(np.uint8))


def _most_telling_grey(patch: Patch) -> Grey:
    """The mix of red, green and blue that best parts the word's two colours (Fisher's axis)."""
    inside = patch.pixels[patch.inside]
    colours = inside[:: len(inside) // 2000 + 1].astype(np.float64)
    axis = np.linalg.eigh(_scatter(colours))[1][:, -1]
    levels = cv2.normalize(colours @ axis, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    high = global_binarisation(levels).ravel()
    if high.any() and not high.all():
        within = (_scatter(colours[high]) + _scatter(colours[~high])) / len(colours)
        # Compression blurs colour more than brightness, so a narrow axis is not fully trusted.
        within += np.eye(3) * (0.3 * np.trace(within) + 1)
        axis = np.linalg.solve(within, colours[high].mean(axis=0) - colours[~high].mean(axis=0))
    axis /= np.abs(axis).sum()
    return cv2.transform(patch.pixels, np.append(axis, -255 * axis[axis < 0].sum())[None])


def _scatter(colours: NDArray[np.float64]) -> NDArray[np.float64]:
    centred = colours - colours.mean(axis=0)
    return centred.T @ centred


def _ink_is_dark(grey: Grey, patch: Patch) -> bool:
    """Along the outline there is ground, which is lighter than its local mean if so."""
    window = len(square(_WIDEST_STROKE * patch.height))
    darker, lighter = (
        adaptive_binarisation(grey, dark=dark, window=window, sensitivity=0.6)
        for dark in (True, False)
    )
    darkness = darker.astype(np.int8) - lighter
    inside = patch.inside.view(np.uint8)
    wide, narrow = (square(2 * width * patch.height) for width in _RINGS)
    outer = [cv2.dilate(inside, kernel) > inside for kernel in (wide, narrow)]
    # The inner ring has some ink, but it is the only ground on a tight plate or in a tight crop.
    inner = inside > cv2.erode(inside, narrow, borderValue=0)
    return (
        sum(darkness[ring].mean() for ring in outer if ring.any()) + darkness[inner].mean() / 2 < 0
    )
