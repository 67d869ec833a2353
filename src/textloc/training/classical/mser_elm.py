"""Fitting mser-elm's two presets."""

from dataclasses import replace
from functools import partial

import numpy as np

from textloc.labels import LabelledPhoto
from textloc.learning import StoredModel
from textloc.learning.fitting import fit_elm
from textloc.methods.classical.method import working_image
from textloc.methods.classical.sampling import Floats, Pyramid, scale_between
from textloc.methods.mser_elm.default import MserElm, find_candidates
from textloc.methods.mser_elm.paper import PaperMserElm, box_features, grey_image, propose_boxes
from textloc.training.classical.cascade import CascadeTrainer, Sample, finish
from textloc.training.classical.examples import Examples, Job
from textloc.training.classical.targets import Truth, box_targets, word_patches


def fit_default(job: Job) -> StoredModel:
    """The cascade, with an ELM of radial nodes at every step."""
    samples = []
    for photo in job.each_photo("finding regions"):
        working = working_image(image := photo.load())
        samples.append(Sample.of(photo, image, working, find_candidates(working, Pyramid(working))))
    cascade = CascadeTrainer(job, samples, partial(fit_elm, activation="rbf")).fit()
    return finish(job, "mser-elm", cascade, MserElm)


def merged_box_examples(photo: LabelledPhoto, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The HOG and target of a photo's merged boxes, its words, and patches without text."""
    grey = grey_image(image := photo.load())
    truth = Truth.of(photo.words, grey, scale_between(image, grey))
    boxes = np.vstack([propose_boxes(grey).merged, *word_patches(truth, grey.shape, random)])
    return box_features(grey, boxes), box_targets(boxes, truth)


def fit_paper(job: Job) -> StoredModel:
    """Huang's basic ELM, at the thesis's size, to judge merged boxes."""
    parts = (merged_box_examples(photo, job.random) for photo in job.each_photo("finding boxes"))
    examples = Examples.gather(parts, job.random, (60, 60)).require_both("boxes")
    job.report(f"fitting the ELM to {len(examples.labels)} boxes")
    elm = fit_elm(
        *examples,
        weights=examples.balancing_weights,
        seed=job.seed(),
        n_nodes=180,
        activation="sigmoid",
        C=None,
    )
    elm = replace(elm, offset=0.0)  # The sign of the output decides, as in the thesis.
    model = StoredModel("mser-elm", {"boxes": elm})
    return replace(model, provenance=job.validate(PaperMserElm(model).find_words))
