"""Scoring detections against labels, and showing the errors."""

from textloc.evaluation.analysis import Evaluation
from textloc.evaluation.protocols import Overlaps, Score, score
from textloc.evaluation.report import write_report

__all__ = ["Evaluation", "Overlaps", "Score", "score", "write_report"]
