"""Choosing among the candidates of several looks, so that each word is reported once."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from textloc.geometry import Points
from textloc.methods.net.decoding import Candidate, Floats
from textloc.methods.net.rivalry import Field

_LEAST_SHARE_TO_REPLACE = 0.3
_ALIKE_HEIGHTS = 0.34  # the log of their ratio
_PARALLEL = 0.5  # the cosine of twice the angle between two axes
_SHORTEST_LEFTOVER, _LEAST_LEFTOVER_CORE = 1.5, 0.65  # text heights; the core's mean
_LONG_RUN, _SHORTEST_HOLE = 5, 1.5  # text heights
_LEAST_RUN_SCORE = 0.5
_REACH, _ACCOUNTED_FOR = 0.15, 0.97  # text heights; a share of a candidate's area


def distinct(field: Field, scores: Floats, min_score: float) -> dict[int, Points]:
    """The best candidate for each word, and its outline averaged with those of its allies."""
    rivals, allies, areas = field.others(field.rivals), field.others(field.allies), field.areas
    kept: set[int] = set()
    for index in _best_first(scores, min_score):
        standing = kept.intersection(rivals[index])
        # A closer look may take pieces of a huge word's letters for small words.
        if sum(areas[rival] for rival in standing) < _LEAST_SHARE_TO_REPLACE * areas[index]:
            kept -= standing
            kept.add(index)
    return {
        index: _averaged(
            [field.candidates[i] for i in (index, *allies[index])], field.heights[index]
        )
        for index in sorted(kept)
    }


def complete(field: Field, scores: Floats, min_score: float) -> dict[int, Points]:
    """The `distinct` words, and what is left over where one of them beat a longer outline.

    Either the leftover is a word or that outline was, so their scores count together.
    """
    words, second = distinct(field, scores, min_score), field.second
    kept = np.zeros(len(scores), bool)
    kept[list(words)] = True
    alike = np.abs(np.log(field.heights[field.first] / field.heights[second])) < _ALIKE_HEIGHTS
    losing = field.rivals & kept[second]
    beaten = field.most(losing & alike) * scores
    runs = np.array([one.polygon[1] - one.polygon[0] for one in field.candidates]) @ [1, 1j]
    parallel = np.cos(2 * np.angle(runs[field.first] * runs[second].conj())) > _PARALLEL
    whole = field.most((field.wholes & alike & parallel) * beaten[second])
    free = ~kept & (field.most(losing) == 0)
    long = field.areas > _SHORTEST_LEFTOVER * field.heights**2
    left_over = free & long & (whole > 0) & (whole + scores >= min_score)
    rivals = field.others(field.rivals & left_over[field.first])
    for index in sorted(np.flatnonzero(left_over).tolist(), key=lambda index: -scores[index]):
        if field.candidates[index].score > _LEAST_LEFTOVER_CORE and not kept[rivals[index]].any():
            words[index], kept[index] = field.candidates[index].polygon, True
    return _with_holes_filled(field, scores, max(min_score, _LEAST_RUN_SCORE), words)


def _with_holes_filled(
    field: Field, scores: Floats, min_score: float, words: dict[int, Points]
) -> dict[int, Points]:
    """Looks cut a long run in different places, so the winning pieces may leave part of it out."""
    kept = np.isin(np.arange(len(scores)), list(words))
    bare = field.areas - field.total(field.common * kept[field.second])
    square = field.heights**2
    holed = ~kept & (field.areas > _LONG_RUN * square) & (bare > _SHORTEST_HOLE * square)
    if not (runs := [index for index in _best_first(scores, min_score) if holed[index]]):
        return words
    touching = field.others((field.common > 0) & holed[field.first])
    for index in runs:
        if len(quad := field.candidates[index].polygon) == 4:
            hole = _longest_hole(quad, [words[i] for i in touching[index] if i in words])
            if math.dist(hole[0], hole[1]) > _SHORTEST_HOLE * field.heights[index]:
                words[index] = hole
    return words


def _longest_hole(quad: Points, pieces: Sequence[Points]) -> Points:
    """The longest stretch of a rectangle, along its text, that none of the `pieces` reaches."""
    run = quad[1] - quad[0]
    places = [((piece - quad[0]) @ run / (run @ run)).clip(0, 1) for piece in pieces]
    firsts, lasts = np.array(sorted([(0, 0), (1, 1), *((p.min(), p.max()) for p in places)])).T
    starts, ends = np.maximum.accumulate(lasts[:-1]), firsts[1:]
    longest = np.argmax(ends - starts)
    shares = np.array([starts[longest], ends[longest]])[[0, 1, 1, 0]]
    return quad[[0, 0, 3, 3]] + np.outer(shares, run)


def covering(field: Field, scores: Floats, min_score: float) -> dict[int, Points]:
    """Every candidate that reaches well outside the better ones, and its outline."""
    touching = field.others(np.ones_like(field.rivals))
    covers: dict[int, shapely.Geometry] = {}
    for index in _best_first(scores, min_score):
        shape, near = field.shapes[index], [covers[i] for i in touching[index] if i in covers]
        if shape.intersection(shapely.union_all(near)).area < _ACCOUNTED_FOR * shape.area:
            covers[index] = shape.buffer(_REACH * field.heights[index], join_style="mitre")
    return {index: field.candidates[index].polygon for index in sorted(covers)}


def _best_first(scores: Floats, min_score: float) -> list[int]:
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= min_score)].tolist()


def _averaged(members: Sequence[Candidate], reach: float) -> Points:
    """The weighted mean of the outlines whose corners are within `reach` of the first one's."""
    own = members[0].polygon
    alike = [member for member in members if len(member.polygon) == len(own)]
    outlines = np.array([member.polygon for member in alike]).reshape(len(alike), -1)
    near = np.abs(outlines - own.ravel()).max(axis=1) <= reach
    weights = near * [(member.score - 0.4) ** 2 for member in alike]
    return (weights @ outlines / weights.sum()).reshape(own.shape)
