"""Which characters are neighbours in a line of text."""

import numpy as np
from numpy.typing import NDArray

from textloc.methods.classical.characters import Characters
from textloc.methods.classical.sampling import Floats

Indices = NDArray[np.intp]
_MOST_NEIGHBOURS = 12


def box_intersections(first: Floats, second: Floats) -> Floats:
    """The area that each box of `first` (rows) has in common with each box of `second`."""
    across, down = (
        np.minimum(first[:, None, axis + 2], second[:, axis + 2])
        - np.maximum(first[:, None, axis], second[:, axis])
        for axis in (0, 1)
    )
    return across.clip(0) * down.clip(0)


def best_of_duplicates(characters: Characters, *, overlap: float = 0.7) -> Indices:
    """Of boxes that nearly coincide, as one letter's do across channels, the best scored."""
    order = np.argsort(-characters.scores, kind="stable")
    boxes, areas = characters.boxes[order], (characters.widths * characters.heights)[order]
    common = box_intersections(boxes, boxes)
    repeats = np.triu(common > overlap * (areas[:, None] + areas - common), 1)
    kept = np.ones(len(order), dtype=bool)
    for index in np.flatnonzero(repeats.any(axis=1)):
        if kept[index]:
            kept &= ~repeats[index]
    return order[kept]


def nearby_pairs(characters: Characters) -> Indices:
    """`(n, 2)` left and right characters that are near, level and alike enough to be judged."""
    x0, y0, x1, y1 = characters.boxes.T
    heights, middles = characters.heights, x0 + x1
    taller, shorter = np.maximum.outer(heights, heights), np.minimum.outer(heights, heights)
    gaps = (np.maximum.outer(x0, x0) - np.minimum.outer(x1, x1)) / taller
    level = np.minimum.outer(y1, y1) - np.maximum.outer(y0, y0) > 0.25 * shorter
    rightwards = (middles[:, None] < middles) | np.triu(middles[:, None] == middles, 1)
    left, right = np.nonzero(rightwards & level & (gaps < 2) & (taller < 3 * shorter))
    order = np.lexsort((np.abs(gaps[left, right]), left))
    left, right = left[order], right[order]
    rank = np.arange(len(left)) - np.searchsorted(left, left)
    return np.column_stack([left, right])[rank < _MOST_NEIGHBOURS]


def pair_features(characters: Characters, pairs: Indices) -> Floats:
    """How each pair differs in place, size, stroke and colour."""
    boxes, heights, widths, strokes, scores, ink, ground = (
        values[pairs.T]
        for values in (
            *(characters.boxes, characters.heights, characters.widths, characters.strokes),
            *(characters.scores, characters.ink, characters.ground),
        )
    )
    height = heights.max(axis=0)
    shifts = (boxes[1] - boxes[0]) / height[:, None]
    gap = (boxes[:, :, 0].max(axis=0) - boxes[:, :, 2].min(axis=0)) / height
    top, bottom = np.abs(shifts[:, 1]), np.abs(shifts[:, 3])
    rise, run = np.abs(shifts[:, 1] + shifts[:, 3]), shifts[:, 0] + shifts[:, 2]
    axes = ink - ground
    contrasts = np.linalg.norm(axes, axis=2) + 2
    shorter = heights.argmin(axis=0), np.arange(len(pairs))
    taller = 1 - shorter[0], shorter[1]
    odds = log_odds(scores)
    features = [
        gap.clip(-1.5),
        (gap * height / widths.min(axis=0)).clip(-1.5, 0.2),
        *np.sqrt([top, bottom, np.minimum(top, bottom)]),
        np.arctan2(rise, run + 0.2),
        np.log(height),
        *(np.log(values[taller] / values[shorter]) for values in (heights, strokes, contrasts)),
        np.abs(np.log(strokes[0] / strokes[1])),
        np.log(widths / heights)[taller],
        np.log(widths / heights)[shorter],
        np.log(strokes / heights)[taller],
        colour_distance(ink[0], ink[1], contrasts.mean(axis=0)),
        colour_distance(ground[0], ground[1], contrasts.mean(axis=0)),
        np.vecdot(axes[0], axes[1]) / contrasts.prod(axis=0),
        *(odds[taller], odds[shorter], odds.min(axis=0)),
    ]
    return np.column_stack(features)


def colour_distance(first: Floats, second: Floats, contrast: Floats) -> Floats:
    """How far apart two rows of colours are, against the text's contrast, on a log scale."""
    return np.log(np.linalg.norm(first - second, axis=1) / contrast + 0.03)


def log_odds(probabilities: Floats) -> Floats:
    """From about -6 to 6: near-certainties are not told apart."""
    return np.log((probabilities + 0.002) / (1.002 - probabilities))
