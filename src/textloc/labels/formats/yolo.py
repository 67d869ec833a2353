"""YOLO's text files, one for each photo: boxes, oriented boxes or polygons, scaled to 0..1."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from textloc.detections import Word
from textloc.geometry import Points
from textloc.labels.documents import Document
from textloc.labels.entries import Entry, corners, make_word, pairs
from textloc.labels.locating import images_for_labels
from textloc.labels.photo import LabelledPhoto

_SHARE = rb"-?(?:[01]?[.,]\d+|[01]\.?|\d(?:\.\d+)?[eE]-\d+)"
SIGNATURE = re.compile(rb"(?:^|\r)[ \t]*\d+(?:\.0+)?(?:[ \t]+%s){4,}[ \t]*(?:\r|$)" % _SHARE, re.M)
CLASS_LIST = {"classes.txt": "text\n"}


def read(document: Document) -> Iterator[Entry]:
    words = [_word(row) for row in document.rows()]
    *folders, stem = document.stem.split("/")
    yield Entry.at(document, ["/".join([*images_for_labels(folders), stem])], words, scaled=True)


def write_boxes(photo: LabelledPhoto) -> str:
    extents = ((quad.min(axis=0), quad.max(axis=0)) for quad in _scaled(photo, boxes=True))
    return _rows([*(low + high) / 2, *(high - low)] for low, high in extents)


def write_quads(photo: LabelledPhoto) -> str:
    return _rows(quad.ravel() for quad in _scaled(photo, boxes=False))


def _word(row: str) -> Word:
    _, *numbers = map(float, row.split())
    score = numbers.pop() if len(numbers) % 2 else 1.0
    if len(numbers) < 4:
        raise ValueError(f"expected a class and then a box or corners, not {row[:80]!r}")
    if min(numbers) < -1 or max(numbers) > 2:
        raise ValueError("coordinates must be shares of the photo's size, from 0 to 1")
    if len(numbers) > 4:
        return make_word(pairs(numbers), score=score)
    x, y, width, height = numbers
    box = corners(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    return make_word(box, score=score)


def _scaled(photo: LabelledPhoto, *, boxes: bool) -> Iterator[Points]:
    """YOLO has no don't-care regions, and refuses coordinates beyond the photo."""
    outlines = (word.polygon if boxes else word.quad for word in photo.words if not word.ignore)
    return (np.clip(outline / np.array(photo.size), 0, 1) for outline in outlines)


def _rows(rows: Iterable[Iterable[float]]) -> str:
    return "".join("0 " + " ".join(f"{number:.6f}" for number in row) + "\n" for row in rows)
