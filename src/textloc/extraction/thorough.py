"""Detection for redaction, where a miss costs far more than a false alarm."""

from collections.abc import Sequence
from typing import Any

import shapely

from textloc import geometry
from textloc.detector import Detector
from textloc.images import Pixels
from textloc.methods.net.decoding import Candidate
from textloc.methods.net.method import NetMethod
from textloc.methods.net.search import search
from textloc.methods.net.selection import distinct
from textloc.options import MethodName

FAINT_SCORE = 0.3
_REACH, _ACCOUNTED_FOR = 0.15, 0.97  # text heights; a share of a candidate's area


def thorough_detector(method: MethodName = "net", **options: Any) -> Detector:
    """The `Detector` that misses least. Its words may overlap, and many are not text.

    For the network, that means the best effort, faint candidates, and those that lost to a rival.
    """
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if method != "net":
        return Detector(method, **given)
    given = {"effort": "best", "min_score": FAINT_SCORE, **given}
    detector = Detector(method, **given)
    if type(net := detector.method) is NetMethod:  # A taught model is meant to be selective.
        detector.method = _Inclusive(net.network, given["effort"], given["min_score"])
    return detector


class _Inclusive(NetMethod):
    """One letter can outrank the huge word that it is part of, so losers are heard again."""

    def candidates(self, image: Pixels, min_score: float) -> list[Candidate]:
        looks = search(self.network, image, self.plan)
        waiting = [one for look in looks for one in look.candidates if one.score >= min_score]
        kept: list[Candidate] = []
        while waiting:
            winners = distinct(waiting)
            kept += winners
            won = set(map(id, winners))
            waiting = _beyond([one for one in waiting if id(one) not in won], kept)
        return kept


def _beyond(losers: Sequence[Candidate], kept: Sequence[Candidate]) -> list[Candidate]:
    """The losers that reach well outside all that is kept."""
    polygons = [one.polygon for one in kept]
    reaches = [_REACH * geometry.text_height(polygon) for polygon in polygons]
    covers = shapely.buffer(geometry.shapes(polygons), reaches, join_style="mitre")
    tree, shapes = shapely.STRtree(covers), geometry.shapes([one.polygon for one in losers])
    return [
        one
        for one, shape in zip(losers, shapes, strict=True)
        if shape.intersection(shapely.union_all(covers[tree.query(shape)])).area
        < _ACCOUNTED_FOR * shape.area
    ]
