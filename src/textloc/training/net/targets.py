"""The maps that the network should give for a crop, and how much each pixel matters."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.methods.net import maps
from textloc.methods.net.maps import CORE_STRIDE, SHAPE_STRIDE
from textloc.training.net.outlines import Outlines

Floats = NDArray[np.float32]

# Heights in pixels. Words just outside the range cost nothing either way. Far larger ones are
# background, so that pieces of a huge letter are not taken for words.
_LEAST_HEIGHT, _GREATEST_HEIGHT, _BACKGROUND_HEIGHT = 5.5, 150.0, 230.0
_LEAST_HINTED_HEIGHT = 2.5
_WORD_END_WEIGHT = 3.5


class Targets(NamedTuple):
    """Channels-last maps. Each `*_weight` is 0 where nothing is known."""

    core: Floats
    core_weight: Floats
    shape: Floats
    shape_weight: Floats


def draw_targets(outlines: Outlines, size: tuple[int, int]) -> Targets:
    """The targets of a crop of that width and height, from outlines in its pixels."""
    low, high = outlines.quads.min(1), outlines.quads.max(1)
    seen = (np.minimum(high, size) - np.maximum(low, 0)).clip(0)
    present = (seen.min(1) > 0) & (outlines.heights < _BACKGROUND_HEIGHT)
    outlines, seen, extent = outlines[present], seen[present], (high - low)[present]
    heights = outlines.heights
    sliver = (seen < 0.7 * np.minimum(extent, heights[:, None])).any(1)
    unsure = outlines.ignore | sliver
    usable = ~unsure & (heights > _LEAST_HEIGHT) & (heights < _GREATEST_HEIGHT)

    sides = np.array(size[::-1])
    shape = np.zeros((*sides // SHAPE_STRIDE, maps.SHAPE_CHANNELS), np.float32)
    core = np.zeros(sides // CORE_STRIDE, np.float32)
    targets = Targets(core, np.ones_like(core), shape, np.zeros_like(shape))
    _fill(targets.core_weight, _grown(outlines.quads[~usable], 0.1, 0.1), 0, CORE_STRIDE)
    if usable.any():
        _draw_words(targets, outlines[usable])

    small = ~unsure & (heights < maps.SMALL_HEIGHT) & (heights > _LEAST_HINTED_HEIGHT)
    hint, hint_weight = np.zeros_like(shape[..., 0]), np.ones_like(shape[..., 0])
    _fill(
        hint_weight, outlines.quads[unsure | (heights < 1.3 * maps.SMALL_HEIGHT)], 0, SHAPE_STRIDE
    )
    _fill(hint, outlines.quads[small], 1, SHAPE_STRIDE)
    targets.shape[..., maps.SMALL_TEXT] = hint
    targets.shape_weight[..., maps.SMALL_TEXT] = np.maximum(hint, hint_weight)
    return targets


def _draw_words(targets: Targets, outlines: Outlines) -> None:
    quads, heights = outlines.quads, outlines.heights
    # Where outlines overlap, a pixel belongs to the word whose middle it is in.
    owner = np.zeros(targets.core.shape, np.uint16)
    at_tip = np.column_stack([outlines.starts_word, outlines.ends_word])[:, [0, 1, 1, 0]]
    for along, across in ((0.3 * at_tip, 0.15), (0.0, -0.2)):
        _fill(owner, _grown(quads, along, across), np.arange(1, len(quads) + 1), CORE_STRIDE)
    rows, columns = np.divmod(np.flatnonzero(owner), len(owner[0]))
    segment = owner[rows, columns].astype(np.intp) - 1

    edges = quads[:, [1, 2, 3, 0]] - quads
    runs, falls = edges[..., 0], edges[..., 1]
    lengths = np.hypot(runs, falls).clip(1e-6)
    normal_x, normal_y = -falls / lengths, runs / lengths
    offset = -(normal_x * quads[..., 0] + normal_y * quads[..., 1])
    offset[~outlines.ends_word, 1] = offset[~outlines.starts_word, 3] = 1e4
    a, b, c = np.array([normal_x.T, normal_y.T, offset.T], np.float32).take(segment, axis=2)
    x, y = (np.array([columns, rows], np.float32) + 0.5) * CORE_STRIDE
    to_top, to_end, to_bottom, to_start = a * x + b * y + c

    height = np.maximum(to_top + to_bottom, 2)
    inset, to_tip = maps.core_inset(height), np.minimum(to_start, to_end)
    tip_inset = np.minimum(inset, (to_start + to_end) * (1 - maps.LEAST_CORE_LENGTH) / 2)
    depth = np.minimum(np.minimum(to_top, to_bottom) - inset, to_tip - tip_inset)
    core = (depth / CORE_STRIDE + 0.5).clip(0, 1)
    # Every word counts once in a score, so small and short words' few pixels weigh more.
    shortness = np.where(at_tip.all(axis=1), 2.5 * heights / lengths[:, 0], 1).clip(0.8, 4) ** 0.7
    weight = (shortness * (maps.UNIT_HEIGHT / heights).clip(0.35, 1.8)).astype(np.float32)[segment]
    targets.core[rows, columns] = core
    gap_weight = np.where(to_tip < tip_inset / 2, _WORD_END_WEIGHT / shortness[segment], 1)
    targets.core_weight[rows, columns] = weight * gap_weight

    inside = core > 0.3
    segment, step = segment[inside], SHAPE_STRIDE // CORE_STRIDE
    cells = rows[inside] // step, columns[inside] // step
    along = edges[:, 0] - edges[:, 2]
    angle = np.arctan2(along[:, 1], along[:, 0])
    turns = np.column_stack([np.cos(2 * angle), np.sin(2 * angle), np.cos(angle), np.sin(angle)])
    targets.shape[*cells, maps.LOG_HEIGHT] = np.log(height[inside] / maps.UNIT_HEIGHT)
    targets.shape[*cells, maps.AXIS.start : maps.HEADING.stop] = turns[segment]
    targets.shape_weight[cells] = weight[inside, None]
    targets.shape_weight[*cells, maps.HEADING] *= outlines.heading_known[segment, None]


def _grown(
    quads: NDArray[np.float64], along: NDArray | float, across: float
) -> NDArray[np.float64]:
    """Each corner moved outwards by shares of the segment's height."""
    down = (quads[:, [3, 2, 2, 3]] - quads[:, [0, 1, 1, 0]]) * [[-1], [-1], [1], [1]]
    forward = quads[:, [1, 1, 2, 2]] - quads[:, [0, 0, 3, 3]]
    reach = np.hypot(*down.T).T / np.maximum(np.hypot(*forward.T).T, 1e-6) * [-1, 1, 1, -1]
    return quads + across * down + (along * reach)[..., None] * forward


def _fill(canvas: NDArray, quads: NDArray[np.float64], values: NDArray | int, stride: int) -> None:
    corners = ((quads / stride - 0.5) * 16).round().astype(np.int32)
    for quad, value in zip(corners, np.broadcast_to(values, len(quads)).tolist(), strict=True):
        cv2.fillConvexPoly(canvas, quad, value, shift=4)
