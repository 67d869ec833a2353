"""A batch's records as label files."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from textloc.batch.records import Record
from textloc.detections import Detections
from textloc.errors import OutputError
from textloc.labels import LabelledPhoto, write_labels
from textloc.labels.names import ONE_FILE_FORMATS, LabelFormat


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


def save_labels(
    records: Iterable[Record], output: Path, format: LabelFormat, *, overwrite: bool
) -> None:
    """Write the labels. In a folder, files of the same names are replaced only if `overwrite`."""
    if not (overwrite and is_folder(output, format)):
        write_labels(labelled(records), output, format)
        return
    # Beside the output, so that the paths to the photos hold there too.
    with tempfile.TemporaryDirectory(prefix=".", dir=output.resolve().parent) as staging:
        write_labels(labelled(records), staging, format)
        for file in [path for path in Path(staging).rglob("*") if path.is_file()]:
            target = output / file.relative_to(staging)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
