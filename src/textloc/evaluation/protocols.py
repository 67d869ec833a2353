"""The Robust Reading Competition's rules for matching detections to labels (scripts of 2019).

Labels and detections alike are rounded to the nearest whole coordinate, as in a submission.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Region, Word
from textloc.errors import OptionError
from textloc.options import Protocol, check_choice

Floats = NDArray[np.float64]
_Areas = tuple[Floats, NDArray[np.intp], NDArray[np.intp], Floats]

MIN_IOU = 0.5
MIN_AREA_RECALL = 0.8
MIN_AREA_PRECISION = 0.4
SPLIT_CREDIT = 0.8


@dataclass(frozen=True)
class Score:
    """Credit earned and words counted. Adding scores pools them, as the protocols do."""

    recall_credit: float = 0.0
    precision_credit: float = 0.0
    labelled: int = 0
    detected: int = 0

    @classmethod
    def of(cls, truth: Iterable[float], found: Iterable[float]) -> Score:
        """The totals of labels' and detections' credits, passing over those that are NaN."""
        truth, found = ([c for c in side if not math.isnan(c)] for side in (truth, found))
        return cls(math.fsum(truth), math.fsum(found), len(truth), len(found))

    @property
    def precision(self) -> float:
        """The share of the detections that are right."""
        return self.precision_credit / self.detected if self.detected else 0.0

    @property
    def recall(self) -> float:
        """The share of the labelled text that was found."""
        return self.recall_credit / self.labelled if self.labelled else 0.0

    @property
    def f(self) -> float:
        """The harmonic mean of precision and recall."""
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0

    def __add__(self, other: Score) -> Score:
        return Score(
            self.recall_credit + other.recall_credit,
            self.precision_credit + other.precision_credit,
            self.labelled + other.labelled,
            self.detected + other.detected,
        )

    def __str__(self) -> str:
        return f"precision {self.precision:.1%}, recall {self.recall:.1%}, F {self.f:.1%}"


class Credits(NamedTuple):
    """What each label and each detection of a photo earned: 0 to 1, or NaN if it is not counted."""

    truth: list[float]
    found: list[float]

    @property
    def score(self) -> Score:
        """The photo's totals."""
        return Score.of(self.truth, self.found)


def score(
    truth: Iterable[Sequence[Word]], found: Iterable[Sequence[Region]], protocol: Protocol = "iou"
) -> Score:
    """The pooled score of a set: one sequence of labels and one of detections for each photo."""
    truth, found = list(truth), list(found)
    if len(truth) != len(found):
        raise OptionError(f"labels for {len(truth)} photos, but detections for {len(found)}")
    photos = (Overlaps(*pair, protocol) for pair in zip(truth, found, strict=True))
    return sum((photo.credits().score for photo in photos), Score())


class _Pair(NamedTuple):
    """A label and a detection that overlap, and the shares of each and of both that they share."""

    label: int
    detection: int
    recall: float
    precision: float
    iou: float


class Overlaps:
    """One photo's labels against its detections: measured once, matched at any threshold."""

    def __init__(
        self, truth: Iterable[Word], found: Iterable[Region], protocol: Protocol = "iou"
    ) -> None:
        check_choice("protocol", protocol, Protocol)
        self.truth, self.found, self.protocol = tuple(truth), tuple(found), protocol
        self._pairs = _overlapping_pairs(self.truth, self.found, protocol)
        limit = MIN_IOU if protocol == "iou" else MIN_AREA_PRECISION
        self._set_aside = {
            pair.detection
            for pair in self._pairs
            if self.truth[pair.label].ignore and pair.precision > limit
        }

    def credits(self, threshold: float = 0.0) -> Credits:
        """Match the detections that score at least `threshold`; the others are not counted."""
        kept = [region.score >= threshold for region in self.found]
        credits = Credits(
            [math.nan if word.ignore else 0.0 for word in self.truth],
            [0.0 if keep and i not in self._set_aside else math.nan for i, keep in enumerate(kept)],
        )
        pairs = [pair for pair in self._pairs if kept[pair.detection]]
        if self.protocol == "iou":
            _match_first_free([pair for pair in pairs if pair.iou > MIN_IOU], credits)
        else:
            _match_by_area(pairs, credits, deteval=self.protocol == "deteval")
        return credits


def _match_first_free(pairs: Iterable[_Pair], credits: Credits) -> None:
    """A label or detection is free while its credit is 0."""
    for label, detection, *_ in pairs:
        if credits.truth[label] == credits.found[detection] == 0:
            credits.truth[label] = credits.found[detection] = 1.0


def _match_by_area(pairs: Sequence[_Pair], credits: Credits, *, deteval: bool) -> None:
    """One-to-one matches, then labels split among detections, then labels merged in one."""
    truth, found = credits
    touching = [pair for pair in pairs if truth[pair.label] == found[pair.detection] == 0]
    fitting = [
        p for p in pairs if p.recall >= MIN_AREA_RECALL and p.precision >= MIN_AREA_PRECISION
    ]
    _match_first_free(_alone(fitting) & _alone(touching) if deteval else _alone(fitting), credits)

    def reaches(shares: Iterable[float], least: float) -> bool:
        return (round(sum(shares), 4) if deteval else sum(shares)) >= least

    by_label, by_detection = defaultdict(list), defaultdict(list)
    for pair in touching:
        by_label[pair.label].append(pair)
        by_detection[pair.detection].append(pair)
    fewest = 2 if deteval else 1

    for label, near in by_label.items():
        parts = [p for p in near if found[p.detection] == 0 and p.precision >= MIN_AREA_PRECISION]
        free = truth[label] == 0 and len(near) >= fewest
        if free and reaches((part.recall for part in parts), MIN_AREA_RECALL):
            truth[label] = 1.0 if deteval and len(parts) == 1 else SPLIT_CREDIT
            for part in parts:
                found[part.detection] = truth[label]

    for detection, near in sorted(by_detection.items()):
        parts = [p for p in near if truth[p.label] == 0 and p.recall >= MIN_AREA_RECALL]
        free = found[detection] == 0 and len(near) >= fewest
        if free and reaches((part.precision for part in parts), MIN_AREA_PRECISION):
            found[detection] = 1.0
            for part in parts:
                truth[part.label] = 1.0


def _alone(pairs: Sequence[_Pair]) -> set[_Pair]:
    """The pairs that share neither their label nor their detection with another."""
    labels, detections = Counter(p.label for p in pairs), Counter(p.detection for p in pairs)
    return {pair for pair in pairs if labels[pair.label] == detections[pair.detection] == 1}


def _overlapping_pairs(
    truth: Sequence[Word], found: Sequence[Region], protocol: Protocol
) -> list[_Pair]:
    """In file order: by label, then by detection."""
    if not truth or not found:
        return []
    measure = _polygon_areas if protocol == "iou" else _box_areas
    areas, labels, detections, common = measure([*truth, *found], len(truth))
    columns = labels, detections, common, areas[labels], areas[len(truth) + detections]
    return sorted(
        _Pair(label, detection, both / first, both / second, both / (first + second - both))
        for label, detection, both, first, second in zip(
            *(c.tolist() for c in columns), strict=True
        )
        if both > 0
    )


def _polygon_areas(regions: Sequence[Region], labelled: int) -> _Areas:
    """Every region's area, and the touching pairs of label and detection with their shared area."""
    shapes = geometry.shapes([region.polygon.round() for region in regions])
    return shapely.area(shapes), *geometry.overlaps(shapes[:labelled], shapes[labelled:])


def _box_areas(regions: Sequence[Region], labelled: int) -> _Areas:
    """As `_polygon_areas`, for upright boxes that include the pixels at both ends."""
    boxes = np.round([region.box for region in regions]) + np.array([0, 0, 1, 1])
    shapes = shapely.box(*boxes.T)
    labels, detections = shapely.STRtree(shapes[labelled:]).query(shapes[:labelled])
    first, second = boxes[labels], boxes[labelled + detections]
    sides = np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])
    return shapely.area(shapes), labels, detections, sides.prod(axis=1)
