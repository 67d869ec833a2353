"""From candidate characters to words, through six small classifiers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from textloc.learning import Classifier
from textloc.methods.classical.characters import Characters
from textloc.methods.classical.lines import (
    Lines,
    chain_characters,
    choose_lines,
    line_features,
    unopposed,
    window_features,
)
from textloc.methods.classical.links import Indices, best_of_duplicates, nearby_pairs, pair_features
from textloc.methods.classical.sampling import Floats, Pyramid
from textloc.methods.classical.words import Words, find_gaps, find_marks

CLASSIFIERS = ("characters", "links", "windows", "lines", "gaps", "marks")
# Hysteresis: a character this unlikely still counts if it links into a line that is accepted.
WEAK = 0.08
# Cutting a word in two is worse than joining two.
_SURE_GAP = 0.6
_MOST_LETTERS = 12_000


class Trace(NamedTuple):
    """What each step made of one photo."""

    candidates: Characters
    letters: Characters
    lines: Lines
    line_scores: Floats
    polygons: Floats
    scores: Floats


@dataclass(frozen=True)
class Cascade:
    """The fitted steps. Each needs only the classifiers before it, so training can use them too.

    Attributes:
        classifiers: one for each of `CLASSIFIERS`.
        padding: the room left around a word, as `Words.padded` takes it.
        threshold: the least score of an accepted line.
    """

    classifiers: Mapping[str, Classifier]
    padding: float = 0.0
    threshold: float = 0.5

    def run(self, candidates: Characters, pyramid: Pyramid) -> Trace:
        """Every step, in order."""
        candidates = self.score_characters(candidates)
        letters = candidates[likely_letters(candidates)]
        lines = self.chain(letters)
        features = self.describe_lines(lines, window_features(lines, pyramid))
        scores = self.classifiers["lines"].probability(features)
        words = self.attach_marks(self.split(letters, lines, scores), candidates)
        return Trace(candidates, letters, lines, scores, *self.outlines(words))

    def score_characters(self, candidates: Characters) -> Characters:
        """The candidates, each with its probability of being text."""
        scores = self.classifiers["characters"].probability(candidates.features)
        return replace(candidates, scores=scores)

    def chain(self, letters: Characters) -> Lines:
        """The candidate lines that the letters' links make."""
        pairs = nearby_pairs(letters)
        strengths = self.classifiers["links"].probability(pair_features(letters, pairs))
        return chain_characters(letters, pairs, strengths)

    def describe_lines(self, lines: Lines, windows: Floats) -> Floats:
        """What the line classifier sees, given the lines' `window_features`."""
        odds = self.classifiers["windows"].decision(windows.reshape(-1, windows.shape[2]))
        return line_features(lines, odds.reshape(windows.shape[:2]))

    def split(self, letters: Characters, lines: Lines, scores: Floats) -> Words:
        """The words of the best lines."""
        members: list[Indices] = []
        owners: list[int] = []
        for line in choose_lines(lines, scores, threshold=self.threshold):
            places, features = find_gaps(letters, lines, line)
            breaks = places[self.classifiers["gaps"].probability(features) > _SURE_GAP]
            members += np.split(lines.members[line], breaks)
            owners += [line] * (len(breaks) + 1)
        return Words.of(letters, members, lines.slopes[owners], scores[owners])

    def attach_marks(self, words: Words, candidates: Characters) -> Words:
        """The words, grown over the nearby candidates that belong to them."""
        owners, marks, features = find_marks(words, candidates)
        belongs = self.classifiers["marks"].probability(features) > 0.5
        return words.grown_over(candidates.boxes[marks[belongs]], owners[belongs])

    def outlines(self, words: Words) -> tuple[Floats, Floats]:
        """The padded corners and scores of the words that no larger one has grown over."""
        areas = (words.boxes[:, 2:] - words.boxes[:, :2]).prod(axis=1)
        kept = unopposed(words.polygons, areas, overlap=0.7)
        return words.padded(self.padding).polygons[kept], words.scores[kept]


def likely_letters(scored: Characters) -> Indices:
    """The candidates that may be text, less duplicates."""
    count = min(np.count_nonzero(scored.scores > WEAK), _MOST_LETTERS)
    likely = np.argsort(-scored.scores, kind="stable")[:count]
    return likely[best_of_duplicates(scored[likely])]
