"""MSRA-TD500's `.gt` files: on each line, `index difficult x y width height angle`."""

import math
import re
from collections.abc import Iterator

from textloc.detections import Word
from textloc.labels.documents import Document
from textloc.labels.entries import Entry, corners, make_word

SIGNATURE = re.compile(rb"\A\s*\d+ [01](?: -?\d+){4} -?\d\.\d+\s*$", re.M)


def read(document: Document) -> Iterator[Entry]:
    words = [_word(row) for row in document.rows()]
    yield Entry.at(document, [document.stem], words, frame="stored")


def _word(row: str) -> Word:
    if len(fields := row.split()) != 7:
        raise ValueError(f"expected index, difficult, x, y, width, height, angle: {row[:80]!r}")
    _, difficult, left, top, width, height, angle = map(float, fields)
    cos, sin = math.cos(angle), math.sin(angle)
    x, y = left + width / 2, top + height / 2
    offsets = corners(-width / 2, -height / 2, width / 2, height / 2)
    points = [(x + dx * cos - dy * sin, y + dx * sin + dy * cos) for dx, dy in offsets]
    return make_word(points, ignore=bool(difficult))
