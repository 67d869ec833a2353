"""A batch: some photos, a detector's options, and where the results go."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from textloc.batch.tasks import Record, Task, perform
from textloc.detections import Detections
from textloc.detector import Detector
from textloc.errors import OutputError
from textloc.files import StrPath, refuse_to_overwrite, write_text
from textloc.labels.names import LabelFormat
from textloc.photos import find_photos, output_paths


def json_lines(records: Iterable[Record]) -> str:
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return text.encode(errors="backslashreplace").decode()


def labelled(records: Iterable[Record]) -> list[Any]:
    from textloc.labels import LabelledPhoto

    good = (record for record in records if "error" not in record)
    return [LabelledPhoto.of(r["image"], Detections.from_dict(r), r.get("page")) for r in good]


class Batch:
    """The photos that `paths` name, to be searched with `Detector`'s options."""

    def __init__(
        self,
        paths: Iterable[StrPath],
        *,
        draw: StrPath | None = None,
        explain: StrPath | None = None,
        overwrite: bool = False,
        **options: Any,
    ) -> None:
        self.photos = find_photos(paths, skip=[draw, explain])
        self._drawn = output_paths(self.photos, draw, ".jpg") if draw else {}
        self._sheets = output_paths(self.photos, explain, ".stages.jpg") if explain else {}
        self._overwrite, self._options = overwrite, options

    def __len__(self) -> int:
        return len(self.photos)

    def __iter__(self) -> Iterator[list[Record]]:
        detector = Detector(**self._options)
        for photo in self.photos:
            places = [str(p[photo]) if p else None for p in (self._drawn, self._sheets)]
            task = Task(photo.as_posix(), str(photo), places[0], places[1], self._overwrite)
            yield perform(task, detector)

    def save(self, output: StrPath, format: LabelFormat, *, watch: Callable[..., Any]) -> None:
        refuse_to_overwrite([output], self.photos)
        if Path(output).is_file() and not self._overwrite:
            raise OutputError(f"{output}: exists; replace it with --overwrite")
        records = [record for photo in watch(self, len(self)) for record in photo]
        if format == "jsonl":
            write_text(output, json_lines(records))
        else:
            from textloc.labels import write_labels

            write_labels(labelled(records), output, format)
