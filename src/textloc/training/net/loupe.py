"""Training the loupe: a copy of the network that specialises in level strips of doubtful words."""

import cmath
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from textloc.files import StrPath, atomic_path
from textloc.images import Pixels
from textloc.labels import LabelledPhoto
from textloc.methods.net import maps, strips
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.training.net import export, weights
from textloc.training.net.batches import mixed, training_scenes
from textloc.training.net.crops import recoloured
from textloc.training.net.doubts import LabelledDoubts, Spot, SyntheticDoubts
from textloc.training.net.gpu import trainer_for
from textloc.training.net.photos import PhotoCache
from textloc.training.net.targets import draw_targets
from textloc.training.recipe import Recipe

RECIPE = Recipe(minutes=28, rate=0.001, synthetic=0.5)
_BATCH_SIZE, _ROW_WIDTH = 96, 256
_CALIBRATION_PICTURES, _CHECKPOINT_SECONDS = 16, 60
_RIM, _RIM_WEIGHT = 0.1, 0.2  # Above and below the word, other lines are cut off.
_HEADING_WEIGHT = 0.15
_ASTRAY_SHARE = 0.06  # A loupe that never sees plain ground guesses that it is faint text.

Source = Callable[[Random], Spot]


def train_loupe(
    sets: Sequence[Sequence[LabelledPhoto]],
    output: StrPath,
    recipe: Recipe = RECIPE,
    report: Callable[[str], None] = print,
) -> None:
    """Train on the shipped network's doubts, and write int8 ONNX. A checkpoint is gone on from."""
    checkpoint = Path(output).with_suffix(".checkpoint")
    source = _mixed_doubts(sets, recipe)
    if recipe.device == "cpu":
        torch.set_num_threads(recipe.threads or max(torch.get_num_threads() - 1, 1))
    network = weights.load_weights(SHIPPED_NETWORK.with_suffix(".safetensors"))
    # Finding doubts and cutting strips is as much work as training, so it has a process of its own.
    trainer = trainer_for(network, partial(_rows, source, _BATCH_SIZE), recipe, cutters=1)
    if checkpoint.exists():
        trainer.restore(checkpoint)
    while trainer.seconds < trainer.budget:
        loss = trainer.run(_CHECKPOINT_SECONDS).sum()
        trainer.save(checkpoint)
        report(f"{trainer.seconds / 60:.1f} minutes, {trainer.steps} steps, loss {loss:.3f}")
    provenance = {"rows": str(trainer.steps * _BATCH_SIZE)}
    random = Random(recipe.seed)
    samples = [np.hstack([*_rows(source, 32, random)[0]]) for _ in range(_CALIBRATION_PICTURES)]
    with atomic_path(Path(output)) as scratch:
        scratch.write_bytes(export.to_int8(network, provenance, samples))
    checkpoint.unlink()


def _mixed_doubts(sets: Sequence[Sequence[LabelledPhoto]], recipe: Recipe) -> Source:
    network = Network(SHIPPED_NETWORK)
    labelled = LabelledDoubts(network, sets, PhotoCache.of(sets))
    if not recipe.synthetic:
        return labelled
    generated = SyntheticDoubts(network, training_scenes(sets, recipe.seed))
    return mixed(labelled, generated, recipe.synthetic)


def _rows(source: Source, count: int, random: Random) -> list[NDArray]:
    """A batch of rows, and their `Targets`."""
    rows = [_row(source, random) for _ in range(count)]
    return [np.stack(part) for part in zip(*rows, strict=True)]


def _row(source: Source, random: Random) -> list[NDArray]:
    """Strips side by side, as the loupe sees them."""
    samples, room = [], _ROW_WIDTH
    while room:
        spot = source(random)
        width = spot.strip.width if spot.strip.width + strips.NARROWEST <= room else room
        samples.append(_sample(spot, width, random))
        room -= width
    return [np.hstack(part) for part in zip(*samples, strict=True)]


def _sample(spot: Spot, width: int, random: Random) -> list[NDArray]:
    centre, step, length = spot.strip
    stray = random.uniform(-1, 1) * (max(length + 40 - width, 0) / 2 + 10) + 1j * random.gauss(0, 3)
    if random.random() < _ASTRAY_SHARE:
        stray += 1j * random.choice((-1, 1)) * random.uniform(1, 3) * strips.HEIGHT
    change = cmath.exp(complex(random.gauss(0, 0.2), random.gauss(0, 0.08)))
    matrix = strips.Strip(centre + stray * step, step * change, length).matrix(width)
    middle = np.array([[0, 0, width / 2], [0, 0, strips.HEIGHT / 2]])
    stretch = np.array([[np.exp(random.gauss(0, 0.2)), random.gauss(0, 0.11)], [0, 1]])
    matrix, size = stretch @ (matrix - middle) + middle, (width, strips.HEIGHT)

    targets = draw_targets(spot.photo.outlines.moved(matrix), size)
    for weight in (targets.core_weight, targets.shape_weight):
        rim = int(_RIM * len(weight)) + 1
        weight[np.r_[:rim, -rim:0]] *= _RIM_WEIGHT
    targets.shape_weight[..., maps.HEADING] *= _HEADING_WEIGHT
    targets.shape_weight[..., maps.SMALL_TEXT] = 0
    pixels = _unevenly_lit(spot.photo.pyramid.warped(matrix, size), random)
    return [recoloured(pixels, random), *targets]


def _unevenly_lit(pixels: Pixels, random: Random) -> Pixels:
    """Doubts are few and each is seen often, so shade and glare keep them from being memorised."""
    if random.random() < 0.5:
        return pixels
    knots = np.random.default_rng(random.getrandbits(32)).normal(1, 0.22, (3, 5, 1))
    light = cv2.resize(knots.repeat(3, axis=2).astype(np.float32), pixels.shape[1::-1])
    return cv2.multiply(pixels, light, dtype=cv2.CV_8U).astype(np.uint8, copy=False)
