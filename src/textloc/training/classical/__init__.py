"""Fitting mser-elm and surf-svm to labelled photos."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from textloc.errors import ModelError, OptionError
from textloc.files import StrPath, refuse_to_overwrite
from textloc.labels import LabelledPhoto
from textloc.learning import StoredModel, write_model
from textloc.methods.classical.method import FEATURES_VERSION
from textloc.options import Preset
from textloc.training.classical.examples import Job

# Every photo's candidates are held in memory, at about 1 MB a photo.
MOST_PHOTOS, MOST_VALIDATION_PHOTOS = 1500, 200


def train(
    method: str,
    training: Sequence[LabelledPhoto],
    validation: Sequence[LabelledPhoto],
    output: StrPath,
    *,
    preset: str = "default",
    seed: int = 0,
    report: Callable[[str], None] = print,
    **search: Any,
) -> StoredModel:
    """Fit a model and write it to `output`. Twenty photos are enough to start with.

    Args:
        method: "mser-elm" or "surf-svm".
        training: photos with their words outlined; photos without text help too.
        validation: other photos, which set the threshold and give the score that is reported.
        report: takes a line of progress at a time.
        search: for surf-svm, changes to its `BlobSearch`, such as `variant="grey"`.
    """
    if method not in ("mser-elm", "surf-svm") or preset not in get_args(Preset):
        raise OptionError(f"expected a paper's method and preset, not {method!r} and {preset!r}")
    if search and method != "surf-svm":
        raise OptionError(f"{', '.join(search)}: only surf-svm has such a setting")
    refuse_to_overwrite([output], [photo.image for photo in (*training, *validation)])
    if all(word.ignore for photo in training for word in photo.words):
        raise ModelError("the training photos have no labelled words")
    random = np.random.default_rng(seed)
    if len(training) > MOST_PHOTOS:
        report(f"using {MOST_PHOTOS} of the {len(training)} photos, evenly from each folder")
    training = _fair_sample(training, MOST_PHOTOS, random)
    validation = _fair_sample(validation, MOST_VALIDATION_PHOTOS, random)

    job = Job(training, validation, random, report)
    if method == "mser-elm":
        from textloc.training.classical import mser_elm

        model = mser_elm.fit_paper(job) if preset == "paper" else mser_elm.fit_default(job)
    else:
        from textloc.training.classical import surf_svm

        model = (surf_svm.fit_paper if preset == "paper" else surf_svm.fit_default)(job, **search)

    sets = Counter(_set_name(photo) for photo in training)
    model = replace(
        model,
        settings={"preset": preset, "features": FEATURES_VERSION, **model.settings},
        provenance={
            "training_photos": dict(sets),
            "validation_photos": len(validation),
            "seed": seed,
            **model.provenance,
        },
    )
    write_model(output, model)
    return model


def _fair_sample(
    photos: Sequence[LabelledPhoto], most: int, random: np.random.Generator
) -> list[LabelledPhoto]:
    """At `most` so many photos. Folders give one each in turn, so a small set is kept whole."""
    taken: Counter[Path] = Counter()
    turns = np.zeros(len(photos))
    for index in random.permutation(len(photos)).tolist():
        folder = photos[index].image.parent
        turns[index], taken[folder] = taken[folder], taken[folder] + 1
    return [photos[index] for index in np.sort(np.argsort(turns, kind="stable")[:most]).tolist()]


def _set_name(photo: LabelledPhoto) -> str:
    folder = photo.image.absolute().parent
    return (folder.parent if folder.name == "images" else folder).name
