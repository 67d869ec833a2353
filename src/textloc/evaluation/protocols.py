"""The Robust Reading Competition's rules for matching detections to labels (scripts of 2019).

Labels and detections alike are rounded to the nearest whole coordinate, as in a submission.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
import shapely
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Region, Word
from textloc.errors import OptionError
from textloc.evaluation.names import Protocol

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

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

    def __add__(self, other: "Score") -> "Score":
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

    truth: Floats
    found: Floats

    @property
    def score(self) -> Score:
        """The photo's totals."""
        truth, found = (side[~np.isnan(side)] for side in self)
        return Score(float(truth.sum()), float(found.sum()), len(truth), len(found))


def score(
    truth: Iterable[Sequence[Word]], found: Iterable[Sequence[Region]], protocol: Protocol = "iou"
) -> Score:
    """The pooled score of a set: one sequence of labels and one of detections for each photo."""
    truth, found = list(truth), list(found)
    if len(truth) != len(found):
        raise OptionError(f"labels for {len(truth)} photos, but detections for {len(found)}")
    photos = (Overlaps(*pair, protocol) for pair in zip(truth, found, strict=True))
    return sum((photo.credits().score for photo in photos), Score())


class Overlaps:
    """One photo's labels against its detections: measured once, matched at any threshold."""

    def __init__(
        self, truth: Sequence[Word], found: Iterable[Region], protocol: Protocol = "iou"
    ) -> None:
        if protocol not in (known := get_args(Protocol)):
            raise OptionError(f"protocol must be one of {', '.join(known)}, not {protocol!r}")
        found = list(found)
        self.protocol = protocol
        self.scores = np.array([region.score for region in found])
        self._ignored = np.array([word.ignore for word in truth], dtype=bool)
        measure = _polygon_areas if protocol == "iou" else _box_areas
        truth_area, found_area, common = measure(truth, found)
        self._recall = _ratio(common, truth_area[:, None])
        self._precision = _ratio(common, found_area)
        self._iou = _ratio(common, truth_area[:, None] + found_area - common)
        limit = MIN_IOU if protocol == "iou" else MIN_AREA_PRECISION
        self._set_aside = (self._precision[self._ignored] > limit).any(axis=0)

    def credits(self, threshold: float = 0.0) -> Credits:
        """Match the detections that score at least `threshold`; the others are not counted."""
        kept = self.scores >= threshold
        credits = Credits(
            np.where(self._ignored, np.nan, 0.0), np.where(self._set_aside | ~kept, np.nan, 0.0)
        )
        if self.protocol == "iou":
            _match_first_free(self._iou > MIN_IOU, credits)
        else:
            deteval = self.protocol == "deteval"
            _match_by_area(self._recall * kept, self._precision * kept, credits, deteval=deteval)
        return credits


def _match_first_free(fits: Mask, credits: Credits) -> None:
    for label, detection in np.argwhere(fits).tolist():
        if credits.truth[label] == 0 and credits.found[detection] == 0:
            credits.truth[label] = credits.found[detection] = 1


def _match_by_area(recall: Floats, precision: Floats, credits: Credits, *, deteval: bool) -> None:
    """One-to-one matches, then splits, then merges. A box is free while its credit is 0."""
    truth, found = credits
    covered, inside = recall >= MIN_AREA_RECALL, precision >= MIN_AREA_PRECISION
    counted = np.outer(truth == 0, found == 0)
    touching = counted & (recall > 0)

    pairs = counted & _alone(covered & inside)
    if deteval:
        pairs &= _alone(touching)
    truth[pairs.any(axis=1)] = found[pairs.any(axis=0)] = 1

    def total(shares: Floats) -> float:
        exact = sum(shares.tolist())
        return round(exact, 4) if deteval else exact

    fewest = 2 if deteval else 1
    for label in np.flatnonzero((truth == 0) & (touching.sum(axis=1) >= fewest)):
        parts = inside[label] & (found == 0)
        if total(recall[label, parts]) >= MIN_AREA_RECALL:
            truth[label] = found[parts] = 1 if deteval and parts.sum() == 1 else SPLIT_CREDIT

    for detection in np.flatnonzero((found == 0) & (touching.sum(axis=0) >= fewest)):
        merged = covered[:, detection] & (truth == 0)
        if total(precision[merged, detection]) >= MIN_AREA_PRECISION:
            truth[merged] = found[detection] = 1


def _alone(pairs: Mask) -> Mask:
    """The pairs that are the only one in both their row and their column."""
    return pairs & np.outer(pairs.sum(axis=1) == 1, pairs.sum(axis=0) == 1)


def _polygon_areas(truth: Sequence[Word], found: Sequence[Region]) -> tuple[Floats, Floats, Floats]:
    shapes = geometry.shapes([region.polygon.round() for region in (*truth, *found)])
    areas, count = shapely.area(shapes), len(truth)
    common = np.zeros((count, len(found)))
    if common.size:
        rows, columns, shared = geometry.overlaps(shapes[:count], shapes[count:])
        common[rows, columns] = shared
    return areas[:count], areas[count:], common


def _box_areas(truth: Sequence[Word], found: Sequence[Region]) -> tuple[Floats, Floats, Floats]:
    boxes = np.array([region.box for region in (*truth, *found)]).reshape(-1, 4).round()
    low, high, count = boxes[:, :2], boxes[:, 2:] + 1, len(truth)  # Both ends are inclusive.
    areas = (high - low).prod(axis=1)
    sides = np.minimum(high[:count, None], high[count:]) - np.maximum(
        low[:count, None], low[count:]
    )
    return areas[:count], areas[count:], sides.clip(min=0).prod(axis=2)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.maximum(whole, 1e-12)
