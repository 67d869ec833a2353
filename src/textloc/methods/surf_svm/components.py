"""Filtering connected components by their geometry and their neighbours, and boxing them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.methods.classical.lines import linked_groups
from textloc.methods.classical.regions import Mask, Regions
from textloc.methods.classical.sampling import Floats

_ROWS = 512


def eccentricity(mask: Mask) -> float:
    """That of the ellipse with the mask's second moments, pixels taken as unit squares."""
    moments = cv2.moments(mask.view(np.uint8), binaryImage=True)
    xx, yy, xy = (moments[name] / moments["m00"] for name in ("mu20", "mu02", "mu11"))
    mean, half_difference = (xx + yy) / 2 + 1 / 12, np.hypot((xx - yy) / 2, xy)
    return float(np.sqrt(2 * half_difference / (mean + half_difference)))


def filter_by_geometry(
    components: Regions,
    *,
    min_area: int = 45,
    min_eccentricity: float = 0.2,
    min_extent: float = 0.01,
    aspect: tuple[float, float] = (0.1, 10),
) -> Regions:
    """The components within the paper's three limits, and a range of width over height."""
    areas = components.areas
    width, height = (components.boxes[:, 2:] - components.boxes[:, :2]).T
    fitting = (areas >= min_area) & (areas > min_extent * width * height)
    fitting &= (width >= aspect[0] * height) & (width <= aspect[1] * height)
    sized = components[fitting]
    return sized[np.array([eccentricity(mask) for mask in sized.masks]) > min_eccentricity]


def group_alike(boxes: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """Runs of two or more neighbours. A component with no like neighbour is in none.

    Neighbours are within a factor of 2 in height, share half of the shorter one's rows, and are
    less than the taller one's height apart.
    """
    x0, y0, x1, y1 = boxes.T
    heights, pairs = y1 - y0, [np.zeros((0, 2), np.intp)]
    for start in range(0, len(boxes), _ROWS):
        some = np.s_[start : start + _ROWS, None]
        taller, shorter = np.maximum(heights[some], heights), np.minimum(heights[some], heights)
        level = 2 * (np.minimum(y1[some], y1) - np.maximum(y0[some], y0)) > shorter
        near = np.maximum(x0[some], x0) - np.minimum(x1[some], x1) < taller
        pairs.append(np.argwhere(level & near & (taller < 2 * shorter)) + np.array([start, 0]))
    groups = linked_groups(len(boxes), np.vstack(pairs))
    return [np.flatnonzero(groups == group) for group in np.flatnonzero(np.bincount(groups) > 1)]


def enclosing_boxes(boxes: NDArray[np.intp], groups: list[NDArray[np.intp]]) -> Floats:
    """The box around each group."""
    corners = [(boxes[group, :2].min(axis=0), boxes[group, 2:].max(axis=0)) for group in groups]
    return np.array(corners, dtype=float).reshape(-1, 4)
