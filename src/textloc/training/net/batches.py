"""Mixing labelled photos and synthetic scenes into batches of crops."""

from collections import deque
from collections.abc import Callable, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from textloc.labels import LabelledPhoto
from textloc.methods.net.runtime import Network
from textloc.synthesis import SceneGenerator
from textloc.training.net.crops import cut_crop
from textloc.training.net.doubts import LabelledDoubts
from textloc.training.net.outlines import Outlines
from textloc.training.net.photos import Photo, PhotoCache
from textloc.training.net.targets import draw_targets
from textloc.training.recipe import Recipe

SIDE = 256
_SCENE_SIZE = (384, 384)
# Small words need little around them, so four of their crops share the room of one.
_MOSAIC_SHARE, _MOSAIC_HEIGHTS, _WHOLE_HEIGHTS = 0.4, (7.0, 36.0), (9.0, 130.0)

Source = Callable[[Random], Photo]


class LabelledSource:
    """Draws photos from several sets, by the root of each set's size so that small sets count."""

    def __init__(self, sets: Sequence[Sequence[LabelledPhoto]], decode: PhotoCache) -> None:
        self._sets, self._decode = sets, decode
        self._weights = [len(photos) ** 0.5 for photos in sets]

    def __call__(self, random: Random) -> Photo:
        return self._decode(random.choice(random.choices(self._sets, self._weights)[0]))


class SyntheticSource:
    """Draws from a rolling pool of scenes, so that each scene gives several crops."""

    def __init__(self, generator: SceneGenerator, crops_per_scene: int = 8) -> None:
        self._generator, self._renewal = generator, 1 / crops_per_scene
        self._pool: deque[Photo] = deque(maxlen=400)
        self._index: int | None = None

    def __call__(self, random: Random) -> Photo:
        if len(self._pool) < 32 or random.random() < self._renewal:
            # Consecutive scenes share shaped words, which makes them twice as quick.
            self._index = random.getrandbits(30) if self._index is None else self._index + 1
            scene = self._generator.scene(self._index)
            self._pool.append(Photo.of(scene.image, Outlines.of(scene.truth.words, exact=True)))
        return random.choice(self._pool)


def mixed_source(sets: Sequence[Sequence[LabelledPhoto]], recipe: Recipe) -> Source:
    """Labelled photos, with the recipe's shares of doubtful places and generated scenes."""
    decode = PhotoCache.of(sets) if recipe.device == "cuda" else PhotoCache()
    source: Source = LabelledSource(sets, decode)
    if recipe.doubts and (doubts := LabelledDoubts(Network(recipe.start_file), sets, decode)):
        source = mixed(source, lambda random: doubts(random).focused(), recipe.doubts)
    if recipe.synthetic:
        generated = SyntheticSource(training_scenes(sets, recipe.seed))
        source = mixed(source, generated, recipe.synthetic)
    return source


def mixed[Drawn](
    usual: Callable[[Random], Drawn], other: Callable[[Random], Drawn], share: float
) -> Callable[[Random], Drawn]:
    """Draws that `share` from the `other` source."""
    return lambda random: (other if random.random() < share else usual)(random)


def training_scenes(sets: Sequence[Sequence[LabelledPhoto]], seed: int) -> SceneGenerator:
    """Scenes in the training fonts, on the text-free photos of the `sets`."""
    blank = [photo.image for photos in sets for photo in photos if not photo.words]
    return SceneGenerator(_SCENE_SIZE, backgrounds=blank, font_share="train", seed=seed)


def make_batch(source: Source, count: int, random: Random) -> list[NDArray]:
    """The pixels and each of the `Targets`, stacked for `count` crops."""
    samples = [
        _mosaic(source, random)
        if random.random() < _MOSAIC_SHARE
        else _sample(source, SIDE, _WHOLE_HEIGHTS, random)
        for _ in range(count)
    ]
    return [np.stack(part) for part in zip(*samples, strict=True)]


def _sample(
    source: Source, side: int, heights: tuple[float, float], random: Random
) -> list[NDArray]:
    pixels, outlines = cut_crop(source(random), side, heights, random)
    return [pixels, *draw_targets(outlines, (side, side))]


def _mosaic(source: Source, random: Random) -> list[NDArray]:
    quarters = [_sample(source, SIDE // 2, _MOSAIC_HEIGHTS, random) for _ in range(4)]
    parts = zip(*quarters, strict=True)
    return [np.vstack([np.hstack(part[:2]), np.hstack(part[2:])]) for part in parts]
