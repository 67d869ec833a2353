"""Linking words into lines, and putting the lines in reading order.

Points and directions are complex numbers here: x + iy, so that turning is multiplying.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray

from textloc.detections import Detections, Line, Word
from textloc.geometry import Points, ribbon_edges

# Limits on two neighbours in a line. Distances are in word heights.
_WIDEST_GAP, _DEEPEST_OVERLAP, _GREATEST_STEP = 1.5, 0.7, 0.5
_GREATEST_HEIGHT_RATIO = 2.0
_GREATEST_TURN = np.radians(35)
_TURN_WITHIN_A_CURVE = np.radians(15)  # A curved word's last segment lags behind its arc.
# Straight outlines along an arc meet at a sharper angle, but closely, and are alike in height.
_ARC_TURN, _ARC_GAP, _ARC_HEIGHT_RATIO = np.radians(75), 1.0, 1.5
# A gutter between columns is wider than this, in line heights.
_NARROWEST_GUTTER = 0.5
# Lines fill a column of prose, and are several words long; the cells of a table are not.
_PROSE_LINE_LENGTH = 5.0
# Longer cells are told by the gap between them, or by a far longer neighbour.
_PAIRED_SHARE, _CELL_TO_GAP, _CELL_TO_LINE, _LONGEST_CELL = 0.75, 1.3, 0.65, 10.0


def arrange(words: Sequence[Word], width: int, height: int) -> Detections:
    """Words in any order, as the `Detections` of an image of that size."""
    linked = chains([word.polygon for word in words])
    lines = [Line.of([words[index] for index in chain]) for chain in linked]
    return Detections(tuple(reading_order(lines)), width, height)


def chains(polygons: Sequence[Points]) -> list[list[int]]:
    """The indices of each line's words: each is chained to the one that starts where it ends."""
    following: dict[int, int] = {}
    followers: set[int] = set()
    # Each end of a chain knows the other, so that text round a full circle is not closed up.
    other_end = list(range(len(polygons)))
    for first, second in _possible_links(polygons) if len(polygons) > 1 else ():
        if first not in following and second not in followers and other_end[first] != second:
            following[first] = second
            followers.add(second)
            head, tail = other_end[first], other_end[second]
            other_end[head], other_end[tail] = tail, head
    lines = [[start] for start in range(len(polygons)) if start not in followers]
    for line in lines:
        while line[-1] in following:
            line.append(following[line[-1]])
    return lines


def _possible_links(polygons: Sequence[Points]) -> list[list[int]]:
    """Pairs of a word and one that could follow it, the closest fit first."""
    edges = map(ribbon_edges, polygons)
    tips = np.array([[edge[[0, 1, -2, -1]] for edge in pair] for pair in edges]) @ [1, 1j]
    middles, heights = tips.mean(axis=1), np.abs(tips[:, 1] - tips[:, 0]).clip(1e-6)
    start, end = middles[:, 0], middles[:, 3]
    entering, leaving = middles[:, 1] - start, end - middles[:, 2]

    tree = shapely.STRtree(shapely.points(start.real, start.imag))
    reach = heights[:, 3] * _WIDEST_GAP * _GREATEST_HEIGHT_RATIO
    first, second = tree.query(shapely.points(end.real, end.imag), "dwithin", reach)

    before, after = heights[first, 3], heights[second, 0]
    taller, mean = np.maximum(before, after), (before + after) / 2
    # Summing the unscaled directions lets a long word outvote a short one, whose angle is vague.
    course = np.exp(1j * np.angle(leaving[first] + entering[second]))
    jump = (start[second] - end[first]) / course
    gap, step = jump.real / mean, np.abs(jump.imag) / taller
    ratio = taller / np.minimum(before, after)
    turn = np.abs(np.angle(entering[second] * leaving[first].conj()))
    advances = ((middles.mean(axis=1)[second] - middles.mean(axis=1)[first]) / course).real > 0
    fits = advances & (gap < _WIDEST_GAP) & (gap > -_DEEPEST_OVERLAP) & (step < _GREATEST_STEP)
    lag = _TURN_WITHIN_A_CURVE * np.array([len(polygon) > 4 for polygon in polygons])
    straight = (ratio < _GREATEST_HEIGHT_RATIO) & (turn < _GREATEST_TURN + lag[first] + lag[second])
    fits &= straight | (turn < _ARC_TURN) & (gap < _ARC_GAP) & (ratio < _ARC_HEIGHT_RATIO)
    cost = np.abs(gap) + 2 * step + np.log(ratio) + turn
    return np.column_stack([first, second])[fits][np.argsort(cost[fits], kind="stable")].tolist()


def reading_order(lines: Sequence[Line]) -> list[Line]:
    """Top to bottom and left to right as the page is tilted, and one column of prose at a time."""
    if len(lines) < 2:
        return list(lines)
    quads = np.array([line.quad for line in lines]) @ [1, 1j]
    upright = quads / _page_direction(quads[:, 1] + quads[:, 2] - quads[:, 0] - quads[:, 3])
    x, y = upright.real, upright.imag
    # Neighbouring lines often overlap a little, so only their middle halves count as occupied.
    top, bottom = y[:, :2].mean(axis=1), y[:, 2:].mean(axis=1)
    inset = np.ptp(y, axis=1) / 4
    boxes = np.column_stack([x.min(1), y.min(1) + inset, x.max(1), y.max(1) - inset])
    boxes = np.column_stack([boxes, np.maximum(np.abs(bottom - top), 1e-6)])

    order: list[int] = []
    waiting = [np.arange(len(lines))]
    while waiting:
        group = waiting.pop()
        parts = _split(boxes, group) if len(group) > 1 else [group]
        if len(parts) > 1:
            waiting += parts[::-1]
        else:
            order += group[np.argsort(boxes[group, 1], kind="stable")].tolist()
    return [lines[index] for index in order]


def _page_direction(runs: NDArray[np.complex128]) -> complex:
    """The direction that most of the text runs in."""
    lengths, angles = np.abs(runs), np.angle(runs)
    quarter = np.round(angles / (np.pi / 2)).astype(int) % 4
    main = np.bincount(quarter, lengths, 4) * [2, 1, 1, 1]  # Level text wins a close vote.
    return np.exp(1j * np.angle(runs[quarter == main.argmax()].sum()))


def _split(boxes: NDArray, group: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """One step of an XY cut. `boxes` has a row (x0, y0, x1, y1, text height) for each line."""
    rows = _bands(boxes[group, 1], boxes[group, 3], group)
    if len(rows) == 1:
        return _bands(boxes[group, 0], boxes[group, 2], group)
    if columns := _prose_columns(boxes, group):
        return columns
    # Under a heading that spans them, columns show only once their rows are gathered.
    sections = [rows[0]]
    for row in rows[1:]:
        if _prose_columns(boxes, joined := np.concatenate([sections[-1], row])):
            sections[-1] = joined
        else:
            sections.append(row)
    return sections


def _prose_columns(boxes: NDArray, group: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """The group's columns, if it has several and they are read one after another."""
    x0, _, x1, _, heights = boxes[group].T
    columns = _bands(x0, x1 + _NARROWEST_GUTTER * heights.mean(), np.arange(len(group)))
    length = (x1 - x0) / heights
    if len(columns) < 2 or any(length[c].mean() <= _PROSE_LINE_LENGTH for c in columns):
        return []
    columns = [group[column] for column in columns]
    tabular = any(_are_cells(boxes[left], boxes[right]) for left, right in pairwise(columns))
    return [] if tabular else columns


def _are_cells(left: NDArray, right: NDArray) -> bool:
    """Whether two columns' lines pair off in rows, and are far apart or short on one side."""
    height = min(left[:, 4].mean(), right[:, 4].mean())
    both = np.vstack([left, right])
    levels = (both[:, 1] + both[:, 3]) / 2
    levels.sort()
    pairs = np.count_nonzero(np.diff(levels) < _GREATEST_STEP * height)
    if pairs < _PAIRED_SHARE * max(len(left), len(right)):
        return False
    shorter, longer = sorted((column[:, 2] - column[:, 0]).max() for column in (left, right))
    gap = right[:, 0].min() - left[:, 2].max()
    return shorter < max(_CELL_TO_GAP * gap, min(_CELL_TO_LINE * longer, _LONGEST_CELL * height))


def _bands(starts: NDArray, ends: NDArray, items: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """Items grouped, in order, wherever their intervals leave a gap."""
    order = np.argsort(starts, kind="stable")
    gaps = starts[order][1:] > np.maximum.accumulate(ends[order])[:-1]
    return np.split(items[order], np.flatnonzero(gaps) + 1)
