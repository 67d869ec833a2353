"""Merging regions into words or lines, by the overlap of their enlarged boxes."""

import numpy as np
import shapely
from numpy.typing import NDArray

from textloc.methods.classical.lines import linked_groups
from textloc.methods.classical.sampling import Floats


def enlarge_boxes(boxes: NDArray, shape: tuple[int, ...], *, amount: float = 0.02) -> Floats:
    """Boxes enlarged as in the MATLAB example that the thesis follows, within an image's `shape`.

    The `amount` is a share of each coordinate, counted from 1, and not of the box. So wider gaps
    are bridged towards the right and the bottom.
    """
    starts, ends = (boxes[:, :2] + 1) * (1 - amount) - 1, boxes[:, 2:] * (1 + amount)
    return np.hstack([starts.clip(0), np.minimum(ends, shape[1::-1])])


def merge_boxes(boxes: Floats) -> Floats:
    """One box around each group of boxes that a chain of overlaps joins."""
    # Shrunk a hair, since boxes that only touch do not overlap.
    shapes = shapely.box(*(boxes + np.array([1, 1, -1, -1]) * 1e-6).T)
    groups = linked_groups(len(boxes), shapely.STRtree(shapes).query(shapes).T)
    merged = np.tile([np.inf, np.inf, -np.inf, -np.inf], (int(groups.max(initial=-1)) + 1, 1))
    np.minimum.at(merged[:, :2], groups, boxes[:, :2])
    np.maximum.at(merged[:, 2:], groups, boxes[:, 2:])
    return merged
