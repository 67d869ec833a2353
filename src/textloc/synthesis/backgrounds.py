"""What lies behind the text: a cut from a photo, or a generated surface."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np

from textloc.images import Pixels, load_image, open_image
from textloc.synthesis.chance import log_uniform, weighted
from textloc.synthesis.colours import gradient, mixed, muted_colour, paint_colour, plain
from textloc.synthesis.placement import Size
from textloc.synthesis.textures import Textures, size_of

_CACHE_BYTES = 400 * 2**20


class Photos:
    """Cuts from the user's photos. Those decoded lately are kept, within a bound on memory."""

    def __init__(self, paths: Sequence[Path], size: Size) -> None:
        for path in paths:
            with open_image(path):  # A bad file fails now, and not deep into a long run.
                pass
        self.paths, self._size = paths, size
        self._decoded: dict[Path, Pixels] = {}

    def cut(self, rng: Random, index: int) -> Pixels:
        """A random part of a random photo. Nearby scenes draw on the same few hundred."""
        count = len(self.paths)
        photo = self._photo(self.paths[(index // 16 + rng.randrange(min(count, 256))) % count])
        (width, height), (full_width, full_height) = self._size, size_of(photo)
        most = min(full_width / width, full_height / height)
        scale = log_uniform(rng, min(0.45, 0.7 * most), min(most, 2.0))
        width, height = max(1, int(width * scale)), max(1, int(height * scale))
        x, y = rng.randint(0, full_width - width), rng.randint(0, full_height - height)
        return cv2.resize(photo[y : y + height, x : x + width], self._size)

    def _photo(self, path: Path) -> Pixels:
        if path not in self._decoded:
            photo = load_image(path)
            wanted = max(1.5 * max(self._size), 640)
            if (scale := wanted / min(size_of(photo))) < 1:
                photo = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            while sum(kept.nbytes for kept in self._decoded.values()) > _CACHE_BYTES:
                del self._decoded[next(iter(self._decoded))]
            self._decoded[path] = photo
        return self._decoded[path]


def generated(rng: Random, size: Size, textures: Textures) -> Pixels:
    """A wall, a street of blocks, brickwork or foliage."""
    base = muted_colour(rng) if rng.random() < 0.7 else paint_colour(rng)
    image = gradient([mixed(base, muted_colour(rng), 0.3 * rng.random()) for _ in range(4)], size)
    draw = weighted(rng, {None: 2, _facades: 3, _storeys: 3, _bricks: 1.5, _foliage: 1})
    if draw:
        draw(image, rng)
    textures.weather(image, rng, log_uniform(rng, 0.02, 0.3))
    return image


def paper(rng: Random, size: Size) -> Pixels:
    """A plain page, or now and then a dark screen."""
    level = rng.uniform(205, 255) if rng.random() < 0.85 else rng.uniform(0, 45)
    return gradient([(level, level * rng.uniform(0.97, 1), level * rng.uniform(0.9, 1))] * 4, size)


def _facades(image: Pixels, rng: Random) -> None:
    """Overlapping panels and edges, from large to small, in one perspective."""
    width, height = size_of(image)
    span, slope = max(width, height), rng.gauss(0, 0.15)
    count = rng.randint(8, 20 + span // 12)
    for step in range(count):
        scale = span * 0.7 * 0.08 ** (step / count)
        across, down = scale * log_uniform(rng, 0.15, 2), scale * log_uniform(rng, 0.15, 2)
        x, y = rng.uniform(-across, width), rng.uniform(-down, height)
        rise = across * slope
        corners = [(x, y), (x + across, y + rise), (x + across, y + rise + down), (x, y + down)]
        outline = np.array(corners, np.int32)
        colour = muted_colour(rng) if rng.random() < 0.8 else paint_colour(rng)
        cv2.fillConvexPoly(image, outline, colour)
        cv2.polylines(
            image, [outline], True, mixed(colour, (0, 0, 0), rng.random()), 1, cv2.LINE_AA
        )


def _storeys(image: Pixels, rng: Random) -> None:
    """Ledges, beams and shutters: long bands that run towards one vanishing point."""
    width, height = size_of(image)
    rise, spread = width * rng.gauss(0, 0.15), rng.uniform(0.75, 1.3)
    y, colour = -0.5 * height, muted_colour(rng)
    while y < 1.5 * height:
        lower = y + height * log_uniform(rng, 0.01, 0.4)
        corners = [(0, y), (width, y * spread + rise), (width, lower * spread + rise), (0, lower)]
        colour = mixed(colour, muted_colour(rng) if rng.random() < 0.7 else paint_colour(rng), 0.7)
        cv2.fillConvexPoly(image, np.array(corners, np.int32), colour, cv2.LINE_AA)
        y = lower


def _bricks(image: Pixels, rng: Random) -> None:
    """Bricks or tiles, each of its own shade."""
    width, height = size_of(image)
    course = int(log_uniform(rng, 7, 40))
    length, joint = course * rng.choice((1, 2, 3, 3)), max(1, course // 8)
    rows, columns = height // course + 1, width // length + 2
    shades = np.frombuffer(rng.randbytes(rows * columns), np.uint8).reshape(rows, columns)
    wall = shades.repeat(length, axis=1)
    mortar, stagger = rng.choice((0, 255)), 0 if length == course else length // 2
    wall[:, np.arange(columns * length) % length < joint] = mortar
    wall[1::2] = np.roll(wall[1::2], stagger, axis=1)
    wall = wall.repeat(course, axis=0)
    wall[np.arange(rows * course) % course < joint] = mortar
    strength = rng.uniform(0.1, 0.4)
    relief = cv2.cvtColor(wall[:height, :width], cv2.COLOR_GRAY2RGB)
    cv2.addWeighted(image, 1, relief, strength, -128 * strength, dst=image)


def _foliage(image: Pixels, rng: Random) -> None:
    """Leaves and twigs, in a few shades."""
    width, height = size_of(image)
    leaf, scatter = log_uniform(rng, 4, 14), np.random.default_rng(rng.getrandbits(32))
    # One tile of leaves, repeated: drawing every leaf of a large scene would be slow.
    side = round(leaf * 16)
    tile = plain(mixed(muted_colour(rng), (10, 20, 5), rng.random() ** 0.3), (side, side))
    red, blue = rng.uniform(0.55, 1), rng.uniform(0.2, 0.6)
    for light in sorted(rng.uniform(25, 200) for _ in range(6)):
        leaves = scatter.uniform(0, side, (60, 1, 2)) + scatter.normal(0, leaf * 0.6, (60, 4, 2))
        cv2.fillPoly(tile, leaves.astype(np.int32), (light * red, light, light * blue))
    image[:] = cv2.copyMakeBorder(tile, 0, height, 0, width, cv2.BORDER_REFLECT)[:height, :width]
    twigs = scatter.uniform(0, (width, height), (6, 1, 2)) + scatter.normal(
        0, 22, (6, 5, 2)
    ).cumsum(1)
    cv2.polylines(image, twigs.astype(np.int32), False, (45, 35, 25), 1, cv2.LINE_AA)
