"""What the network's outputs mean. Training draws targets by these rules; decoding undoes them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

CORE_STRIDE = 2
SHAPE_STRIDE = 8
STRIDES = (CORE_STRIDE, SHAPE_STRIDE, SHAPE_STRIDE)  # of the `Maps`
SIDE_MULTIPLE = 32

# A word's core is its outline drawn in on every side. Cores of neighbouring words do not touch,
# so each connected patch is one word.
_INSET_SHARE, _INSET_PIXELS = 0.25, 0.5
# A narrow word, such as "1", keeps at least this share of its length.
LEAST_CORE_LENGTH = 0.4

# Outlines are given a little room, in word heights: a clipped letter costs more than a margin.
ROOMY_HEIGHT, _LEAST_END_ROOM, _MOST_END_ROOM = 1.1, 0.05, 0.15
_END_ROOM_SHARE = 0.05  # of the word's length

# The channels of the shape map.
LOG_HEIGHT = 0  # natural log of the word's height over UNIT_HEIGHT
AXIS = slice(1, 3)  # cosine and sine of twice the reading angle: the same for upside-down text
HEADING = slice(3, 5)  # cosine and sine of the reading angle: tells which way along the axis
SMALL_TEXT = 5  # logit that text here is under SMALL_HEIGHT, over SMALL_TEXT_GAIN
SHAPE_CHANNELS = 6

UNIT_HEIGHT = 24.0
SMALL_HEIGHT = 14.0
# The channels share one int8 scale, which a logit at full size would make too coarse.
SMALL_TEXT_GAIN = 4.0


class Maps(NamedTuple):
    """The network's view of one image."""

    core: NDArray[np.float32]  # (height / 2, width / 2) logits
    shape: NDArray[np.float32]  # (height / 8, width / 8, SHAPE_CHANNELS)
    features: NDArray[np.float32]  # (height / 8, width / 8, channels), from which `shape` is read

    def part(self, border: int, height: int, width: int) -> Maps:
        """The maps of that many pixels, from `border` below and to the right of the corner."""
        rows, columns = border + height, border + width
        return Maps._make(
            whole[
                border // step : math.ceil(rows / step), border // step : math.ceil(columns / step)
            ]
            for whole, step in zip(self, STRIDES, strict=True)
        )

    def greatest_height(self) -> float:
        """The most that the height map says anywhere. Text too large to outline raises it too."""
        return UNIT_HEIGHT * math.exp(self.shape[..., LOG_HEIGHT].max())


def core_inset(height: NDArray[np.floating]) -> NDArray[np.floating]:
    """How far a word's core lies inside its outline, in pixels."""
    return _INSET_SHARE * height + _INSET_PIXELS


def height_from_core(thickness: NDArray[np.floating]) -> NDArray[np.floating]:
    """The height of a word whose core is this thick."""
    return (thickness + 2 * _INSET_PIXELS) / (1 - 2 * _INSET_SHARE)


def end_margin(length: NDArray[np.floating], height: NDArray[np.floating]) -> NDArray[np.floating]:
    """How far a word reaches past each end of a core of this length."""
    return np.minimum(core_inset(height), length * (1 / LEAST_CORE_LENGTH - 1) / 2)


def end_room(length: NDArray[np.floating], height: NDArray[np.floating]) -> NDArray[np.floating]:
    """The room at each end of a word whose core is this long. Much would swamp a short word."""
    room = _END_ROOM_SHARE * (length + 2 * _INSET_SHARE * height)
    return np.clip(room, _LEAST_END_ROOM * height, _MOST_END_ROOM * height)


def roomy(quad: NDArray[np.float64]) -> NDArray[np.float64]:
    """A tight quadrilateral made as tall as the detector would outline it."""
    return quad + (ROOMY_HEIGHT - 1) / 2 * (quad - quad[::-1])
