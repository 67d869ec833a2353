"""Linking words into lines, and putting the lines in reading order."""

from collections.abc import Sequence

from textloc.detections import Detections, Line, Word


def arrange(words: Sequence[Word], width: int, height: int) -> Detections:
    """Words in any order, as the `Detections` of an image of that size."""
    ordered = sorted(words, key=lambda word: word.box[1::-1])
    return Detections(tuple(Line.of([word]) for word in ordered), width, height)
