"""A detector's results on a labelled set, and where its errors lie."""

import itertools
import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from textloc.detections import Region, Word
from textloc.errors import OptionError
from textloc.evaluation.protocols import Credits, Overlaps, Score
from textloc.labels.photo import LabelledPhoto
from textloc.options import Level, Protocol, check_choice

HEIGHT_STEPS = (0, 12, 16, 24, 32, 48, 96, math.inf)
_CURVE_POINTS = 100


class Evaluation:
    """One detector's results, scored against the labels of the same photos in the same order.

    Args:
        level: `"lines"` compares lines. Where labels or results have none, their regions are
            taken to be lines.
        name: what to call the detector in a table or report.
        candidates: its results with no threshold, to carry `curve` below the threshold in use.
    """

    def __init__(
        self,
        truth: Sequence[LabelledPhoto],
        found: Sequence[LabelledPhoto],
        protocol: Protocol = "iou",
        level: Level = "words",
        name: str = "results",
        candidates: Sequence[LabelledPhoto] | None = None,
    ) -> None:
        check_choice("level", level, Level)
        self.photos, self.protocol, self.level, self.name = truth, protocol, level, name
        self.overlaps = self._measure(found)
        self._candidates = candidates
        self.credits: list[Credits] = [photo.credits() for photo in self.overlaps]
        self.score = sum((photo.score for photo in self.credits), Score())

    @cached_property
    def curve(self) -> dict[float, Score]:
        """The score if detections below each threshold were dropped, from the lowest threshold."""
        overlaps = self._measure(self._candidates) if self._candidates else self.overlaps
        scores = [region.score for photo in overlaps for region in photo.found]
        steps = np.linspace(0, 1, _CURVE_POINTS)
        # Rounded down, so that a threshold does what is claimed when typed in as it is shown.
        chosen = np.floor(np.quantile(scores or [0], steps, method="lower") * 1000) / 1000
        curve = dict.fromkeys(np.unique(chosen).tolist(), Score())
        for photo in overlaps:
            own = sorted(region.score for region in photo.found)
            for _, alike in itertools.groupby(curve, key=partial(bisect_left, own)):
                thresholds = list(alike)
                score = photo.credits(thresholds[0]).score
                for threshold in thresholds:
                    curve[threshold] += score
        return curve

    @property
    def best_threshold(self) -> float:
        """The threshold on `curve` with the highest F."""
        return max(self.curve, key=lambda threshold: self.curve[threshold].f)

    @cached_property
    def by_height(self) -> dict[tuple[float, float], Score]:
        """Scores for each range of text height: recall by the labels', precision by detections'."""
        ranges = list(itertools.pairwise(HEIGHT_STEPS))

        def height_range(region: Region) -> tuple[float, float]:
            return ranges[bisect_right(HEIGHT_STEPS, region.height) - 1]

        return self._grouped(height_range, height_range)

    @cached_property
    def by_script(self) -> dict[str, Score]:
        """Scores for each labelled script. Only their recall counts: detections have no script."""
        groups = self._grouped(lambda word: word.script or "", lambda _: "")
        return {script: score for script, score in groups.items() if script}

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: `precision`, `recall` and `f` from 0 to 1, and what they were taken on."""
        score = self.score
        return {
            **{"precision": score.precision, "recall": score.recall, "f": score.f},
            **{"name": self.name, "protocol": self.protocol, "level": self.level},
            **{"photos": len(self.photos), "labelled": score.labelled, "detected": score.detected},
        }

    def _measure(self, found: Sequence[LabelledPhoto]) -> list[Overlaps]:
        if len(found) != len(self.photos):
            raise OptionError(f"labels for {len(self.photos)} photos, but results for {len(found)}")
        return [
            Overlaps(_regions(labels, self.level), _claims(results, self.level), self.protocol)
            for labels, results in zip(self.photos, found, strict=True)
        ]

    def _grouped[Key](
        self, of_label: Callable[[Word], Key], of_detection: Callable[[Region], Key]
    ) -> dict[Key, Score]:
        groups: dict[Key, Credits] = defaultdict(lambda: Credits([], []))
        for photo, credits in zip(self.overlaps, self.credits, strict=True):
            for word, credit in zip(photo.truth, credits.truth, strict=True):
                groups[of_label(word)].truth.append(credit)
            for region, credit in zip(photo.found, credits.found, strict=True):
                groups[of_detection(region)].found.append(credit)
        return {key: group.score for key, group in groups.items() if group.score != Score()}


def _regions(photo: LabelledPhoto, level: Level) -> Sequence[Word]:
    if level == "words" or not photo.lines:
        return photo.words
    return [
        Word(line.polygon, line.score, line.text, _script(line.words), _all_ignored(line.words))
        for line in photo.lines
    ]


def _claims(photo: LabelledPhoto, level: Level) -> Iterable[Word]:
    """A don't-care region among results, as when two label sets are compared, claims nothing."""
    return (region for region in _regions(photo, level) if not region.ignore)


def _script(words: Sequence[Word]) -> str | None:
    scripts = {word.script for word in words if word.script}
    return "Mixed" if len(scripts) > 1 else next(iter(scripts), None)


def _all_ignored(words: Sequence[Word]) -> bool:
    return bool(words) and all(word.ignore for word in words)
