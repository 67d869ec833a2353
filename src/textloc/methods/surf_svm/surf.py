"""SURF's interest points (Bay et al. 2008): blobs where the Hessian's determinant peaks.

SURF may still be under patent in some places. No other method imports this module.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.methods.classical.regions import Grey
from textloc.methods.classical.sampling import Floats

Integral = NDArray[np.int32]


@dataclass(frozen=True)
class Points:
    """Interest points, a row each.

    Attributes:
        centres: `(n, 2)` x and y, as pixel indices.
        scales: `s`, the Gaussian's deviation that the filter stands for; a blob's radius is `6 s`.
        strengths: the Hessian's determinant.
        dark: whether the blob is darker than its surroundings.
    """

    centres: Floats
    scales: Floats
    strengths: Floats
    dark: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.scales)

    def __getitem__(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> Points:
        centres, scales = self.centres[chosen], self.scales[chosen]
        return Points(centres, scales, self.strengths[chosen], self.dark[chosen])

    @property
    def radii(self) -> Floats:
        """The radius of each point's blob."""
        return 6 * self.scales


def filter_sides(octave: int, levels: int) -> list[int]:
    """The filters of an octave, counted from 0: 9, 15, 21, 27; then 15, 27, 39, 51; and so on."""
    return [3 + 6 * 2**octave * (level + 1) for level in range(levels)]


def hessian_response(integral: Integral, side: int, step: int = 1) -> tuple[Floats, Floats]:
    """`Dxx Dyy - (0.9 Dxy)^2` and `Dxx + Dyy` at every `step`th pixel, from `cv2.integral`.

    Each lobe of a box filter counts by its mean grey value. Where the filter does not fit inside
    the image, both are 0.
    """
    height, width = (length - 1 for length in integral.shape)
    shape = -(-height // step), -(-width // step)
    response, trace = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    lobe, half = side // 3, side // 2
    first = -(-half // step)
    rows, columns = ((length - half - 1) // step - first + 1 for length in (height, width))
    if rows <= 0 or columns <= 0:
        return response, trace

    def across(array: Integral, offset: int) -> Integral:
        return array[:, first * step + offset :: step][:, :columns]

    def down(array: Integral, offset: int) -> Integral:
        return array[first * step + offset :: step][:rows]

    inner = lobe // 2
    band = down(integral, lobe) - down(integral, 1 - lobe)
    dxx = across(band, half + 1) - across(band, -half)
    dxx -= 3 * (across(band, inner + 1) - across(band, -inner))
    band = across(integral, lobe) - across(integral, 1 - lobe)
    dyy = down(band, half + 1) - down(band, -half)
    dyy -= 3 * (down(band, inner + 1) - down(band, -inner))
    band = down(integral, lobe + 1) - down(integral, 1) - down(integral, 0) + down(integral, -lobe)
    dxy = across(band, lobe + 1) - across(band, 1) - across(band, 0) + across(band, -lobe)

    xx, yy = (np.multiply(d, 1 / (lobe * (2 * lobe - 1)), dtype=np.float32) for d in (dxx, dyy))
    xy = np.multiply(dxy, 0.9 / lobe**2, dtype=np.float32)
    fitting = np.s_[first : first + rows, first : first + columns]
    response[fitting], trace[fitting] = xx * yy - xy * xy, xx + yy
    return response, trace


def detect_points(
    grey: Grey, *, threshold: float = 800, octaves: int = 4, levels: int = 4
) -> Points:
    """The strict maxima of the response over position and scale, refined by a quadratic fit.

    The defaults are the paper's for photos; its reference images take 1000 and 3 levels.

    Args:
        grey: `(height, width)` uint8; a binary image as 0 and 255.
        threshold: the least response. It grows as contrast squared; 1000 is about 25 grey levels.
        octaves: each doubles the size of the blobs.
        levels: the filters in an octave, from 3. The first and last serve only as neighbours.
    """
    integral = cv2.integral(grey)
    found = [np.zeros((0, 5))]
    layers: dict[int, tuple[Floats, Floats]] = {}
    for octave in range(octaves):
        step, sides = 2**octave, filter_sides(octave, levels)
        layers = {
            side: (layers[side][0][::2, ::2], layers[side][1][::2, ::2])
            if side in layers
            else hessian_response(integral, side, step)
            for side in sides
        }
        responses = np.stack([layers[side][0] for side in sides])
        for level in range(1, levels - 1):
            margin = -(-(sides[level + 1] // 2) // step) + 1
            xs, ys, offsets = _peaks(responses[level - 1 : level + 2], threshold, margin)
            side = sides[level] + offsets[:, 0] * 6 * step
            place = (xs + offsets[:, 2]) * step, (ys + offsets[:, 1]) * step, 1.2 * side / 9
            values = (layer[ys, xs] for layer in layers[sides[level]])
            found.append(np.column_stack([*place, *values]))
    table = np.vstack(found)
    return Points(table[:, :2], table[:, 2], table[:, 3], table[:, 4] > 0)


def _peaks(responses: Floats, threshold: float, margin: int) -> tuple[NDArray, NDArray, Floats]:
    """The middle layer's peaks: x, y, and the fitted offsets in scale, y and x."""
    middle = responses[1]
    height, width = middle.shape
    highest = (middle > threshold) & (middle == cv2.dilate(middle, None))
    ys, xs = np.divmod(np.flatnonzero(highest), width)
    inside = (xs >= margin) & (ys >= margin) & (xs < width - margin) & (ys < height - margin)
    ys, xs = ys[inside], xs[inside]
    steps = np.indices((3, 3, 3)).reshape(3, 27)
    cubes = responses[steps[0], ys[:, None] + steps[1] - 1, xs[:, None] + steps[2] - 1]
    strict = (cubes >= cubes[:, 13:14]).sum(axis=1) == 1
    ys, xs, cubes = ys[strict], xs[strict], cubes[strict].astype(float)

    strides = np.array([9, 3, 1])
    slopes = (cubes[:, 13 + strides] - cubes[:, 13 - strides]) / 2
    a, b = strides[:, None], strides * (1 - np.eye(3, dtype=int))
    curvature = (cubes[:, 13 + a + b] - cubes[:, 13 + a - b]) / 4
    curvature -= (cubes[:, 13 - a + b] - cubes[:, 13 - a - b]) / 4
    bends = cubes[:, 13 + strides] + cubes[:, 13 - strides] - 2 * cubes[:, 13:14]
    curvature[:, range(3), range(3)] = bends
    solvable = np.linalg.det(curvature) != 0
    offsets = np.full(slopes.shape, np.inf)
    offsets[solvable] = -np.linalg.solve(curvature[solvable], slopes[solvable, :, None])[..., 0]
    near = (np.abs(offsets) <= 1).all(axis=1)
    return xs[near], ys[near], offsets[near]
