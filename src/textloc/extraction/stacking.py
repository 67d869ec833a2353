"""Upright letters set one below another. Unrolled, they lie on their sides in a row."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from textloc.extraction.patches import Mask

# Lengths along the column, in widths of the column. Letters that run down a book's spine are
# shorter than stacked ones, unless they touch, and come closer together and less evenly.
_LENGTHS, _GREATEST_VARIETY = (0.75, 2.0), 0.25
_TALLEST_CHARACTER, _PITCHES, _GREATEST_UNEVENNESS = 1.15, (0.97, 3.0), 0.15


def stacked_cells(ink: Mask) -> NDArray[np.float64] | None:
    """The columns at which each letter's cell begins and ends; None if they are not stacked."""
    rows = np.flatnonzero(ink.any(axis=1))
    if rows.size == 0:
        return None
    width = np.ptp(rows) + 1
    runs = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2)
    lengths = np.diff(runs) / width
    if np.median(lengths) < _LENGTHS[0] or lengths.max() > _LENGTHS[1]:
        return None
    letters = [runs[0]]
    for start, end in runs[1:]:
        if end - letters[-1][0] <= _TALLEST_CHARACTER * width:  # The strokes of 三 are one letter.
            letters[-1][1] = end
        else:
            letters.append(np.array([start, end]))
    sizes = np.diff(letters)
    if len(letters) < 2 or sizes.std() > _GREATEST_VARIETY * sizes.mean():
        return None
    centres = np.mean(letters, axis=1)
    steps = np.diff(centres)
    pitch = steps.mean()
    if not _PITCHES[0] < pitch / width < _PITCHES[1] or steps.std() > _GREATEST_UNEVENNESS * pitch:
        return None
    between = [(before[1] + after[0]) / 2 for before, after in pairwise(letters)]
    return np.array([centres[0] - pitch / 2, *between, centres[-1] + pitch / 2])


def side_by_side(strip: NDArray[np.uint8], cells: NDArray[np.float64]) -> NDArray[np.uint8]:
    """Each cell of the strip turned upright, from left to right."""
    cuts = cells.round().astype(int).clip(0, strip.shape[1]).tolist()
    letters = [np.rot90(strip[:, start:end], -1) for start, end in pairwise(cuts) if end > start]
    tallest = max(map(len, letters))
    # Shorter cells repeat their first and last rows, which are ground.
    return np.hstack(
        [
            letter.take(np.arange(tallest) - (tallest - len(letter)) // 2, axis=0, mode="clip")
            for letter in letters
        ]
    )
