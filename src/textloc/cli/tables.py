"""Results as a table for a terminal, a row at a time so that a long batch shows as it goes."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from textloc.batch.records import Record


def word_rows(records: Iterable[Record]) -> Iterator[str]:
    """Each page's summary, then its words with their upright boxes."""
    row = "{:>5} {:>6} {:>6} {:>6} {:>6} {:>6}".format
    for record in records:
        words, lines = counted(record["words"], "word"), counted(record["lines"], "line")
        yield f"{_title(record)}: {words} in {lines}, {record['width']}x{record['height']} pixels"
        if record["words"]:
            yield row("line", "x0", "y0", "x1", "y1", "score")
        for word in record["words"]:
            xs, ys = zip(*word["polygon"], strict=True)
            box = map(round, (min(xs), min(ys), max(xs), max(ys)))
            yield row(word["line"], *box, f"{word['score']:.2f}")


def photo_rows(records: Iterable[Record]) -> Iterator[str]:
    """A row for each page."""
    row = "{:>5} {:>6} {:>11}  {}".format
    for index, record in enumerate(records):
        if index == 0:
            yield row("words", "lines", "pixels", "image")
        size = f"{record['width']}x{record['height']}"
        yield row(len(record["words"]), len(record["lines"]), size, _title(record))


def counted(items: list | int, noun: str) -> str:
    """Such as "1 word" or "2,048 words"."""
    count = items if isinstance(items, int) else len(items)
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _title(record: Record) -> str:
    return record["image"] + (f" (page {record['page']})" if "page" in record else "")
