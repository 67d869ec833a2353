"""Polygons around text.

Coordinates are continuous: pixel (0, 0) covers the square from (0, 0) to (1, 1), and y points down.
Detected text is outlined by a *ribbon*: k points along its top in reading direction, then k back
along its bottom. Straight text has k = 2, a quadrilateral. Labels may be any polygon.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]
Box = tuple[float, float, float, float]


def box_polygon(box: ArrayLike) -> Points:
    """The corners of `(x0, y0, x1, y1)`, clockwise from the top left."""
    x0, y0, x1, y1 = np.asarray(box, dtype=np.float64).tolist()
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])


def bounding_box(polygon: Points) -> Box:
    """The upright `(x0, y0, x1, y1)` around a polygon."""
    xs, ys = polygon.T.tolist()
    return min(xs), min(ys), max(xs), max(ys)


def signed_area(polygon: Points) -> float:
    """The polygon's area: positive if it runs clockwise on screen."""
    x, y = polygon.T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1] + x[-1] * y[0] - x[0] * y[-1]) / 2


def ribbon(top: Points, bottom: Points) -> Points:
    """Join two edges, each in reading direction, into a polygon."""
    return np.concatenate([top, bottom[::-1]])


def ribbon_edges(polygon: Points) -> tuple[Points, Points]:
    """The top and bottom edges, each in reading direction. An odd polygon is taken as its quad."""
    if len(polygon) % 2:
        polygon = best_quad(polygon)
    half = len(polygon) // 2
    return polygon[:half], polygon[: half - 1 : -1]


def text_height(polygon: Points) -> float:
    """The mean distance from the text's top edge to its bottom edge."""
    top, bottom = ribbon_edges(polygon)
    return sum(map(math.dist, top.tolist(), bottom.tolist(), strict=True)) / len(top)


def reading_direction(polygon: Points) -> Points:
    """The unit vector from the text's start to its end."""
    top, bottom = ribbon_edges(polygon)
    return unit(top[-1] + bottom[-1] - top[0] - bottom[0])


def unit(vector: Points) -> Points:
    """`vector` at length 1; rightwards if it has no length."""
    length = np.hypot(*vector)
    return vector / length if length > 0 else np.array([1.0, 0.0])


def oriented_box(points: Points, direction: Points) -> Points:
    """The tightest rectangle around `points` whose top edge runs along the unit `direction`."""
    axes = np.array([direction, [-direction[1], direction[0]]])
    return box_polygon(bounding_box(points @ axes.T)) @ axes


def best_quad(polygon: Points) -> Points:
    """A quadrilateral as it is; else the smallest rectangle around the polygon, started alike."""
    if len(polygon) == 4:
        return polygon
    angle = np.radians(cv2.minAreaRect(polygon.astype(np.float32))[2]) + np.arange(4) * np.pi / 2
    sides = np.column_stack([np.cos(angle), np.sin(angle)])
    wanted = np.array([1.0, 0.0]) if len(polygon) % 2 else reading_direction(polygon)
    return oriented_box(polygon, sides[np.argmax(sides @ wanted)])


def enclose(polygons: Sequence[Points]) -> Points:
    """One ribbon around the words of a line, in reading order: a rectangle unless it bends."""
    if len(polygons) == 1:
        return polygons[0]
    first, second = polygons[:2]
    if (second.mean(axis=0) - first.mean(axis=0)) @ (first[1] - first[0]) < 0:
        polygons = polygons[::-1]  # Read from right to left, but outlined from the left.
    tops, bottoms = zip(*map(ribbon_edges, polygons), strict=True)
    top, bottom = np.concatenate(tops), np.concatenate(bottoms)
    points = np.concatenate([top, bottom])
    rectangle = oriented_box(points, unit(top[-1] + bottom[-1] - top[0] - bottom[0]))
    tallest = np.hypot(*(bottom - top).T).max()
    return rectangle if text_height(rectangle) < 1.6 * tallest else ribbon(top, bottom)


def shapes(polygons: Sequence[Points]) -> NDArray[np.object_]:
    """Valid shapely geometries for the polygons, even for those that cross themselves."""
    if len(polygons) == 0:
        return np.empty(0, dtype=object)
    owners = np.repeat(np.arange(len(polygons)), [len(polygon) for polygon in polygons])
    made = shapely.polygons(shapely.linearrings(np.concatenate(polygons), indices=owners))
    if (broken := ~shapely.is_valid(made)).any():
        made[broken] = shapely.make_valid(made[broken], method="structure", keep_collapsed=False)
    return made


def overlaps(
    first: NDArray[np.object_], second: NDArray[np.object_]
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
    """Every touching pair from two arrays of `shapes`: both indices and the area in common."""
    rows, columns = shapely.STRtree(second).query(first, predicate="intersects")
    return rows, columns, shapely.area(shapely.intersection(first[rows], second[columns]))


def parallelogram_overlaps(first: Points, second: Points) -> NDArray[np.float64]:
    """The area that each of two `(n, 4, 2)` stacks has in common, far quicker than by `shapes`.

    Where the first is the unit square, pushing the second's outline into it leaves their overlap,
    and that is the sum, over its edges, of the rise times the mean x.
    """
    ours, theirs = (first @ [1, 1j]).T, (second @ [1, 1j]).T
    along, down, corners = ours[1] - ours[0], ours[3] - ours[0], theirs[[0, 1, 2, 3, 0]] - ours[0]
    area = (along.conj() * down).imag
    x, y = (corners.conj() * down).imag / area, (along.conj() * corners).imag / area
    level, rise = y.clip(0, 1), y[1:] - y[:-1]
    slope = (x[1:] - x[:-1]) / np.where(rise, rise, 1)
    # Each edge's x where it enters the square's rows, and where it leaves them.
    start, end = x[:-1] + slope * (np.array([level[:-1], level[1:]]) - y[:-1])
    low, high, run = start.clip(0, 1), end.clip(0, 1), end - start
    swept = (high - low) * (high + low) / 2 + (np.maximum(end, 1) - np.maximum(start, 1))
    mean_x = np.divide(swept, run, out=low, where=run != 0)
    return np.abs(((level[1:] - level[:-1]) * mean_x).sum(axis=0).round(12) * area)


def iou_matrix(first: Sequence[Points], second: Sequence[Points]) -> NDArray[np.float64]:
    """Intersection over union of each polygon in `first` (rows) with each in `second`."""
    ours, theirs = shapes(first), shapes(second)
    rows, columns, common = overlaps(ours, theirs)
    union = shapely.area(ours)[rows] + shapely.area(theirs)[columns] - common
    matrix = np.zeros((len(first), len(second)))
    matrix[rows, columns] = common / np.maximum(union, 1e-12)
    return matrix
