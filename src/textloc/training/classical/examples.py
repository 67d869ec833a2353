"""A training job, and the tables of examples that its classifiers are fitted to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textloc.detections import Word
from textloc.errors import ModelError
from textloc.evaluation import score
from textloc.images import Pixels
from textloc.labels import LabelledPhoto
from textloc.methods.classical.sampling import Floats


@dataclass(frozen=True)
class Job:
    """What every step of training needs."""

    training: Sequence[LabelledPhoto]
    validation: Sequence[LabelledPhoto]
    random: np.random.Generator
    report: Callable[[str], None]

    def seed(self) -> int:
        return int(self.random.integers(2**31))

    def each_photo(self, doing: str) -> Iterator[LabelledPhoto]:
        """The training photos, with a line of progress every so often."""
        for index, photo in enumerate(self.training):
            if index % 250 == 0:
                self.report(f"{doing}: photo {index + 1} of {len(self.training)}")
            yield photo

    def validate(self, find_words: Callable[[Pixels], list[Word]]) -> dict[str, float]:
        """Report a fitted method's score on the validation photos, and return it as provenance."""
        return self.report_score([find_words(photo.load()) for photo in self.validation])

    def report_score(self, found: Sequence[Sequence[Word]]) -> dict[str, float]:
        """As `validate`, given the words found in each validation photo."""
        if not self.validation:
            return {}
        result = score([photo.words for photo in self.validation], found, "deteval")
        self.report(
            f"validation, DetEval on {len(found)} photos: precision {result.precision:.1%}, "
            f"recall {result.recall:.1%}, F {result.f:.1%}"
        )
        return {"validation_deteval_f": round(result.f, 4)}


class Examples(NamedTuple):
    """Rows of features with their labels."""

    features: Floats
    labels: NDArray[np.bool_]

    @classmethod
    def gather(
        cls,
        parts: Iterable[tuple[Floats, Floats]],
        random: np.random.Generator,
        most: tuple[int, int] = (10**9, 10**9),
    ) -> Examples:
        """From each photo's features and targets, at `most` so many negatives and positives.

        A target of NaN is passed over. The limits keep crowded photos from drowning the others.
        """
        features, labels = [], []
        for rows, targets in parts:
            for label, limit in enumerate(most):
                chosen = random.permutation(np.flatnonzero(targets == label))[:limit]
                features.append(rows[chosen].astype(np.float32))
                labels.append(np.full(len(chosen), bool(label)))
        return cls(np.concatenate(features), np.concatenate(labels))

    def thinned(self, most: int, random: np.random.Generator) -> Examples:
        """At `most` so many of the rows."""
        rows = np.sort(random.permutation(len(self.labels))[:most])
        return Examples(self.features[rows], self.labels[rows])

    def require_text(self, what: str) -> Examples:
        """These examples, or an error if none of them is text."""
        if not self.labels.any():
            raise ModelError(
                f"found no {what} inside the labelled words; check that the labels fit the photos"
            )
        return self

    def require_both(self, what: str) -> Examples:
        """These examples, or an error if they are all of one class."""
        if self.require_text(what).labels.all():
            raise ModelError(
                f"found no {what} outside the labelled words; add photos that show more than text"
            )
        return self

    def affordable_nodes(self, most: int) -> int:
        """More nodes would learn a small set by heart, and mislead the classifiers that follow."""
        return int(np.clip(len(self.labels) // 25, 10, most))

    @property
    def balancing_weights(self) -> Floats:
        """Weights that make the two classes count equally."""
        share = self.labels.mean()
        return np.where(self.labels, 0.5 / share, 0.5 / (1 - share))
