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
from textloc.training.classical.targets import Truth, box_targets

# Huang's basic ELM, at the thesis's size.
PAPER_ELM = {"n_nodes": 180, "activation": "sigmoid", "C": None}


def fit_default(job: Job) -> StoredModel:
    """The cascade, with an ELM of radial nodes at every step."""
    samples = []
    for photo in job.each_photo("finding regions"):
        working = working_image(image := photo.load())
        samples.append(Sample.of(photo, image, working, find_candidates(working, Pyramid(working))))
    cascade = CascadeTrainer(job, samples, partial(fit_elm, activation="rbf")).fit()
    return finish(job, "mser-elm", cascade, MserElm)


def merged_box_examples(photo: LabelledPhoto) -> tuple[Floats, Floats]:
    """The HOG and target of each merged box in a photo, and of each labelled word."""
    grey = grey_image(image := photo.load())
    truth = Truth.of(photo.words, grey, scale_between(image, grey))
    boxes = np.vstack([propose_boxes(grey).merged, truth.boxes[truth.usable]])
    return box_features(grey, boxes), box_targets(boxes, truth)


def fit_paper(job: Job) -> StoredModel:
    """The ELM that judges merged boxes."""
    parts = map(merged_box_examples, job.each_photo("finding boxes"))
    examples = Examples.gather(parts, job.random, (60, 60)).require_both("boxes")
    job.report(f"fitting the ELM to {len(examples.labels)} boxes")
    elm = fit_elm(*examples, seed=job.seed(), **PAPER_ELM)
    model = StoredModel("mser-elm", {"boxes": elm})
    return replace(model, provenance=job.validate(PaperMserElm(model).find_words))
