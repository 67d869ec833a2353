"""Keeping some of the interest points."""

import math

import numpy as np

from textloc.methods.classical.links import rank_within
from textloc.methods.surf_svm.surf import Points


def select_strongest(points: Points, count: int) -> Points:
    """The `count` points with the largest response, strongest first."""
    return points[np.argsort(-points.strengths, kind="stable")[:count]]


def select_uniform(points: Points, count: int, shape: tuple[int, ...]) -> Points:
    """`count` points spread over an image: each grid cell's strongest, then its next, and so on."""
    points = select_strongest(points, len(points))
    side = math.sqrt(shape[0] * shape[1] / max(count, 1))
    grid = np.maximum(np.array(shape[1::-1]) // side, 1)
    column, row = (points.centres * grid // shape[1::-1]).T
    cells = row * grid[0] + column
    order = np.argsort(cells, kind="stable")
    ranks = np.empty(len(points), np.intp)
    ranks[order] = rank_within(cells[order])
    return points[np.argsort(ranks, kind="stable")[:count]]
