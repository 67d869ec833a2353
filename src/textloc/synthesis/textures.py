"""Noise, made once and cut into patches, because fresh random pixels are slow to draw."""

from random import Random

import cv2
import numpy as np

from textloc.images import Pixels
from textloc.synthesis.placement import Size

_SPARE = 256


class Textures:
    """Patches of up to `size`, centred on the grey level 128."""

    def __init__(self, size: Size) -> None:
        rng, (width, height) = np.random.default_rng(0), (size[0] + _SPARE, size[1] + _SPARE)
        grain = np.empty((height, width, 3), np.uint8)
        luma = rng.standard_normal((height, width), np.float32) * 30 + 128
        for channel in range(3):
            grain[..., channel] = (luma + rng.standard_normal(luma.shape, np.float32) * 12).clip(
                0, 255
            )
        clouds = np.zeros((height, width), np.float32)
        for step in (1, 2, 4, 8, 16, 32, 64):
            octave = rng.standard_normal((height // step + 2, width // step + 2), np.float32)
            clouds += cv2.resize(octave, (width, height), interpolation=cv2.INTER_CUBIC) * step**0.3
        self._grain = grain
        self._clouds = (clouds * (45 / clouds.std()) + 128).clip(0, 255).astype(np.uint8)

    def grain(self, rng: Random, size: Size) -> Pixels:
        """RGB sensor noise with a deviation of about 32."""
        return _patch(self._grain, rng, size)

    def clouds(self, rng: Random, size: Size) -> Pixels:
        """Grey blotches of every size, like dirt or stone, with a deviation of about 45."""
        return _patch(self._clouds, rng, size)

    def weather(self, image: Pixels, rng: Random, strength: float) -> None:
        """Stain an RGB image, in place."""
        stains = cv2.cvtColor(self.clouds(rng, size_of(image)), cv2.COLOR_GRAY2RGB)
        cv2.addWeighted(image, 1, stains, strength, -128 * strength, dst=image)


def size_of(image: Pixels) -> Size:
    """Width and height."""
    return image.shape[1], image.shape[0]


def _patch(sheet: Pixels, rng: Random, size: Size) -> Pixels:
    x, y = rng.randint(0, sheet.shape[1] - size[0]), rng.randint(0, sheet.shape[0] - size[1])
    return sheet[y : y + size[1], x : x + size[0]]
