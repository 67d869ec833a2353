"""Teaching the default detector, in seconds, which text to keep."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Word
from textloc.errors import LabelError, ModelError, OptionError
from textloc.evaluation import Score, score
from textloc.files import StrPath, refuse_to_overwrite
from textloc.images import Pixels
from textloc.labels import LabelledPhoto, label_files, read_labels
from textloc.learning.fitting import fit_elm
from textloc.methods import net
from textloc.methods.net.appearance import GROUPS, Floats, describe
from textloc.methods.net.method import NetMethod
from textloc.methods.net.runtime import SHIPPED_NETWORK
from textloc.methods.net.taught import WEAKEST_CANDIDATE, Judge, save_taught
from textloc.options import Options
from textloc.training.examples import counted, stretched

_FOLDS = 5
_LEAST_WORDS = 10
# Each photo is also seen stretched by these factors, across and down, for more examples.
_STRETCHES = ((0.7, 0.8), (1.25, 1.0), (0.6, 0.55))
# Features that say nothing about a task only blur the others, so cross-validation chooses.
_FEATURE_CHOICES = (
    ("evidence",),
    ("evidence", "network", "strokes"),
    ("evidence", "colour", "place"),
    GROUPS,
)
_THRESHOLDS = (0.25, 0.35, 0.15, 0.5)


class Lesson(NamedTuple):
    """IoU scores on the labelled photos: untaught, and taught on the other photos of five folds."""

    before: Score
    after: Score


@dataclass(frozen=True)
class _View:
    """The candidates in one picture. `certain` ones are plainly `wanted`, or plainly not."""

    polygons: list[geometry.Points]
    features: dict[str, Floats]
    wanted: NDArray[np.bool_]
    certain: NDArray[np.bool_]


def teach(
    labels: StrPath | Sequence[LabelledPhoto],
    output: StrPath,
    *,
    images: StrPath | None = None,
    model: StrPath | None = None,
    threads: int | None = None,
    seed: int = 0,
) -> Lesson:
    """Fit a model that keeps text like the labelled words, and drops the rest.

    Args:
        labels: a label file or folder in any format, or photos from `read_labels`.
        output: an `.npz` file, for `Detector(model=...)`.
        images: the photos' folder, if the labels do not lead to it.
        model: a network from `textloc train`, in place of the shipped one.

    Raises:
        ModelError: teaching made the scores worse. Nothing is written.
    """
    if Path(output).suffix.lower() != ".npz":
        raise OptionError(f"{output}: a taught model's file name must end in .npz")
    network_file = Path(model or SHIPPED_NETWORK)
    if isinstance(labels, str | os.PathLike):
        refuse_to_overwrite([output], label_files(labels))
        name, photos = str(labels), read_labels(labels, images=images)
    else:
        name, photos = "the labels", list(labels)
    refuse_to_overwrite([output], [network_file, *(photo.image for photo in photos)])
    truth = [photo.words for photo in photos]
    counts = [sum(not word.ignore for word in words) for words in truth]
    if sum(counts) < _LEAST_WORDS or np.count_nonzero(counts) < _FOLDS:
        raise LabelError(
            f"{name}: {sum(counts)} words in {np.count_nonzero(counts)} photos; teaching needs at "
            f"least {_LEAST_WORDS} in {_FOLDS}, and does best with 20 to 50 photos"
        )

    default = net.load(Options(model=network_file, threads=threads or cv2.getNumberOfCPUs()))
    method = NetMethod(default.network)
    untaught, views = [], []
    for photo in photos:
        pixels = photo.load()
        untaught.append(default.find_words(pixels))
        copies = (stretched(pixels, photo.words, factors) for factors in _STRETCHES)
        views.append([_view(method, *pair) for pair in [(pixels, photo.words), *copies]])
    # Dealing the photos out by their word counts gives every fold its share of words.
    folds = np.argsort(np.argsort(counts, kind="stable")) % _FOLDS
    trials = (t for groups in _FEATURE_CHOICES for t in _trials(views, truth, folds, groups, seed))
    after, groups, threshold = max(trials, key=lambda trial: trial[0].f)
    before = score(truth, untaught, "iou")
    if after.f < before.f:
        raise ModelError(
            f"{name}: teaching would lower F from {before.f:.1%} to {after.f:.1%}, so no model was "
            "written; use the default detector, label more photos, or try 'textloc train'"
        )

    network = network_file.read_bytes()
    provenance = {
        "network": {"sha256": hashlib.sha256(network).hexdigest(), **method.network.provenance},
        "photos": len(photos),
        "f_before": before.f,
        "f_after": after.f,
    }
    judge = replace(_fit(views, groups, seed), min_score=threshold)
    save_taught(output, network, method.check, judge, provenance)
    return Lesson(before, after)


def _view(method: NetMethod, pixels: Pixels, words: Sequence[Word]) -> _View | None:
    if not (candidates := method.candidates(pixels, WEAKEST_CANDIDATE)):
        return None
    polygons = [candidate.polygon.clip(0, pixels.shape[1::-1]) for candidate in candidates]
    labelled = [word.polygon for word in words if not word.ignore]
    fit = geometry.iou_matrix(polygons, labelled).max(axis=1, initial=0)
    # A poor outline of a wanted word has the look of one, and would teach against it.
    certain = ((fit > 0.5) | (fit < 0.2)) & counted(geometry.shapes(polygons), words)
    return _View(polygons, describe(pixels, candidates), fit > 0.5, certain)


def _fit(views: Sequence[Sequence[_View | None]], groups: Sequence[str], seed: int) -> Judge:
    seen = [view for photo in views for view in photo if view]
    wanted = np.concatenate([[], *(view.wanted[view.certain] for view in seen)])
    if wanted.all() or not wanted.any():
        lacking = "nothing besides" if wanted.any() else "none of"
        raise ModelError(f"the detector proposes {lacking} the labelled words: nothing to teach")
    rows = np.vstack([np.hstack([v.features[name] for name in groups])[v.certain] for v in seen])
    elm = fit_elm(rows, wanted, seed=seed, n_nodes=600, activation="rbf", gain=0.4, C=0.4)
    return Judge(elm, groups, 0.5)


def _trials(
    views: Sequence[Sequence[_View | None]],
    truth: Sequence[Sequence[Word]],
    folds: NDArray[np.intp],
    groups: Sequence[str],
    seed: int,
) -> Iterator[tuple[Score, Sequence[str], float]]:
    """The cross-validated score of these features at each threshold."""
    found: list[list[Word]] = [[] for _ in truth]
    for fold in range(_FOLDS):
        judge = _fit(list(compress(views, folds != fold)), groups, seed)
        for index in np.flatnonzero(folds == fold).tolist():
            if plain := views[index][0]:
                found[index] = [
                    *map(Word, plain.polygons, judge(plain.features).tolist(), strict=True)
                ]
    for threshold in _THRESHOLDS:
        kept = [[word for word in words if word.score >= threshold] for words in found]
        yield score(truth, kept, "iou"), groups, threshold
