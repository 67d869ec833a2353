"""Stroke width variation, by distance transform and thinning.

A photo has hundreds of regions, so they are laid out on one sheet and thinned together, 64 pixels
to a machine word.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.methods.classical.regions import Mask

Bits = NDArray[np.uint64]
_SHEET_WIDTH = 512
_SHEET_PIXELS = 4_000_000


def stroke_width_variation(masks: Sequence[Mask]) -> NDArray[np.float64]:
    """For each mask, the deviation over the mean of its skeleton's distances to the background.

    A letter's strokes are about equally wide, so it scores under 0.4 or so.
    """
    variations = np.zeros(len(masks))
    order = np.argsort([-mask.shape[0] for mask in masks], kind="stable")
    filled = np.cumsum([masks[index].size for index in order]) // _SHEET_PIXELS
    for batch in np.split(order, np.flatnonzero(np.diff(filled)) + 1) if len(masks) else ():
        sheet, corners = _lay_out([masks[index] for index in batch])
        distances = cv2.distanceTransform(sheet.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        ys, xs = np.divmod(np.flatnonzero(thin(sheet)), sheet.shape[1])
        shelves = np.unique(corners[:, 1])
        shelf = shelves[np.searchsorted(shelves, ys, side="right") - 1]
        starts = corners[:, 1] * sheet.shape[1] + corners[:, 0]
        owners = np.searchsorted(starts, shelf * sheet.shape[1] + xs, side="right") - 1
        widths = distances[ys, xs].astype(float)
        count, total, squares = (np.bincount(owners, widths**n, len(batch)) for n in range(3))
        mean = total / np.maximum(count, 1)
        variance = (squares - total * mean).clip(0) / np.maximum(count - 1, 1)
        variations[batch] = np.sqrt(variance) / np.maximum(mean, 1)
    return variations


def thin(mask: Mask) -> Mask:
    """The skeleton, one pixel wide, by Guo and Hall's (1989) two alternating passes."""
    height, width = mask.shape
    stride = width // 64 + 1
    packed = np.zeros((height + 2, stride * 8), np.uint8)
    packed[1:-1, : (width + 7) // 8] = np.packbits(mask, axis=1, bitorder="little")
    # Rows follow one another in one run of words, each ending in at least one blank bit.
    words = np.pad(packed.view("<u8").ravel(), 1)
    around = np.add.outer([-stride, 0, stride], [-1, 0, 1]).reshape(9, 1)
    stirred, last_changed = np.ones(len(words), bool), np.flatnonzero(words)
    second_pass = False
    # A word can change only if it or a neighbour did in one of the last two passes.
    while len(active := np.flatnonzero(stirred & (words != 0))):
        removed = _removable(words[active + around], second_pass)
        words[active] &= ~removed
        changed = active[removed != 0]
        stirred[:] = False
        stirred[np.concatenate([changed, last_changed]) + around] = True
        last_changed, second_pass = changed, not second_pass
    rows = words[1:-1].view(np.uint8).reshape(packed.shape)[1:-1]
    return np.unpackbits(rows, axis=1, count=width, bitorder="little").view(bool)


def _removable(block: Bits, second_pass: bool) -> Bits:
    """The bits of each 3x3 block's middle word that this pass deletes."""
    left, middle, right = block[0::3], block[1::3], block[2::3]
    west, east = (middle << 1) | (left >> 63), (middle >> 1) | (right << 63)
    # Anticlockwise from the east, and round to it again.
    sides = np.stack([east[1], middle[0], west[1], middle[2], east[1]])
    corners = np.stack([east[0], west[0], west[2], east[2]])
    before, after = corners | sides[:4], corners | sides[1:]
    a, b, c, d = ~sides[:4] & after
    one_piece = (a ^ b ^ c ^ d) & ~((a & b) | (c & d))
    a, b, c, d = np.stack([before, after], axis=1)
    two_or_more = (a & b) | (c & d) | ((a | b) & (c | d))
    all_four = a & b & c & d
    no_end = two_or_more[0] & two_or_more[1] & ~(all_four[0] & all_four[1])
    k = 2 * second_pass
    sheltered = (after[k] | ~corners[k - 1]) & sides[k]
    return middle[1] & one_piece & no_end & ~sheltered


def _lay_out(masks: Sequence[Mask]) -> tuple[Mask, NDArray[np.intp]]:
    """Masks, tallest first, on shelves a pixel apart; and the `(x, y)` corner of each."""
    width = max(_SHEET_WIDTH - 1, max(mask.shape[1] for mask in masks) + 2)
    corners, x, y, next_shelf = [], width, 0, 1
    for mask in masks:
        if x + mask.shape[1] >= width:
            x, y, next_shelf = 1, next_shelf, next_shelf + mask.shape[0] + 1
        corners.append((x, y))
        x += mask.shape[1] + 1
    sheet = np.zeros((next_shelf, width), dtype=bool)
    for (x, y), mask in zip(corners, masks, strict=True):
        sheet[y : y + mask.shape[0], x : x + mask.shape[1]] = mask
    return sheet, np.array(corners)
