"""PaddleOCR's and PPOCRLabel's `Label.txt`: on each line a path, a tab and a JSON list."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from textloc.detections import Word
from textloc.errors import OutputError
from textloc.labels.documents import Document
from textloc.labels.entries import DONT_CARE, Entry, make_word, one_line, rounded
from textloc.labels.photo import LabelledPhoto

SIGNATURE = re.compile(rb'\t *\[\s*([\[\]]|\{\s*")')
_DONT_CARE_TEXTS = (DONT_CARE, "*")


def read(document: Document) -> Iterator[Entry]:
    for row in document.rows():
        name, tab, items = row.partition("\t")
        if not tab or not isinstance(items := json.loads(items), list):
            raise ValueError("expected a photo's path, a tab and a JSON list")
        yield Entry.at(document, [name.strip()], [_word(item) for item in items])


def write(photos: Sequence[LabelledPhoto]) -> str:
    rows = []
    for photo in photos:
        if (name := photo.image.as_posix()) != one_line(name):
            raise OutputError(f"{name}: paddle cannot hold a tab or line end in a photo's name")
        items = json.dumps([_item(word) for word in photo.words], ensure_ascii=False)
        rows.append(f"{name}\t{items}\n")
    return "".join(rows)


def _word(item: Any) -> Word:
    if isinstance(item, list):  # PaddleOCR's detector writes bare outlines.
        return make_word(item)
    text = item.get("transcription")
    text = DONT_CARE if text in _DONT_CARE_TEXTS else text
    return make_word(item["points"], text, item.get("script"), score=item.get("score", 1.0))


def _item(word: Word) -> dict[str, Any]:
    text = "" if word.text in _DONT_CARE_TEXTS else word.text or ""
    item = {
        "transcription": DONT_CARE if word.ignore else text,
        "points": rounded(word.polygon),
        "difficult": False,
    }
    if word.script:
        item["script"] = word.script
    if word.score < 1:
        item["score"] = round(word.score, 4)
    return item
