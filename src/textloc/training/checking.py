"""Fitting the ELMs that check the network's candidates, and the loupe's.

They see only how clean a candidate is and how the looks agree, so the first serves any network.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np
import shapely
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Word
from textloc.files import StrPath
from textloc.images import Pixels
from textloc.labels import LabelledPhoto
from textloc.learning import Classifier, StoredModel, write_model
from textloc.learning.fitting import fit_elm
from textloc.methods.net.decoding import Floats
from textloc.methods.net.loupe import LOUPE_CHECK_KIND, SHIPPED_LOUPE, review
from textloc.methods.net.method import CHECK_KIND, NetMethod
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.rivalry import survey
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.methods.net.search import PLANS
from textloc.options import Effort
from textloc.synthesis import SceneGenerator
from textloc.training.examples import counted, stretched

_EFFORTS: tuple[Effort, ...] = ("balanced", "fast", "balanced", "balanced", "fast", "best")
_LOUPE_EFFORTS: tuple[Effort, ...] = ("balanced", "balanced", "balanced", "balanced", "best")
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
    run, examples = Network(Path(network)), _Examples()
    for (pixels, words), effort in zip(_pictures(photos, scenes, seed), cycle(_EFFORTS)):
        if field := survey(run, Pyramid(pixels), PLANS[effort]):
            examples.add(field.evidence, field.shapes, words)
    check = examples.fit(n_nodes=400, gain=0.6, seed=seed)
    provenance = {"photos": len(photos), "scenes": scenes, "candidates": len(examples)}
    write_model(output, StoredModel(CHECK_KIND, {"check": check}, provenance=provenance))


def fit_loupe_check(
    photos: Sequence[LabelledPhoto],
    output: StrPath,
    *,
    scenes: int = 900,
    loupe: StrPath = SHIPPED_LOUPE,
    seed: int = 0,
) -> None:
    """As `fit_check`, for what the loupe makes of the shipped network's words."""
    first, second, examples = NetMethod(Network(SHIPPED_NETWORK)), Network(Path(loupe)), _Examples()
    for (pixels, words), effort in zip(_pictures(photos, scenes, seed), cycle(_LOUPE_EFFORTS)):
        pyramid = Pyramid(pixels)
        if field := survey(first.network, pyramid, PLANS[effort]):
            scores = first.check.probability(field.evidence).astype(np.float64)
            if again := review(second, pyramid, field, scores):
                examples.add(again.evidence, again.field.shapes[again.seen], words)
    check = examples.fit(n_nodes=600, gain=0.35, seed=seed)
    provenance = {"photos": len(photos), "scenes": scenes, "candidates": len(examples)}
    write_model(output, StoredModel(LOUPE_CHECK_KIND, {"check": check}, provenance=provenance))


class _Examples:
    """Rows of evidence, and the merit of the candidate that each is about."""

    def __init__(self) -> None:
        self._rows: list[Floats] = []
        self._merits: list[Floats] = []

    def __len__(self) -> int:
        return sum(map(len, self._merits))

    def add(self, rows: Floats, shapes: NDArray[np.object_], words: Sequence[Word]) -> None:
        fair = counted(shapes, words)
        self._rows.append(rows[fair])
        self._merits.append(_merits(shapes, words)[fair])

    def fit(self, n_nodes: int, gain: float, seed: int) -> Classifier:
        merit = np.concatenate(self._merits)
        # Half a merit is one example on each side.
        labels, weights = np.repeat([True, False], len(merit)), np.concatenate([merit, 1 - merit])
        used = weights > 0
        return fit_elm(
            np.vstack(2 * self._rows)[used],
            labels[used],
            weights=weights[used],
            seed=seed,
            n_nodes=n_nodes,
            activation="rbf",
            gain=gain,
            C=10.0,
        )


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


def _merits(candidates: NDArray[np.object_], words: Sequence[Word]) -> Floats:
    """Half for outlining one word, and half for holding whole words: two run together are text."""
    shapes = geometry.shapes([word.polygon for word in words if not word.ignore])
    rows, columns, common = geometry.overlaps(candidates, shapes)
    areas, own, count = shapely.area(shapes)[columns], shapely.area(candidates), len(candidates)
    is_word = np.bincount(rows, common > _WORD_IOU * (own[rows] + areas - common), count) > 0
    is_text = np.bincount(rows, common * (common > areas / 2), count) > _TEXT_SHARE * own
    return is_word / 2 + is_text / 2
