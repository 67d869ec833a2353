"""The outline of a word whose core bends. Points are complex numbers, x + iy."""

import numpy as np
from numpy.typing import NDArray

from textloc.methods.net import maps

Complex = NDArray[np.complex128]

_MOST_PIECES = 12
# The mean of the reading axes over a word shrinks as they fan out; this is about a third of a turn.
_ARC_COHERENCE = 0.55


def curved_outline(points: Complex, shape: NDArray[np.float32], direction: complex) -> Complex:
    """A ribbon through the middle of a core's `points`, given the shape map at each."""
    heights = maps.UNIT_HEIGHT * np.exp(shape[:, maps.LOG_HEIGHT])
    if np.hypot(*shape[:, maps.AXIS].mean(axis=0)) < _ARC_COHERENCE:
        position = _around_circle(points, shape[:, maps.HEADING] @ np.array([1, 1j]))
    else:
        position = (points * np.conj(direction)).real
    pieces = int(np.clip(np.ptp(position) / heights.mean() + 1, 3, _MOST_PIECES))
    members = np.array_split(np.argsort(position), min(pieces, len(points)))
    middle = np.array([points[piece].mean() for piece in members])
    height = np.array([heights[piece].mean() for piece in members])

    tangent = np.exp(1j * np.angle(np.gradient(middle, edge_order=2)))
    margin = maps.core_inset(height) + maps.end_room(np.ptp(position, keepdims=True), height)
    for end, sign in ((0, -1), (-1, 1)):
        outwards = sign * tangent[end]
        reach = ((points[members[end]] - middle[end]) * np.conj(outwards)).real.max()
        middle[end] += outwards * (reach + maps.CORE_STRIDE / 2 + margin[end])
    down = 0.5j * tangent * height * maps.ROOMY_HEIGHT
    return np.concatenate([middle - down, (middle + down)[::-1]])


def _around_circle(points: Complex, headings: Complex) -> NDArray[np.float64]:
    """Each point's distance, in reading direction, round the circle that fits them best."""
    terms = np.column_stack([2 * points.real, 2 * points.imag, np.ones(len(points))])
    x, y, _ = np.linalg.lstsq(terms, np.abs(points) ** 2)[0]
    spokes = points - complex(x, y)
    clockwise = (headings * np.conj(1j * spokes)).real.sum() > 0
    angles = np.angle(spokes * np.conj(spokes.mean()))
    return angles * np.abs(spokes).mean() * (1 if clockwise else -1)
