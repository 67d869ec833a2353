"""Fitting the ELM that checks the network's candidates.

It sees only how clean a candidate is and how the looks agree, so it serves any network.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np
import shapely

from textloc import geometry
from textloc.detections import Word
from textloc.files import StrPath
from textloc.images import Pixels
from textloc.labels import LabelledPhoto
from textloc.learning import StoredModel, write_model
from textloc.learning.fitting import fit_elm
from textloc.methods.net.decoding import Floats
from textloc.methods.net.method import CHECK_KIND
from textloc.methods.net.rivalry import Field, survey
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.methods.net.search import PLANS
from textloc.options import Effort
from textloc.synthesis import SceneGenerator
from textloc.training.examples import counted, stretched

_EFFORTS: tuple[Effort, ...] = ("balanced", "fast", "balanced", "balanced", "fast", "best")
_SCENE_SIZES = ((480, 360), (640, 480), (1024, 768))
_WORD_IOU, _TEXT_SHARE = 0.55, 0.45


def fit_check(
    photos: Sequence[LabelledPhoto],
    output: StrPath,
    *,
    scenes: int = 900,
    network: StrPath = SHIPPED_NETWORK,
    seed: int = 0,
) -> None:
    """Fit a check on the network's candidates in `photos` and in that many synthetic scenes."""
    run, rows, merits = Network(Path(network)), [], []
    for (pixels, words), effort in zip(_pictures(photos, scenes, seed), cycle(_EFFORTS)):
        if field := survey(run, pixels, PLANS[effort]):
            fair = counted(field.shapes, words)
            rows.append(field.evidence()[fair])
            merits.append(_merits(field, words)[fair])
    evidence, merit = np.vstack(rows), np.concatenate(merits)
    # Half a merit is one example on each side.
    labels, weights = np.repeat([True, False], len(merit)), np.concatenate([merit, 1 - merit])
    used = weights > 0
    check = fit_elm(
        np.vstack([evidence, evidence])[used],
        labels[used],
        weights=weights[used],
        seed=seed,
        n_nodes=400,
        activation="rbf",
        gain=0.6,
        C=10.0,
    )
    provenance = {"photos": len(photos), "scenes": scenes, "candidates": len(merit)}
    write_model(output, StoredModel(CHECK_KIND, {"check": check}, provenance=provenance))


def _pictures(
    photos: Sequence[LabelledPhoto], scenes: int, seed: int
) -> Iterator[tuple[Pixels, Sequence[Word]]]:
    """The network has learnt these photos, so they are shrunk and stretched to make it err."""
    random = Random(seed)
    for photo in photos:
        scale = random.uniform(0.6, 1)
        yield stretched(photo.load(), photo.words, (scale * random.uniform(0.85, 1.15), scale))
    blank = [photo.image for photo in photos if not photo.words]
    for number, size in enumerate(_SCENE_SIZES if scenes else ()):
        generator = SceneGenerator(size, backgrounds=blank, font_share="train", seed=seed + number)
        for scene in map(generator.scene, range(scenes // len(_SCENE_SIZES))):
            yield scene.image, scene.truth.words


def _merits(field: Field, words: Sequence[Word]) -> Floats:
    """Half for outlining one word, and half for holding whole words: two run together are text."""
    shapes = geometry.shapes([word.polygon for word in words if not word.ignore])
    rows, columns, common = geometry.overlaps(field.shapes, shapes)
    areas, count = shapely.area(shapes)[columns], len(field.areas)
    is_word = (
        np.bincount(rows, common > _WORD_IOU * (field.areas[rows] + areas - common), count) > 0
    )
    is_text = np.bincount(rows, common * (common > areas / 2), count) > _TEXT_SHARE * field.areas
    return is_word / 2 + is_text / 2
