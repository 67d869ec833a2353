"""How the candidates of several looks stand to each other: allies, rivals and neighbours."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from textloc import geometry
from textloc.methods.net.decoding import Candidate, Floats
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.runtime import Network
from textloc.methods.net.search import Plan, search

Pairs = NDArray[np.bool_]
# A look's window, scale and candidates. Its maps are too large to keep.
Sighting = tuple[geometry.Box, float, Sequence[Candidate]]

_RIVAL_OVERLAP = 0.5  # of the smaller one's area
_AGREEING_IOU = 0.58
_NEIGHBOURHOOD = 2.5  # text heights
# A look sees nothing of text outside these heights, and all of it once well inside them.
_VISIBLE_HEIGHTS, _WELL_INSIDE = (6.0, 170.0), 2.2


class Field:
    """All the candidates for one photo, of which there is at least one.

    `first` and `second` list each pair that lies near, both ways round; `Pairs` are masks of them.

    Attributes:
        rivals: the pairs that cover the same text.
        allies: the rivals that outline it alike.
        pieces, wholes: the other rivals, whose second is the smaller or the larger.
    """

    def __init__(self, looks: Sequence[Sighting]) -> None:
        self.sightings = looks
        self.candidates: list[Candidate] = [one for *_, found in looks for one in found]
        self._looks = np.array([(*window, scale) for window, scale, _ in looks])
        self._seen_heights = np.array([one.seen_height for one in self.candidates])
        scales = np.repeat(self._looks[:, 4], [len(found) for *_, found in looks])
        self.heights = self._seen_heights / scales
        self.shapes = geometry.shapes([one.polygon for one in self.candidates])
        self.areas = shapely.area(self.shapes) + 1e-6

        self._boxes = shapely.bounds(self.shapes)
        around = self._boxes + np.outer(_NEIGHBOURHOOD * self.heights, [-0.5, -0.5, 0.5, 0.5])
        reaches = shapely.box(*around.T)
        pairs = shapely.STRtree(reaches).query(reaches)
        pairs = pairs[:, pairs[0] < pairs[1]]
        self.first, self.second = np.hstack([pairs, pairs[::-1]])
        self.common = np.tile(self._common_areas(pairs), 2)
        ours, theirs = self.areas[self.first], self.areas[self.second]
        self.iou = self.common / (ours + theirs - self.common)
        self.rivals: Pairs = self.common > _RIVAL_OVERLAP * np.minimum(ours, theirs)
        self.allies: Pairs = self.iou > _AGREEING_IOU
        self.pieces: Pairs = self.rivals & ~self.allies & (theirs < ours)
        self.wholes: Pairs = self.rivals & ~self.allies & ~self.pieces

    def others(self, pairs: Pairs) -> list[list[int]]:
        """For each candidate, those that it makes one of the `pairs` with."""
        lists: list[list[int]] = [[] for _ in self.candidates]
        for one, other in zip(self.first[pairs].tolist(), self.second[pairs].tolist(), strict=True):
            lists[one].append(other)
        return lists

    def total(self, values: NDArray) -> Floats:
        """For each candidate, the sum of the `values` of the pairs that it is first in."""
        return np.bincount(self.first, values, len(self.candidates)).astype(float)

    def most(self, values: NDArray) -> Floats:
        """As `total`, but the greatest, and at least 0."""
        np.maximum.at(greatest := np.zeros(len(self.candidates)), self.first, values)
        return greatest

    @cached_property
    def evidence(self) -> Floats:
        """A row for each candidate: its own evidence, then what the other looks make of it."""
        first, second, pieces, wholes = self.first, self.second, self.pieces, self.wholes
        total, most = self.total, self.most
        own = np.array([one.score for one in self.candidates]) - 0.5
        strength, size = own[second], np.log(self._seen_heights / 5)[second]
        support, witnesses = own + total(self.allies * strength), self._witnesses()
        neighbours = self.common == 0
        alike = np.abs(np.log(self.heights[first] / self.heights[second])) < 0.4
        return np.column_stack(
            [
                [one.evidence for one in self.candidates],
                *(support, witnesses, support / (witnesses + 0.3)),
                *(total(self.allies), most(self.allies * strength)),
                *(most(self.iou), total(self.iou**2 * strength)),
                total(pieces * self.common * strength) / self.areas,
                *(total(side).clip(max=4) for side in (pieces, wholes)),
                *(most(side * v) for side in (pieces, wholes) for v in (support[second], size)),
                *(most(near * strength) for near in (neighbours, neighbours & alike)),
            ]
        )

    def _common_areas(self, pairs: NDArray[np.intp]) -> Floats:
        ours, theirs = self._boxes[pairs]
        meet = ((ours[:, :2] < theirs[:, 2:]) & (theirs[:, :2] < ours[:, 2:])).all(axis=1)
        common = np.zeros(len(meet))
        straight = np.array([len(one.polygon) == 4 for one in self.candidates])[pairs].all(axis=0)
        quads = np.array([one.polygon[:4] for one in self.candidates])
        quick, slow = meet & straight, meet & ~straight
        common[quick] = geometry.parallelogram_overlaps(*quads[pairs[:, quick]])
        if slow.any():
            common[slow] = shapely.area(shapely.intersection(*self.shapes[pairs[:, slow]]))
        return common

    def _witnesses(self) -> Floats:
        """How many looks should have seen each candidate, were it text."""
        centres = shapely.points((self._boxes[:, :2] + self._boxes[:, 2:]) / 2)
        looks, within = shapely.STRtree(centres).query(shapely.box(*self._looks[:, :4].T))
        seen, (least, greatest) = self.heights[within] * self._looks[looks, 4], _VISIBLE_HEIGHTS
        clarity = np.log(np.minimum(seen / least, greatest / seen)) / np.log(_WELL_INSIDE)
        return np.bincount(within, clarity.clip(0, 1), len(centres)).astype(float)


def survey(network: Network, pyramid: Pyramid, plan: Plan) -> Field | None:
    """The candidates of every look that `plan` takes, if there are any."""
    sightings = [
        (look.window, look.scale, look.candidates) for look in search(network, pyramid, plan)
    ]
    return Field(sightings) if any(found for *_, found in sightings) else None
