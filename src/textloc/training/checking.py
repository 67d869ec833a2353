"""Fitting the ELMs that check the network's candidates, and the loupe's.

They see only how clean a candidate is and how the looks agree, so the first serves any network.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Word
from textloc.files import StrPath
from textloc.images import Pixels
from textloc.labels import LabelledPhoto
from textloc.learning import StoredModel, write_model
from textloc.learning.fitting import fit_elm
from textloc.methods.net.decoding import Floats
from textloc.methods.net.loupe import LOUPE_CHECK_KIND, SHIPPED_LOUPE, review
from textloc.methods.net.method import CHECK_KIND, NetMethod
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.rivalry import survey
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.methods.net.search import PLANS, Plan
from textloc.options import Effort
from textloc.synthesis import SceneGenerator
from textloc.training.examples import counted, stretched

# Rows of evidence, and the shape of the candidate that each is about.
_Sample = tuple[Floats, NDArray[np.object_]]


class _Design(NamedTuple):
    kind: str
    nodes: int
    gain: float
    efforts: tuple[Effort, ...]  # taken in turn


_FIRST = _Design(CHECK_KIND, 400, 0.6, ("balanced", "fast", "balanced", "balanced", "fast", "best"))
_SECOND = _Design(LOUPE_CHECK_KIND, 600, 0.35, ("balanced",) * 4 + ("best",))
_SCENE_SIZES = ((480, 360), (640, 480), (1024, 768))
_WORD_IOU, _TEXT_SHARE = 0.55, 0.45
_LONG_RUN = 9  # text heights


def fit_check(
    photos: Sequence[LabelledPhoto],
    output: StrPath,
    *,
    scenes: int = 900,
    network: StrPath = SHIPPED_NETWORK,
    seed: int = 0,
) -> None:
    """Fit a check on the network's candidates in `photos` and in that many synthetic scenes."""
    run = Network(Path(network))

    def sample(pyramid: Pyramid, plan: Plan) -> _Sample | None:
        return (field.evidence, field.shapes) if (field := survey(run, pyramid, plan)) else None

    write_model(output, _fitted(_FIRST, sample, photos, scenes, seed))


def fit_loupe_check(
    photos: Sequence[LabelledPhoto],
    output: StrPath,
    *,
    scenes: int = 900,
    loupe: StrPath = SHIPPED_LOUPE,
    seed: int = 0,
) -> None:
    """As `fit_check`, for what the loupe makes of the shipped network's words."""
    first, second = NetMethod(Network(SHIPPED_NETWORK)), Network(Path(loupe))

    def sample(pyramid: Pyramid, plan: Plan) -> _Sample | None:
        if (field := survey(first.network, pyramid, plan)) is None:
            return None
        again = review(second, pyramid, field, first.scores(field))
        return (again.evidence, again.field.shapes[again.seen]) if again else None

    write_model(output, _fitted(_SECOND, sample, photos, scenes, seed))


def _fitted(
    design: _Design,
    sample: Callable[[Pyramid, Plan], _Sample | None],
    photos: Sequence[LabelledPhoto],
    scenes: int,
    seed: int,
) -> StoredModel:
    rows, merits = [], []
    for (pixels, words), effort in zip(_pictures(photos, scenes, seed), cycle(design.efforts)):
        if found := sample(Pyramid(pixels), PLANS[effort]):
            evidence, shapes = found
            fair = counted(shapes, words)
            rows.append(evidence[fair])
            merits.append(_merits(shapes, words)[fair])
    merit = np.concatenate(merits)
    # Half a merit is one example on each side.
    labels, weights = np.repeat([True, False], len(merit)), np.concatenate([merit, 1 - merit])
    used = weights > 0
    check = fit_elm(
        np.vstack(2 * rows)[used],
        labels[used],
        weights=weights[used],
        seed=seed,
        n_nodes=design.nodes,
        activation="rbf",
        gain=design.gain,
        C=10.0,
    )
    provenance = {"photos": len(photos), "scenes": scenes, "candidates": len(merit)}
    return StoredModel(design.kind, {"check": check}, provenance=provenance)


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
    """Half for outlining one word, and half for holding whole words: two run together are text.

    So is a piece of a long run, such as an address, which would otherwise be dropped.
    """
    polygons = [word.polygon for word in words if not word.ignore]
    shapes, heights = geometry.shapes(polygons), np.array([*map(geometry.text_height, polygons)])
    rows, columns, common = geometry.overlaps(candidates, shapes)
    areas, own, count = shapely.area(shapes)[columns], shapely.area(candidates), len(candidates)
    is_word = np.bincount(rows, common > _WORD_IOU * (own[rows] + areas - common), count) > 0
    counts = (common > areas / 2) | (areas > _LONG_RUN * heights[columns] ** 2)
    is_text = np.bincount(rows, common * counts, count) > _TEXT_SHARE * own
    return is_word / 2 + is_text / 2
