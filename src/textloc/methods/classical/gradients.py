"""Gradients of a stack of patches, pooled over a grid of cells."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

Stack = NDArray[np.float32]


def gradients(patches: Stack) -> tuple[Stack, Stack]:
    """The x and y central differences of `(n, rows, columns)` patches; 0 along their borders."""
    if len(patches) == 0:
        return patches, patches
    tall = patches.reshape(-1, patches.shape[2])
    dx = cv2.Sobel(tall, cv2.CV_32F, 1, 0, ksize=1).reshape(patches.shape)
    dy = cv2.Sobel(tall, cv2.CV_32F, 0, 1, ksize=1).reshape(patches.shape)
    dy[:, [0, -1]] = 0
    return dx, dy


def pool(patches: Stack, grid: tuple[int, int]) -> Stack:
    """The mean of each patch around each cell of a `(rows, columns)` grid, as `(n, cells)`."""
    count, rows, columns = patches.shape
    return patches.reshape(count, rows * columns) @ _cell_weights((rows, columns), grid)


def direction_histograms(dx: Stack, dy: Stack, grid: tuple[int, int]) -> Stack:
    """A quick HOG: the gradient's strength in 8 directions, by cell, as `(n, 8 * cells)`.

    Each gradient is split between its nearest axis and diagonal, which needs no arctangent.
    """
    across, down = np.abs(dx), np.abs(dy)
    diagonal = np.minimum(across, down)
    across -= diagonal
    down -= diagonal
    falling = diagonal * (dx * dy > 0)
    diagonal -= falling
    histograms = []
    for strength, sign in ((across, dx), (down, dy), (falling, dx), (diagonal, dx)):
        total, forward = pool(strength, grid), pool(strength * (sign > 0), grid)
        histograms += [forward, total - forward]
    return np.sqrt(np.hstack(histograms).clip(0))


@cache
def _cell_weights(shape: tuple[int, int], grid: tuple[int, int]) -> Stack:
    tents = []
    for pixels, cells in zip(shape, grid, strict=True):
        position = ((np.arange(pixels) + 0.5) * cells / pixels - 0.5).clip(0, cells - 1)
        tent = (1 - np.abs(position[:, None] - np.arange(cells))).clip(0)
        tents.append(tent / tent.sum(axis=0))
    return np.kron(*tents).astype(np.float32)
