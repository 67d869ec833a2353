"""What comes between a sign and its photo: obstacles, light, lens, sensor and compression."""

import math
from random import Random

import cv2
import numpy as np

from textloc.images import Pixels
from textloc.synthesis.chance import log_uniform
from textloc.synthesis.colours import lay, muted_colour
from textloc.synthesis.textures import Textures, size_of


def obstruct(image: Pixels, rng: Random) -> Pixels:
    """Draw a pole or some wires in front of everything, and return what they cover."""
    width, height = size_of(image)
    cover = np.zeros((height, width), np.uint8)
    if rng.random() < 0.5:
        x, thickness = rng.randrange(width), int(log_uniform(rng, 2, 3 + width / 16))
        cv2.line(
            cover,
            (x, 0),
            (x + int(rng.gauss(0, 0.1) * height), height),
            255,
            thickness,
            cv2.LINE_AA,
        )
    else:
        for _ in range(rng.randint(1, 3)):
            ends = (0, rng.randrange(height)), (width, rng.randrange(height))
            cv2.line(cover, *ends, 255, 1, cv2.LINE_AA)
    lay(image, muted_colour(rng), cover)
    return cover


def photograph(
    image: Pixels, rng: Random, textures: Textures, smallest: float
) -> tuple[Pixels, float]:
    """The scene as a camera records it, and the width of its blur in pixels.

    Blur is scaled to the `smallest` text height, so that most words stay readable.
    """
    if rng.random() < 0.6:
        image = _light(image, rng)
    if rng.random() < 0.12:
        _glare(image, rng)
    image, blur = _blur(image, rng, smallest)
    if rng.random() < 0.75:
        image = _exposed(image, rng)
    if rng.random() < 0.55:
        gain = rng.uniform(0.5, 1.25) if rng.random() < 0.35 else 1.0
        veil, noise = max(0, 1 - gain) * rng.uniform(0, 220), log_uniform(rng, 0.8, 7) / 32
        grain = textures.grain(rng, size_of(image))
        image = cv2.addWeighted(image, gain, grain, noise, veil - 128 * noise)
    if rng.random() < 0.05:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.35:
        image = compressed(image, rng.randint(45 if smallest < 12 else 20, 90))
    return image, blur


def compressed(image: Pixels, quality: int, *, full_colour: bool = False) -> Pixels:
    """The image after a trip through JPEG, which usually keeps colour at half the resolution."""
    settings = [cv2.IMWRITE_JPEG_QUALITY, quality]
    if full_colour:
        settings += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    _, encoded = cv2.imencode(".jpg", image, settings)
    return cv2.imdecode(encoded, cv2.IMREAD_COLOR)


def _light(image: Pixels, rng: Random) -> Pixels:
    """Uneven, tinted light, sometimes with the edge of a shadow. 128 leaves a pixel as it is."""
    depth, warmth = rng.uniform(0.15, 0.7), rng.gauss(0, 0.07)
    exposure = rng.uniform(55, 105) if rng.random() < 0.25 else 128  # Dusk, or indoors.
    levels = np.array([exposure * (1 + depth * (rng.random() - 0.6)) for _ in range(9)]).reshape(
        3, 3, 1
    )
    coarse = (levels * (1 + warmth, 1, 1 - warmth)).clip(0, 255).astype(np.uint8)
    light = cv2.resize(coarse, (64, 64))
    if rng.random() < 0.15:
        corners = np.array([[rng.randint(-30, 94) for _ in "xy"] for _ in range(4)], np.int32)
        cv2.fillPoly(light, [corners], (exposure * rng.uniform(0.45, 0.7),) * 3, cv2.LINE_AA)
        light = cv2.blur(light, (2, 2))
    return cv2.multiply(image, cv2.resize(light, size_of(image)), scale=1 / 128)


def _exposed(image: Pixels, rng: Random) -> Pixels:
    """A camera brightens a dim scene until its highlights are about white."""
    highlight = int(image[::8, ::8, 1].max()) + 1
    return cv2.convertScaleAbs(image, alpha=min(max(rng.uniform(215, 285) / highlight, 1), 1.8))


def _glare(image: Pixels, rng: Random) -> None:
    spot = np.zeros((32, 32), np.uint8)
    centre, axes = (rng.randrange(32), rng.randrange(32)), (rng.randint(2, 14), rng.randint(1, 5))
    cv2.ellipse(spot, centre, axes, rng.uniform(0, 180), 0, 360, rng.randint(110, 230), -1)
    lay(image, (255, 253, 245), cv2.resize(cv2.GaussianBlur(spot, (7, 7), 0), size_of(image)))


def _blur(image: Pixels, rng: Random, smallest: float) -> tuple[Pixels, float]:
    luck, most = rng.random(), min(max(smallest / 13, 0.6), 2.5)
    if luck < 0.4:
        sigma = rng.uniform(0.4, most)
        return cv2.GaussianBlur(image, (2 * math.ceil(1.7 * sigma) + 1,) * 2, sigma), sigma
    if luck < 0.52:
        length, angle = rng.uniform(2, 3.6 * most), rng.gauss(0, 0.7)
        reach = math.ceil(length / 2)
        kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
        for step in np.linspace(-length / 2, length / 2, 9).tolist():
            kernel[
                round(reach + step * math.sin(angle)), round(reach + step * math.cos(angle))
            ] += 1
        return cv2.filter2D(image, -1, kernel / 9), length / 3.5
    if luck < 0.62:
        shrink = rng.uniform(1.2, 2.2 * most)
        small = cv2.resize(
            cv2.blur(image, (3, 3)) if shrink > 2 else image, None, fx=1 / shrink, fy=1 / shrink
        )
        return cv2.resize(small, size_of(image)), shrink / 2.2
    if luck < 0.74:  # Phones sharpen, which leaves a halo.
        amount = rng.uniform(0.3, 1.2)
        return cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (5, 5), 0), -amount, 0), 0
    return image, 0.0
