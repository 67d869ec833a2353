"""Fitting the default presets' cascade. Each classifier learns from what those before it let by."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from textloc.detections import Word
from textloc.evaluation import score
from textloc.images import Pixels
from textloc.labels import LabelledPhoto
from textloc.learning import Classifier, StoredModel
from textloc.methods.classical.cascade import Cascade, likely_letters
from textloc.methods.classical.characters import Characters
from textloc.methods.classical.lines import WINDOWS, Lines, choose_lines, window_features
from textloc.methods.classical.links import Indices, nearby_pairs, pair_features
from textloc.methods.classical.method import CascadeMethod, as_words, working_image
from textloc.methods.classical.sampling import Floats, Pyramid, scale_between
from textloc.methods.classical.words import Words, find_gaps, find_marks
from textloc.training.classical import targets
from textloc.training.classical.examples import Examples, Job
from textloc.training.classical.targets import Truth


class Size(NamedTuple):
    """A classifier's nodes and regularisation, and its negatives and positives from each photo."""

    nodes: int
    C: float
    per_photo: tuple[int, int]
    gain: float = 0.5


SIZES = {
    "characters": Size(1400, 100, (100, 70)),
    "links": Size(500, 100, (100, 70)),
    "windows": Size(1400, 100, (90, 100)),
    "lines": Size(1100, 30, (100, 50)),
    "gaps": Size(200, 30, (100, 100)),
    "marks": Size(500, 100, (100, 100), gain=1),
}
_PADDINGS = (0, 0.025, 0.05, 0.075, 0.1, 0.15)
_MOST_ROWS = 200_000
_THRESHOLDS = (0.5, 0.4, 0.6, 0.3, 0.7)
_ENOUGH_VALIDATION_WORDS = 200


@dataclass
class Sample:
    """A training photo, and what the cascade has made of it so far."""

    photo: LabelledPhoto
    truth: Truth
    candidates: Characters
    letters: Characters = field(init=False)
    owners: Indices = field(init=False)
    lines: Lines = field(init=False)
    windows: Floats = field(init=False)
    is_text: Floats = field(init=False)
    is_whole: Floats = field(init=False)

    @classmethod
    def of(
        cls, photo: LabelledPhoto, image: Pixels, working: Pixels, candidates: Characters
    ) -> Sample:
        compact = replace(candidates, features=candidates.features.astype(np.float16))
        return cls(photo, Truth.of(photo.words, working, scale_between(image, working)), compact)


class CascadeTrainer:
    """Fits the six classifiers in turn, with `learner`: `fit_elm` or `fit_svm`."""

    def __init__(self, job: Job, samples: Sequence[Sample], learner: Callable[..., Classifier]):
        self.job, self.samples, self.learner = job, samples, learner
        self.classifiers: dict[str, Classifier] = {}
        self.cascade = Cascade(self.classifiers)

    def fit(self) -> Cascade:
        self.fit_characters()
        self.fit_links()
        self.fit_lines()
        self.fit_words()
        return self.cascade

    def fit_characters(self) -> None:
        """Letters against all other regions; then keep each photo's likely letters."""
        judged = [targets.character_owners(s.candidates, s.truth) for s in self.samples]
        wanted = map(targets.letter_targets, judged)
        parts = zip((s.candidates.features for s in self.samples), wanted, strict=True)
        self._fit("characters", self._gather("characters", parts).require_both("regions"))
        for sample, owners in zip(self.samples, judged, strict=True):
            sample.candidates = self.cascade.score_characters(sample.candidates)
            likely = likely_letters(sample.candidates)
            sample.letters, sample.owners = sample.candidates[likely], owners[likely]

    def fit_links(self) -> None:
        """Neighbours in a line against all other nearby pairs of likely letters."""
        parts = (
            (pair_features(s.letters, pairs), targets.link_targets(pairs, s.owners, s.truth))
            for s in self.samples
            for pairs in [nearby_pairs(s.letters)]
        )
        self._fit("links", self._gather("links", parts))

    def fit_lines(self) -> None:
        """The windows and lines. Their negatives are hard: all that was wrongly linked."""
        for s in self.samples:
            s.lines = self.cascade.chain(s.letters)
            pyramid = Pyramid(working_image(s.photo.load()))
            s.windows = window_features(s.lines, pyramid).astype(np.float16)
            s.is_text, s.is_whole = targets.line_targets(s.lines, s.owners, s.truth)
        windows = (
            (s.windows[:, :WINDOWS].reshape(-1, s.windows.shape[2]), s.is_text.repeat(WINDOWS))
            for s in self.samples
        )
        self._fit("windows", self._gather("windows", windows))
        lines = (
            (self.cascade.describe_lines(s.lines, s.windows), s.is_whole) for s in self.samples
        )
        self._fit("lines", self._gather("lines", lines).require_text("lines"))

    def fit_words(self) -> None:
        """The gaps, marks and padding, from the lines that match the labels."""
        true_lines = [np.nan_to_num(s.is_whole) for s in self.samples]
        gaps = (
            (features, targets.gap_targets(s.owners[s.lines.members[line]], places))
            for s, scores in zip(self.samples, true_lines, strict=True)
            for line in choose_lines(s.lines, scores, threshold=0.5)
            for places, features in [find_gaps(s.letters, s.lines, line)]
        )
        self._fit("gaps", self._gather("gaps", gaps))
        split = [
            (s, self.cascade.split(s.letters, s.lines, scores))
            for s, scores in zip(self.samples, true_lines, strict=True)
        ]
        marks = (
            (features, targets.mark_targets(words, owners, s.candidates[found], s.truth))
            for s, words in split
            for owners, found, features in [find_marks(words, s.candidates)]
        )
        self._fit("marks", self._gather("marks", marks))
        some = split[:: len(split) // 300 + 1]
        grown = [(self.cascade.attach_marks(words, s.candidates), s) for s, words in some]
        self.cascade = replace(self.cascade, padding=_padding(grown))

    def _gather(self, name: str, parts: Iterable[tuple[Floats, Floats]]) -> Examples:
        # A small set can afford more from each photo.
        more = max(1, 600 // len(self.samples))
        negatives, positives = SIZES[name].per_photo
        examples = Examples.gather(parts, self.job.random, (negatives * more, positives * more))
        return examples.thinned(_MOST_ROWS, self.job.random)

    def _fit(self, name: str, examples: Examples) -> None:
        features, labels = examples
        self.job.report(f"fitting the {name} classifier to {len(labels)} examples")
        if (
            labels.all() or not labels.any()
        ):  # As when no line has two words, or all lines are text.
            blank = np.zeros(features.shape[1], np.float32)
            odds = 4.0 if labels.any() else -4.0
            self.classifiers[name] = Classifier(blank, blank + 1, None, blank, odds)
            return
        size = SIZES[name]
        nodes = examples.affordable_nodes(size.nodes)
        self.classifiers[name] = self.learner(
            features, labels, seed=self.job.seed(), n_nodes=nodes, C=size.C, gain=size.gain
        )


def finish(
    job: Job,
    kind: str,
    cascade: Cascade,
    preset: Callable[[StoredModel], CascadeMethod],
    **settings: Any,
) -> StoredModel:
    """The cascade as a model, with the threshold that does best on the validation photos."""
    settings |= {"padding": cascade.padding, "threshold": cascade.threshold}
    method = preset(StoredModel(kind, cascade.classifiers, settings=settings))
    truth = [photo.words for photo in job.validation]
    enough = sum(map(len, truth)) >= _ENOUGH_VALIDATION_WORDS
    found: dict[float, list[list[Word]]] = {t: [] for t in _THRESHOLDS[: None if enough else 1]}
    for photo in job.validation:
        working = working_image(image := photo.load())
        trace = method.trace(working)
        for threshold, results in found.items():
            trial = replace(cascade, threshold=threshold)
            words = trial.split(trace.letters, trace.lines, trace.line_scores)
            outlines = trial.outlines(trial.attach_marks(words, trace.candidates))
            results.append(as_words(*outlines, working, image))
    best = max(found, key=lambda threshold: score(truth, found[threshold], "deteval").f)
    provenance = job.report_score(found[best])
    return StoredModel(kind, cascade.classifiers, {}, settings | {"threshold": best}, provenance)


def _padding(photos: Sequence[tuple[Words, Sample]]) -> float:
    """The padding that fits the labels best. Covering the text counts more than a tight box."""
    labels = [
        [replace(w, polygon=p) for w, p in zip(s.photo.words, s.truth.polygons, strict=True)]
        for _, s in photos
    ]

    def merit(padding: float) -> float:
        found = [list(map(Word, words.padded(padding).polygons)) for words, _ in photos]
        return 3 * score(labels, found, "deteval").f + score(labels, found, "iou").f

    return max(_PADDINGS, key=merit)
