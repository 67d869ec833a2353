"""Detection for redaction, where a miss costs far more than a false alarm."""

from typing import Any

from textloc.detector import Detector
from textloc.methods.net.method import NetMethod, ThoroughMethod
from textloc.options import MethodName


def thorough_detector(method: MethodName = "net", **options: Any) -> Detector:
    """The `Detector` that misses least. Its words may overlap, and many are not text.

    For the network, that means the best effort, faint candidates, and those that lost to a rival.
    """
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if method != "net":
        return Detector(method, **given)
    detector = Detector(method, **{"effort": "best", **given})
    if type(net := detector.method) is NetMethod:  # A taught model is meant to be selective.
        least = given.get("min_score", 0)
        detector.method = ThoroughMethod(net.network, detector.options.effort, least)
    return detector
