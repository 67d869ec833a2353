"""Outlines as people label them, in the form that textloc uses."""

import numpy as np

from textloc import geometry
from textloc.detections import Word
from textloc.geometry import Points


def as_ribbon(word: Word) -> Points:
    """The outline, clockwise, with its first half running along the text."""
    polygon = word.polygon
    if geometry.signed_area(polygon) < 0:
        polygon = np.roll(polygon[::-1], 1, axis=0)
    if len(polygon) % 2:
        polygon = geometry.best_quad(polygon)
    if len(polygon) > 4:
        starts = (np.roll(polygon, -shift, axis=0) for shift in range(len(polygon) // 2))
        return min(starts, key=geometry.text_height)
    # Far taller than its letters could be: a column, labelled as if it were level.
    tallness = geometry.text_height(polygon) / max(np.hypot(*(polygon[1] - polygon[0])), 1e-6)
    letters = len(word.text or "")
    limit = np.inf if letters == 1 else 1.8 if letters > 2 else 3.5
    return np.roll(polygon, -1, axis=0) if tallness > limit else polygon
