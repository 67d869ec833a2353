"""Training the compass: the tiny network that tells an upright word from an upside-down one."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from textloc import geometry
from textloc.detections import Word
from textloc.files import StrPath, atomic_path
from textloc.images import Pixels
from textloc.labels import LabelledPhoto
from textloc.methods.net.maps import roomy
from textloc.methods.net.orientation import STEEP, STRIP_HEIGHT, strip
from textloc.synthesis import SCRIPTS, SceneGenerator
from textloc.synthesis.fonts import find_faces
from textloc.training.net.export import traced
from textloc.training.net.network import ConvNorm
from textloc.training.net.optimiser import Optimiser, fast_dtype
from textloc.training.net.strangers import strange_words

# A strip, and whether it may be shown upside down: stacked letters only ever read downwards.
Example = tuple[NDArray[np.float32], bool]

_BATCH_SIZE, _WIDTH = 64, 2 * STRIP_HEIGHT
_RATE, _WARM_UP_STEPS, _COOLING_SHARE = 0.004, 30, 0.7
_LEAST_HEIGHT, _JITTER = 8, 0.04  # pixels; text heights
_LEAST_WEIGHT = 5  # of a script
_STRANGERS_A_SCENE = 3


def train_compass(
    photos: Sequence[LabelledPhoto],
    output: StrPath,
    *,
    fonts: Sequence[StrPath] | None = None,
    scenes: int = 9000,
    steps: int = 40_000,
    seed: int = 0,
) -> None:
    """Train on the level words of `photos` and the words of synthetic scenes, and write ONNX."""
    torch.manual_seed(seed)
    random, noise = Random(seed), np.random.default_rng(seed)
    pictures = chain(_level_words(photos), _scenes(scenes, fonts, seed))
    examples = [one for pixels, words in pictures for one in _examples(pixels, words, noise)]
    if scenes:
        strangers = strange_words(find_faces(fonts), _STRANGERS_A_SCENE * scenes, seed)
        examples += [(strip(pixels, roomy(word.polygon)), False) for pixels, word in strangers]
    network = _network()
    optimiser, dtype = Optimiser(network), fast_dtype(torch.device("cpu"))
    for step in range(steps):
        strips, upright = zip(*(_sample(examples, random) for _ in range(_BATCH_SIZE)), strict=True)
        with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
            logits = network(torch.from_numpy(np.stack(strips))[:, None]).float().mean((1, 2, 3))
        nn.functional.binary_cross_entropy_with_logits(logits, torch.tensor(upright)).backward()
        warmth, cooling = (step + 1) / _WARM_UP_STEPS, (1 - step / steps) / _COOLING_SHARE
        optimiser.step(_RATE * min(1, warmth, cooling))
    example = torch.zeros(1, 1, STRIP_HEIGHT, _WIDTH)
    model = traced(network.eval(), example, "strip", ["upright"], {3: "columns"})
    with atomic_path(Path(output)) as scratch:
        scratch.write_bytes(model.SerializeToString())


def _network() -> nn.Module:
    """A strip in, and a logit out for every eighth column."""
    layers = nn.Sequential(
        ConvNorm(1, 16, 5, 2),
        ConvNorm(16, 32, 3, 2),
        ConvNorm(32, 48, 3),
        ConvNorm(48, 64, 3, 2),
        ConvNorm(64, 64, 3),
        nn.Conv2d(64, 64, (STRIP_HEIGHT // 8, 1)),
        nn.ReLU(),
        nn.Conv2d(64, 1, 1),
    )
    return layers.to(memory_format=torch.channels_last)


def _level_words(photos: Sequence[LabelledPhoto]) -> Iterator[tuple[Pixels, Sequence[Word]]]:
    """People start an outline at the photo's top left, so only level ones show which way is up."""
    for photo in photos:
        if level := [w for w in photo.words if geometry.reading_direction(w.polygon)[0] > 0.8]:
            yield photo.load(), level


def _scenes(
    count: int, fonts: Sequence[StrPath] | None, seed: int
) -> Iterator[tuple[Pixels, Sequence[Word]]]:
    """In every script: one that the compass has never met may look like another, upside down."""
    if count:
        scripts = {name: max(script.weight, _LEAST_WEIGHT) for name, script in SCRIPTS.items()}
        generator = SceneGenerator(
            (512, 512), scripts=scripts, fonts=fonts, font_share="train", seed=seed
        )
        yield from ((s.image, s.truth.words) for s in map(generator.scene, range(count)))


def _examples(
    pixels: Pixels, words: Sequence[Word], noise: np.random.Generator
) -> Iterator[Example]:
    """Each legible word twice, outlined as loosely as the detector would."""
    for word in words:
        quad = geometry.best_quad(word.polygon)
        height = geometry.text_height(quad)
        if not word.ignore and height >= _LEAST_HEIGHT and geometry.signed_area(quad) > 0:
            for jitter in noise.normal(0, _JITTER * height, (2, 4, 2)):
                level = strip(pixels, roomy(quad) + jitter)
                may_turn = geometry.reading_direction(quad)[1] < STEEP
                yield level, may_turn
                # Scenes seldom stack CJK, but on real signs it is the commonest steep text.
                if may_turn and word.script == "cjk" and word.text:
                    yield _restacked(level, len(word.text)), False


def _restacked(level: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """The strip that `count` square letters would give if they stood in a column."""
    side = STRIP_HEIGHT - 4
    letters = np.hsplit(cv2.resize(level, (count * side, STRIP_HEIGHT)), count)
    return np.pad(np.hstack([np.rot90(letter) for letter in letters]), ((2, 2), (0, 0)), "median")


def _sample(examples: Sequence[Example], random: Random) -> tuple[NDArray[np.float32], float]:
    pixels, may_turn = random.choice(examples)
    pixels = np.tile(pixels, -(-_WIDTH // pixels.shape[1]))
    start = random.randint(0, pixels.shape[1] - _WIDTH)
    window = pixels[:, start : start + _WIDTH] * random.choice((-1, 1))
    return (window[::-1, ::-1], 0.0) if may_turn and random.random() < 0.5 else (window, 1.0)
