"""A batch's records as label files."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from textloc.batch.records import Record
from textloc.detections import Detections
from textloc.errors import OutputError
from textloc.labels import LabelledPhoto, write_labels
from textloc.options import ONE_FILE_FORMATS, LabelFormat


def labelled(records: Iterable[Record]) -> list[LabelledPhoto]:
    """The pages that have results. Label formats have no place for errors."""
    return [
        LabelledPhoto.of(record["image"], Detections.from_dict(record), record.get("page"))
        for record in records
        if "error" not in record
    ]


def is_folder(output: Path, format: LabelFormat) -> bool:
    """Whether `format` makes a folder of `output`."""
    return format not in ONE_FILE_FORMATS and output.suffix.lower() != ".zip"


def rehearse(photos: Sequence[str], output: Path, format: LabelFormat) -> None:
    """Raise now what would otherwise come after hours of work, such as two photos with one name."""
    if output.exists() and output.is_dir() != is_folder(output, format):
        kind = "folder" if is_folder(output, format) else "file"
        raise OutputError(f"{output}: {format} labels need a {kind}, and this is not one")
    if format not in ONE_FILE_FORMATS:
        blank = [LabelledPhoto(Path(p), size=(1, 1), detected=True, missing=True) for p in photos]
        with tempfile.TemporaryDirectory() as folder:
            write_labels(blank, Path(folder, "rehearsal.zip"), format)
