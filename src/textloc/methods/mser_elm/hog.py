"""Histograms of oriented gradients (Dalal and Triggs 2005), with MATLAB's choices."""

import numpy as np
from numpy.typing import NDArray

from textloc.errors import OptionError


def hog(crops: NDArray, *, cell: int = 8, bins: int = 9) -> NDArray[np.float32]:
    """The HOG of each of `(n, rows, columns)` grey crops, as `(n, blocks * 4 * bins)`.

    Each pixel votes with its gradient's magnitude, shared between the nearest orientations
    (modulo 180 degrees) and the nearest cells. Blocks of 2x2 cells overlap by one cell, are
    weighted by a Gaussian, and are normalised by L2-Hys. The order is block row, cell row,
    block column, cell column, orientation.
    """
    if crops.ndim != 3 or min(crops.shape[1:]) < 2 * cell:
        raise OptionError(f"expected crops of (n, {2 * cell}+, {2 * cell}+), not {crops.shape}")
    count, rows, columns = crops.shape
    dy, dx = np.gradient(crops.astype(np.float32), axis=(1, 2))
    position = np.arctan2(dy, dx) * np.float32(bins / np.pi) + np.float32(bins - 0.5)
    lower = np.floor(position)
    magnitude = np.sqrt(dx * dx + dy * dy)
    upper_share = magnitude * (position - lower)
    votes = np.zeros((count, rows, columns, bins), np.float32)
    pixels, lower = np.arange(0, votes.size, bins).reshape(crops.shape), lower.astype(np.intp)
    votes.put(pixels + lower % bins, magnitude - upper_share)
    votes.put(pixels + (lower + 1) % bins, upper_share)

    down, across = _block_weights(rows, cell), _block_weights(columns, cell)
    pooled = down @ votes.reshape(count, rows, columns * bins)
    pooled = across @ pooled.reshape(count, len(down), columns, bins)
    blocks = pooled.reshape(count, len(down) // 2, 2, len(across) // 2, 2, bins)
    blocks = _unit_blocks(np.minimum(_unit_blocks(blocks), 0.2))
    return blocks.reshape(count, len(down) * len(across) * bins)


def _block_weights(length: int, cell: int) -> NDArray[np.float32]:
    """Along one axis, each pixel's weight in both cells of every block."""
    centres = cell * np.arange(1, length // cell)
    offsets = ((np.arange(length) + 0.5 - centres[:, None]) / cell)[:, None]
    tents = (1 - np.abs(offsets - np.array([[-0.5], [0.5]]))).clip(0)
    weights = tents * np.exp(-(offsets**2) / 2) * (np.abs(offsets) < 1)
    return weights.reshape(-1, length).astype(np.float32)


def _unit_blocks(blocks: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.divide(blocks, np.sqrt(np.square(blocks).sum(axis=(2, 4, 5), keepdims=True) + 1e-6))
