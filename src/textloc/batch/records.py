"""Results in their JSON form: a record for each page of a photo, or one for its error."""

import json
from collections.abc import Iterable
from typing import Any

Record = dict[str, Any]


def failure(photo: str, cause: str) -> list[Record]:
    """The records of a photo that has no results."""
    return [{"image": photo, "error": f"{photo}: {cause}"}]


def json_lines(records: Iterable[Record]) -> bytes:
    """A line for each record. A file name that is not valid Unicode is escaped."""
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return text.encode(errors="backslashreplace")
