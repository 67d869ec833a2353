"""textloc's own JSON Lines, as `textloc detect` prints them."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from textloc.detections import Detections, Line, Word
from textloc.labels.documents import Document
from textloc.labels.entries import Entry, clockwise, make_word, stated_size
from textloc.labels.photo import LabelledPhoto
from textloc.photos import origin

SIGNATURE = re.compile(
    rb'\A\s*\{\s*"(image|words|lines|page)"\s*:|"words"\s*:\s*\[\s*\{[^{}]{0,200}"polygon"'
)


def read(document: Document) -> Iterator[Entry]:
    for row in document.rows():
        record = json.loads(row)
        if "error" in record:
            raise ValueError(f"this photo has an error in place of results: {record['error']}")
        page = record.get("page")
        if page is not None and (not isinstance(page, int) or page < 0):
            raise ValueError(f"a page must be a whole number from 0, not {page!r}")
        words = [_word(item) for item in record["words"]]
        size = stated_size(record.get("width"), record.get("height"))
        lines = _lines(record, words)
        yield Entry.at(document, [record["image"]], words, lines=lines, size=size, page=page)


def write(photos: Sequence[LabelledPhoto]) -> str:
    return "".join(json.dumps(_record(photo), ensure_ascii=False) + "\n" for photo in photos)


def _word(item: dict[str, Any]) -> Word:
    score, ignore = item.get("score", 1.0), bool(item.get("ignore"))
    return make_word(
        item["polygon"], item.get("text"), item.get("script"), score=score, ignore=ignore
    )


def _lines(record: dict[str, Any], words: Sequence[Word]) -> list[Line]:
    if not (lines := record.get("lines")):
        return []
    members: list[list[Word]] = [[] for _ in lines]
    for word, item in zip(words, record["words"], strict=True):
        if (number := int(item["line"])) not in range(len(lines)):
            raise ValueError(f"a word is in line {number}, but there are {len(lines)} lines")
        members[number].append(word)
    return [
        clockwise(Line(line["polygon"], line.get("score", 1.0), tuple(own)))
        for line, own in zip(lines, members, strict=True)
    ]


def _record(photo: LabelledPhoto) -> dict[str, Any]:
    found = Detections(photo.linked(), *photo.size or (1, 1)).to_dict()
    if photo.size is None:
        del found["width"], found["height"]
    return origin(photo.image.as_posix(), photo.page) | found
