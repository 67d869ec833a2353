"""Which characters are neighbours in a line of text."""

import numpy as np
import shapely
from numpy.typing import NDArray

from textloc.methods.classical.characters import Characters
from textloc.methods.classical.sampling import Floats

Indices = NDArray[np.intp]
_MOST_NEIGHBOURS = 12


def box_overlaps(first: Floats, second: Floats) -> tuple[Indices, Indices, Floats]:
    """Every touching pair from two arrays of boxes: both indices and the area in common."""
    rows, columns = shapely.STRtree(shapely.box(*second.T)).query(shapely.box(*first.T))
    return rows, columns, _common_sides(first[rows], second[columns]).prod(axis=1)


def _common_sides(ours: Floats, theirs: Floats) -> Floats:
    """The width and height that each row's two boxes share; negative where there is a gap."""
    start = np.maximum(ours[:, :2], theirs[:, :2])
    end = np.minimum(ours[:, 2:], theirs[:, 2:])
    return end - start


def survivors(count: int, winners: Indices, losers: Indices) -> NDArray[np.bool_]:
    """Of `count` items ranked best first, those that no surviving item beats."""
    kept = [True] * count
    for winner, loser in sorted(zip(winners.tolist(), losers.tolist(), strict=True)):
        kept[loser] &= not kept[winner]
    return np.array(kept, dtype=bool)


def best_of_duplicates(characters: Characters, *, overlap: float = 0.7) -> Indices:
    """Of boxes that nearly coincide, as one letter's do across channels, the best scored."""
    order = np.argsort(-characters.scores, kind="stable")
    boxes, areas = characters.boxes[order], (characters.widths * characters.heights)[order]
    better, worse, common = box_overlaps(boxes, boxes)
    repeats = (better < worse) & (common > overlap * (areas[better] + areas[worse] - common))
    return order[survivors(len(order), better[repeats], worse[repeats])]


def nearby_pairs(characters: Characters) -> Indices:
    """`(n, 2)` left and right characters that are near, level and alike enough to be judged."""
    boxes, heights = characters.boxes, characters.heights
    tall, short, _ = box_overlaps(boxes + np.outer(heights, [-2, 0, 2, 0]), boxes)
    common = _common_sides(boxes[tall], boxes[short])
    once = (heights[tall] > heights[short]) | ((heights[tall] == heights[short]) & (tall < short))
    fitting = once & (common[:, 1] > heights[short] / 4) & (heights[tall] < 3 * heights[short])
    pairs = np.sort(np.column_stack([tall, short])[fitting], axis=1)
    middles = (boxes[:, 0] + boxes[:, 2])[pairs]
    backwards = middles[:, 0] > middles[:, 1]
    pairs[backwards] = pairs[backwards, ::-1]
    order = np.lexsort((pairs[:, 1], np.abs(common[:, 0] / heights[tall])[fitting], pairs[:, 0]))
    return pairs[order[rank_within(pairs[order, 0]) < _MOST_NEIGHBOURS]]


def rank_within(groups: NDArray) -> Indices:
    """For sorted group numbers, each item's place in its own group, from 0."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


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
    stroke_change = np.log(strokes[0] / strokes[1])
    misalignments = np.sqrt([top, bottom, np.minimum(top, bottom)])
    aspects, boldness = np.log(widths / heights), np.log(strokes / heights)
    growths = [values[taller] / values[shorter] for values in (heights, strokes, contrasts)]
    features = [
        gap.clip(-1.5),
        (gap * height / widths.min(axis=0)).clip(-1.5, 0.2),
        *misalignments,
        np.arctan2(rise, run + 0.2),
        np.log(height),
        *map(np.log, growths),
        np.abs(stroke_change),
        *(aspects[taller], aspects[shorter], boldness[taller]),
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
