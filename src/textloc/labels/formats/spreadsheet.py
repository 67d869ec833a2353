"""CSV for spreadsheets: a row for each word. It is written, not read."""

import csv
import io
import json
from collections.abc import Sequence

from textloc.labels.entries import rounded
from textloc.labels.photo import LabelledPhoto

_COLUMNS = (
    *("image", "page", "line", "x0", "y0", "x1", "y1"),
    *("score", "text", "script", "ignore", "polygon"),
)


def write(photos: Sequence[LabelledPhoto]) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(_COLUMNS)
    writer.writerows(
        [
            *(_as_text(photo.image.as_posix()), photo.page, number, *rounded(word.box)),
            *(round(word.score, 4), _as_text(word.text), _as_text(word.script), int(word.ignore)),
            json.dumps(rounded(word.polygon)),
        ]
        for photo in photos
        for number, line in enumerate(photo.linked())
        for word in line.words
    )
    return sheet.getvalue()


def _as_text(cell: str | None) -> str | None:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
