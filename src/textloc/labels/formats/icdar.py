"""The Robust Reading Competition's text files, one for each photo: ICDAR 2013, 2015 and MLT."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from textloc.detections import Word
from textloc.errors import LabelError
from textloc.labels.documents import Document
from textloc.labels.entries import (
    DONT_CARE,
    NUMBER,
    Entry,
    clockwise,
    corners,
    make_word,
    one_line,
    pairs,
)

SIGNATURE = re.compile(rf"(?:^|\r)[ \t]*(?:{NUMBER}[,; \t]+){{3}}{NUMBER}".encode(), re.M)
_SEPARATORS = (r"\s*,\s*", r"\s+", r"\s*;\s*")
# A spreadsheet pads short rows with separators.
_PADDING = ",; \t"
_PREFIX = re.compile(r"(^|/)(gt|res)_(?=[^/]+$)", re.I)
_SCORE = re.compile(r"(0(?:\.\d*)?|1(?:\.0*)?|\.\d+|\d(?:\.\d+)?e-\d+)\s*(?:,(.*))?")
_ESCAPE = re.compile(r'\\(["\\])')
_MLT_SCRIPTS = ("Chinese", "Japanese", "Korean", "Bangla", "Hindi", "Symbols", "Mixed", "None")
_SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class Dialect:
    """What a line holds: two corners or four, and then a score, a script or just the text."""

    boxes: bool = False
    scripts: bool = False
    scores: bool = False

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Dialect:
        """Go by most of a set's lines. One alone is ambiguous, as text may be digits and commas."""
        rows: list[str] = []
        for document in documents:
            with document.parsing():
                rows += _rows(document)
            if len(rows) >= _SAMPLE_ROWS:
                break

        def most(test: Callable[[str], object], among: Sequence[str]) -> bool:
            return bool(among) and 2 * sum(bool(test(text)) for text in among) >= len(among)

        boxes = not most(lambda row: _split(row, 6), rows)
        tails = [fields[-1] for row in rows if (fields := _split(row, 4 if boxes else 8))]
        if len(tails) > 1 and all(_split(tail, 4) for tail in tails):
            raise LabelError(f"{documents[0].path}: more than four corners on a line is not ICDAR")
        prefix = _prefix(documents[0])
        decimals = all(map(_SCORE.fullmatch, tails)) and any("." in tail for tail in tails)
        scores = most(_SCORE.fullmatch, tails) if prefix == "res" else not prefix and decimals
        return cls(boxes, not boxes and most(_starts_with_script, tails), scores)

    def read(self, document: Document) -> Iterator[Entry]:
        words = [self._word(row) for row in _rows(document)]
        name, detected = _PREFIX.sub(r"\1", document.stem), _prefix(document) == "res"
        yield Entry.at(document, [name], words, frame="stored", detected=detected)

    def write(self, words: Iterable[Word], *, submission: bool) -> str:
        """Ground truth, or results by the competition's rules: integers, clockwise, no text."""
        rows = []
        for word in words:
            fields = [str(number) for number in self._numbers(word)]
            if not submission:
                rows.append((", " if self.boxes else ",").join([*fields, self._text(word)]))
            elif not word.ignore:
                rows.append(",".join([*fields, f"{word.score:.4f}"] if self.scores else fields))
        return "".join(f"{row}\r\n" for row in rows)

    def _word(self, row: str) -> Word:
        if not (parts := _split(row, 4 if self.boxes else 8)):
            expected = "xmin, ymin, xmax, ymax" if self.boxes else "the x and y of four corners"
            raise ValueError(f"expected {expected}, not {row[:80]!r}")
        *fields, text = parts
        numbers, script, score = [float(field) for field in fields], "None", "1"
        if self.scores:
            if not (scored := _SCORE.fullmatch(text)):
                raise ValueError(f"expected a confidence from 0 to 1, not {text[:80]!r}")
            score, text = scored.groups("")
        if self.scripts:
            script, comma, text = text.partition(",")
            if not comma:
                raise ValueError("expected a script, a comma and the text after the corners")
        bare = text.strip(_PADDING)
        if len(bare) > 1 and bare[0] == bare[-1] == '"':
            text = bare[1:-1] if self.scripts else _ESCAPE.sub(r"\1", bare[1:-1])
        text = DONT_CARE if text.strip(_PADDING) == DONT_CARE else text.strip()
        points = corners(*numbers) if self.boxes else pairs(numbers)
        return make_word(points, text, None if script == "None" else script.strip(), score=score)

    def _numbers(self, word: Word) -> list[int]:
        if self.boxes:
            return [max(0, round(side)) for side in word.box]
        # Rounding can turn a sliver inside out, and one such fails a whole submission.
        return clockwise(Word(np.round(word.quad))).polygon.astype(int).ravel().tolist()

    def _text(self, word: Word) -> str:
        text = DONT_CARE if word.ignore else one_line(word.text if word.text != DONT_CARE else "")
        if self.scripts:
            script = word.script if _starts_with_script(f"{word.script},") else "None"
            return f'{script},"{text}"' if '"' in text else f"{script},{text}"
        if self.boxes or '"' in text or "," in text or _split(text, 4):
            return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
        return text


def is_named_so(document: Document) -> bool:
    """Whether the name alone marks an ICDAR file, as it must when the file is empty."""
    return document.suffix == ".txt" and bool(_prefix(document))


def _prefix(document: Document) -> str:
    match = _PREFIX.search(document.stem)
    return match[2].lower() if match else ""


def _rows(document: Document) -> Iterator[str]:
    return (row for row in document.rows() if row.strip(_PADDING))


def _split(row: str, numbers: int) -> tuple[str, ...] | None:
    """So many leading numbers and the rest. One separator must serve, or `1,5;2` would be three."""
    for separator in _SEPARATORS:
        if match := _row_pattern(numbers, separator).fullmatch(row):
            return match.groups("")
    return None


@cache
def _row_pattern(numbers: int, separator: str) -> re.Pattern[str]:
    return re.compile(separator.join([f"({NUMBER})"] * numbers) + f"(?:{separator}(.*))?")


def _starts_with_script(text: str) -> bool:
    script, comma, _ = text.partition(",")
    return bool(comma) and script.strip().casefold() in _script_names()


@cache
def _script_names() -> frozenset[str]:
    from fontTools.unicodedata.Scripts import NAMES

    names = (*_MLT_SCRIPTS, "Other", "Burmese", "Odia", *NAMES.values())
    return frozenset(name.casefold() for name in names)
