"""Total-Text's text files: `x: [[..]], y: [[..]], ornt: [..], transcriptions: [..]`."""

import re
from collections.abc import Iterator

from textloc.detections import Word
from textloc.labels.documents import Document
from textloc.labels.entries import Entry, make_word

SIGNATURE = re.compile(rb"x: *\[\[")
_RECORD = re.compile(
    r"x:\s*\[\[([^\]]*)\]\],\s*y:\s*\[\[([^\]]*)\]\]"
    r"(?:,\s*ornt:\s*\[([^\]]*)\])?(?:,\s*transcriptions:\s*\[(.*)\])?"
)
_LITERAL = re.compile(r"""\s*u?(['"])(.*)\1\s*""")
_PREFIX = re.compile(r"(^|/)(poly_|rect_)?gt_(?=[^/]+$)")


def read(document: Document) -> Iterator[Entry]:
    # A record may wrap over several lines; errors name the first.
    records: list[tuple[str, list[str]]] = []
    for row in document.rows():
        if not records or row.startswith("x:"):
            records.append((document.position, []))
        records[-1][1].append(row)
    words = []
    for position, rows in records:
        document.position = position
        words.append(_word(" ".join(rows)))
    document.position = ""
    yield Entry.at(document, [_PREFIX.sub(r"\1", document.stem)], words, frame="stored")


def _word(record: str) -> Word:
    if not (match := _RECORD.fullmatch(record)):
        raise ValueError(f"expected x, y, ornt and transcriptions, not {record[:80]!r}")
    xs, ys = ([float(number) for number in field.split()] for field in match.group(1, 2))
    if len(xs) != len(ys):
        raise ValueError(f"{len(xs)} values of x, but {len(ys)} of y")
    points, text = list(zip(xs, ys, strict=True)), _unquote(match[4])
    # A record with only a point or two encloses nothing that could be found.
    ignore = "#" in (_unquote(match[3]), text) or len(points) < 3
    points += points[-1:] * (3 - len(points))
    return make_word(points, None if text == "#" else text, ignore=ignore)


def _unquote(literal: str | None) -> str | None:
    """The value of a Python 2 string literal."""
    if not (match := _LITERAL.fullmatch(literal or "")):
        return None
    return match[2].encode("latin-1", "backslashreplace").decode("unicode_escape")
