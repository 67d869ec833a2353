"""Scoring detections against labels."""

from textloc.evaluation.protocols import Overlaps, Score, score

__all__ = ["Overlaps", "Score", "score"]
