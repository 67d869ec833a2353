"""Scoring detections against labels, and showing the errors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from textloc.evaluation.analysis import Evaluation as Evaluation
    from textloc.evaluation.protocols import Overlaps as Overlaps
    from textloc.evaluation.protocols import Score as Score
    from textloc.evaluation.protocols import score as score
    from textloc.evaluation.report import write_report as write_report

# Imported on first use, so that the command line can take `names` without loading NumPy.
_HOMES = {
    "Evaluation": "analysis",
    "Overlaps": "protocols",
    "Score": "protocols",
    "score": "protocols",
    "write_report": "report",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
