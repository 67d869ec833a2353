"""Cutting one varied training crop from a photo."""

import math
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.images import Pixels
from textloc.methods.net.strips import WORD_HEIGHT
from textloc.training.net.outlines import Outlines
from textloc.training.net.photos import Photo

_MOST_ENLARGEMENT = 2.2


def cut_crop(
    photo: Photo, side: int, heights: tuple[float, float], random: Random
) -> tuple[Pixels, Outlines]:
    """A square crop. Most are near a word, scaled to a height drawn from the range `heights`."""
    size = np.array([photo.pyramid.width, photo.pyramid.height], dtype=np.float64)
    if subject := _subject(photo, random):
        middle, height = subject
        tallest = min(heights[1], _MOST_ENLARGEMENT * height)
        scale = _log_uniform(random, min(heights[0], tallest), tallest) / height
        # A photo much smaller than the crop would leave most of it blank.
        scale = max(scale, min(0.8 * side / size.max(), heights[1] / height))
        stray = np.array([random.uniform(-0.35, 0.35), random.uniform(-0.35, 0.35)])
        centre = middle + stray * side / scale
    else:
        scale = _log_uniform(random, min(side / size.max(), 1), 1.5)
        centre = size * [random.random(), random.random()]
    reach = np.minimum(0.45 * side / scale, size / 2)
    matrix = _view(centre.clip(reach, size - reach), scale, side, random)

    corner = photo.pyramid.image[0, 0].tolist()
    fill = corner if random.random() < 0.7 else [random.randrange(256)] * 3
    pixels = photo.pyramid.warped(matrix, (side, side), fill)
    return recoloured(pixels, random), photo.outlines.moved(matrix)


def _subject(photo: Photo, random: Random) -> tuple[NDArray[np.float64], float] | None:
    """The middle and height of the text to crop around, if any."""
    if strip := photo.focus:
        return np.array([strip.centre.real, strip.centre.imag]), WORD_HEIGHT * abs(strip.step)
    words = np.flatnonzero(~photo.outlines.ignore)
    if not len(words) or random.random() >= 0.8:
        return None
    word = words[random.randrange(len(words))]
    return photo.outlines.quads[word].mean(0), max(photo.outlines.heights[word], 1)


def _view(
    centre: NDArray[np.float64], scale: float, side: int, random: Random
) -> NDArray[np.float64]:
    kind = random.random()
    if kind < 0.44:
        degrees = 0.0
    elif kind < 0.8:
        degrees = random.gauss(0, 7)
    elif kind < 0.87:
        degrees = random.uniform(-70, 70)
    else:
        degrees = random.choice((90, 90, 90, -90, -90, -90, 180)) + random.gauss(0, 8)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    stretch = np.array([[math.exp(random.gauss(0, 0.15)), random.gauss(0, 0.05)], [0, 1]])
    linear = scale * np.array([[cos, -sin], [sin, cos]]) @ stretch
    return np.column_stack([linear, side / 2 - linear @ centre])


def recoloured(pixels: Pixels, random: Random) -> Pixels:
    """As another camera, in other light, might have seen it."""
    if random.random() < 0.12:
        pixels = cv2.GaussianBlur(pixels, (5, 5), random.uniform(0.5, 1.2))
    if random.random() < 0.25:
        return pixels
    order = random.sample(range(3), 3) if random.random() < 0.4 else [0, 1, 2]
    saturation = 0 if random.random() < 0.08 else random.uniform(0.5, 1.4)
    mix = saturation * np.eye(3)[order] + (1 - saturation) / 3
    contrast = _log_uniform(random, 0.45, 1.35) * (-1 if random.random() < 0.12 else 1)
    mix *= contrast * np.array([[random.gauss(1, 0.05)] for _ in range(3)])
    shift = 128 * (1 - contrast) + random.gauss(0, 22)
    return cv2.transform(pixels, np.column_stack([mix, [shift] * 3]))


def _log_uniform(random: Random, low: float, high: float) -> float:
    return low * (high / low) ** random.random()
