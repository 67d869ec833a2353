"""SURF's orientation and 64-value descriptor, from Haar wavelets around each point."""

import cv2
import numpy as np

from textloc.methods.classical.regions import Grey
from textloc.methods.classical.sampling import Floats
from textloc.methods.surf_svm.surf import Points


def orientations(grey: Grey, points: Points) -> Floats:
    """The direction in which each blob's gradients mostly point, in radians clockwise from x.

    Wavelets of side `4 s` are taken within a radius of `6 s`, and summed in a sector of 60 degrees
    that turns in steps of 5. The longest sum wins.
    """
    grid = np.mgrid[-6:7, -6:7].reshape(2, -1).T
    grid = grid[np.square(grid).sum(axis=1) <= 36]
    places = points.centres[:, None] + points.scales[:, None, None] * grid
    weights = np.exp(-np.square(grid).sum(axis=1) / (2 * 2.5**2))
    dx, dy = (weights * response for response in _haar(grey, places, 2 * points.scales))
    steps = np.round(np.degrees(np.arctan2(dy, dx)) / 5).astype(int) % 72
    slots = (steps + 72 * np.arange(len(points))[:, None]).ravel()
    in_sector = (np.subtract.outer(np.arange(72), np.arange(72)) + 6) % 72 < 12
    sum_x, sum_y = (
        np.bincount(slots, d.ravel(), 72 * len(points)).reshape(-1, 72) @ in_sector
        for d in (dx, dy)
    )
    best = np.arange(len(points)), np.hypot(sum_x, sum_y).argmax(axis=1)
    return np.arctan2(sum_y[best], sum_x[best])


def descriptors(grey: Grey, points: Points, angles: Floats | None = None) -> Floats:
    """`(n, 64)` unit vectors: the sums of dx, dy, |dx| and |dy| in 4x4 parts of a `20 s` square.

    The square is turned to `angles`; without them it is upright, which is U-SURF.
    """
    turn = np.zeros(len(points)) if angles is None else angles
    cos, sin = np.cos(turn, dtype=np.float32)[:, None], np.sin(turn, dtype=np.float32)[:, None]
    # Ordered by part, so that the 25 samples of each lie together.
    v, u = (
        (np.indices((20, 20), np.float32) - 9.5)
        .reshape(2, 4, 5, 4, 5)
        .swapaxes(2, 3)
        .reshape(2, -1)
    )
    offsets = np.stack([u * cos - v * sin, u * sin + v * cos], axis=2)
    places = points.centres[:, None] + points.scales[:, None, None] * offsets
    weights = np.exp(-(u**2 + v**2) / (2 * 3.3**2))
    dx, dy = (weights * response for response in _haar(grey, places, points.scales))
    along, across = dx * cos + dy * sin, dy * cos - dx * sin
    parts = (along, across, np.abs(along), np.abs(across))
    sums = np.stack([part.reshape(-1, 16, 25) @ np.ones(25) for part in parts], 2).reshape(-1, 64)
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9)


def _haar(grey: Grey, places: Floats, half_sides: Floats) -> tuple[Floats, Floats]:
    """Right less left, and lower less upper, in a square at each of `(n, samples, 2)` places."""
    half = np.maximum(half_sides.round(), 1).astype(np.intp)[:, None]
    border = int(half.max(initial=1))
    integral = cv2.integral(cv2.copyMakeBorder(grey, *[border] * 4, cv2.BORDER_REPLICATE))
    stride, flat = integral.shape[1], integral.ravel()
    xs = (places[..., 0] + 1).clip(0, grey.shape[1]).astype(np.intp)
    ys = (places[..., 1] + 1).clip(0, grey.shape[0]).astype(np.intp)
    centres = (ys + border) * stride + xs + border

    def at(x: int, y: int) -> np.ndarray:
        return flat.take(centres + half * (y * stride + x))

    falling, rising = at(1, 1) - at(-1, -1), at(-1, 1) - at(1, -1)
    dx = falling + rising - 2 * (at(0, 1) - at(0, -1))
    dy = falling - rising - 2 * (at(1, 0) - at(-1, 0))
    return dx.astype(np.float32), dy.astype(np.float32)
