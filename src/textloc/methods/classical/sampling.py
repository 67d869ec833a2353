"""Resizing a photo, and cutting many patches from it at once."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.images import Pixels

Floats = NDArray[np.floating]
# OpenCV warps no image with a side of 32,767 or more.
_LONGEST_SIDE = 8192


def resize(image: Pixels, width: float, height: float) -> Pixels:
    """The image at this size, rounded, and without aliasing."""
    size = max(1, round(width)), max(1, round(height))
    # Halving is several times quicker than area averaging by any other factor.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        half = image.shape[1] // 2, image.shape[0] // 2
        image = cv2.resize(image, half, interpolation=cv2.INTER_LINEAR)
    if image.shape[1::-1] == size:
        return image
    lopsided = image.shape[1] >= 2 * size[0] or image.shape[0] >= 2 * size[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if lopsided else cv2.INTER_LINEAR)


def fit_pixels(image: Pixels, *, most: int, least: int = 0) -> Pixels:
    """The image reduced to `most` pixels, or enlarged towards `least` but at most doubled."""
    height, width = image.shape[:2]
    scale = min(math.sqrt(min(max(height * width, least), most) / (height * width)), 2)
    scale = min(scale, _LONGEST_SIDE / max(height, width))
    return resize(image, width * scale, height * scale)


def scale_between(source: NDArray, target: NDArray) -> NDArray[np.float64]:
    """The `(x, y)` factors that take coordinates in one image to a resized copy of it."""
    return np.divide(target.shape[1::-1], source.shape[1::-1])


class Pyramid:
    """An image and its halvings, side by side, so that one warp cuts patches of every size."""

    def __init__(self, image: Pixels) -> None:
        levels = [image]
        while min(levels[-1].shape[:2]) >= 32:
            levels.append(resize(levels[-1], levels[-1].shape[1] // 2, levels[-1].shape[0] // 2))
        self.size = np.array(image.shape[1::-1])
        self._sizes = np.array([level.shape[1::-1] for level in levels], dtype=np.float32)
        self._lefts = (np.cumsum(self._sizes[:, 0]) - self._sizes[:, 0])[:, None]
        self._sheet = np.zeros((image.shape[0], int(self._sizes[:, 0].sum()), 3), np.uint8)
        for level, left in zip(levels, self._lefts.ravel().astype(int), strict=True):
            self._sheet[: level.shape[0], left : left + level.shape[1]] = level

    def patches(
        self, boxes: Floats, shape: tuple[int, int], slopes: Floats | None = None
    ) -> Pixels:
        """`(n, rows, columns, 3)` patches from `(n, 4)` boxes, each sheared about its centre.

        Beyond the image, its edge pixels repeat.
        """
        rows, columns = shape
        if len(boxes) == 0:
            return np.zeros((0, rows, columns, 3), np.uint8)
        pitch = np.maximum((boxes[:, 3] - boxes[:, 1]) / rows, 1)
        level = np.minimum(np.log2(pitch) + 0.2, len(self._sizes) - 1).astype(int)
        sizes = self._sizes[level]
        x0, y0, x1, y1 = (boxes * np.tile(sizes / self.size, 2)).astype(np.float32).T[..., None]
        xs = x0 - 0.5 + (x1 - x0) * _centres(columns)
        ys = (y0 - 0.5 + (y1 - y0) * _centres(rows))[:, :, None]
        if slopes is not None:
            ys = ys + (slopes[:, None].astype(np.float32) * (xs - (x0 + x1) / 2))[:, None, :]
        maps = np.empty((2, len(boxes), rows, columns), np.float32)
        maps[0] = (xs.clip(0, sizes[:, :1] - 1) + self._lefts[level])[:, None, :]
        maps[1] = ys.clip(0, sizes[:, 1, None, None] - 1)
        cut = cv2.remap(self._sheet, *maps.reshape(2, len(boxes), -1), cv2.INTER_LINEAR)
        return cut.reshape(len(boxes), rows, columns, 3)


def ink_maps(patches: NDArray, ink: Floats, ground: Floats) -> NDArray[np.float32]:
    """`(n, rows, columns, 3)` colours as one number: 0 at each `ground` colour, 1 at its `ink`."""
    count, rows, columns, _ = patches.shape
    axis = (ink - ground).astype(np.float32)
    axis /= np.square(axis).sum(axis=1, keepdims=True) + 4
    along = (
        patches.reshape(count, rows * columns, 3).astype(np.float32, copy=False) @ axis[..., None]
    )
    along -= (ground * axis).sum(axis=1)[:, None, None]
    return along.clip(-1, 2, out=along).reshape(count, rows, columns)


def _centres(count: int) -> NDArray[np.float32]:
    return (np.arange(count, dtype=np.float32) + 0.5) / count
