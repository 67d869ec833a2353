"""Fitting surf-svm's two presets."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from textloc.labels import LabelledPhoto
from textloc.learning import Classifier, StoredModel
from textloc.learning.fitting import fit_svm
from textloc.methods.classical.binarisation import global_binarisation
from textloc.methods.classical.method import working_image
from textloc.methods.classical.regions import Grey
from textloc.methods.classical.sampling import Floats, Pyramid, scale_between
from textloc.methods.surf_svm.default import SEARCH, SurfSvm, blob_votes, find_components
from textloc.methods.surf_svm.paper import PaperSurfSvm
from textloc.methods.surf_svm.search import BlobSearch
from textloc.training.classical.cascade import CascadeTrainer, Sample, finish
from textloc.training.classical.examples import Examples, Job
from textloc.training.classical.targets import Truth, point_targets


def fit_default(job: Job, **changes: Any) -> StoredModel:
    """The blobs' SVM, then the cascade with an SVM at every step."""
    search = replace(SEARCH, **changes)
    samples, parts, found = [], [], []
    for photo in job.each_photo("finding blobs and components"):
        working = working_image(image := photo.load())
        sample = Sample.of(photo, image, working, find_components(working, Pyramid(working)))
        blobs = search(working)
        scale, points = scale_between(blobs.grey, working), blobs.points
        wanted = point_targets(points.centres * scale, points.radii * scale[1], sample.truth)
        samples.append(sample)
        parts.append((blobs.features, wanted))
        found.append((points, blobs.features, scale))
    svm = _fit_blobs(job, Examples.gather(parts, job.random, (60, 60)), most_nodes=600)
    for sample, (points, features, scale) in zip(samples, found, strict=True):
        votes = blob_votes(sample.candidates, points, svm.probability(features), scale)
        sample.candidates = sample.candidates.with_features(votes)
    cascade = CascadeTrainer(job, samples, fit_svm).fit()
    cascade = replace(cascade, classifiers={"blobs": svm, **cascade.classifiers})
    return finish(job, "surf-svm", cascade, SurfSvm, search=asdict(search))


def fit_paper(job: Job, **changes: Any) -> StoredModel:
    """The SVM on the seven features."""
    search = BlobSearch(**changes)
    photos = job.each_photo("finding blobs")
    parts = (part for photo in photos for part in _blob_examples(photo, search))
    svm = _fit_blobs(job, Examples.gather(parts, job.random, (60, 30)), most_nodes=300)
    model = StoredModel("surf-svm", {"blobs": svm}, settings={"search": asdict(search)})
    return replace(model, provenance=job.validate(PaperSurfSvm(model).find_words))


def reference_image(grey: Grey, boxes: Floats) -> Grey:
    """An image that holds only text: the words in `boxes`, in their places, dark on white."""
    page = np.full_like(grey, 255)
    for x0, y0, x1, y1 in (boxes + np.array([-1, -1, 2, 2])).astype(int).clip(0):
        if (crop := grey[y0:y1, x0:x1]).size:
            rim = np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]])
            crop = crop if np.median(rim) >= crop.mean() else 255 - crop
            page[y0:y1, x0:x1] = (crop + (255 - np.quantile(crop, 0.8))).clip(0, 255)
    return page


def _blob_examples(photo: LabelledPhoto, search: BlobSearch) -> Iterator[tuple[Floats, Floats]]:
    """The blobs of the photo, then those of its reference image, which are all text."""
    blobs = search(image := photo.load())
    truth = Truth.of(photo.words, blobs.grey, scale_between(image, blobs.grey))
    yield blobs.features, point_targets(blobs.points.centres, blobs.points.radii, truth)
    if truth.usable.any():
        page = reference_image(blobs.grey, truth.boxes[truth.usable])
        ground = global_binarisation(page)
        found = replace(search, threshold=1000, levels=3).find(page, ~ground, ground)
        yield found.features, np.ones(len(found.points))


def _fit_blobs(job: Job, examples: Examples, most_nodes: int) -> Classifier:
    examples = examples.require_both("SURF blobs").thinned(120_000, job.random)
    job.report(f"fitting the SVM to {len(examples.labels)} blobs")
    nodes, weights = examples.affordable_nodes(most_nodes), examples.balancing_weights
    return fit_svm(*examples, weights=weights, seed=job.seed(), n_nodes=nodes, C=30, gain=0.7)
