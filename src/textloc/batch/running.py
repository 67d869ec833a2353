"""A batch: some photos, a detector's options, and where the results go."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from textloc.batch import locations
from textloc.batch.pictures import picture_places
from textloc.batch.records import Record, failure
from textloc.batch.sources import Identities, gather
from textloc.batch.tasks import Task, perform
from textloc.errors import OptionError, OutputError, require_extra
from textloc.files import StrPath, refuse_existing, refuse_to_overwrite
from textloc.options import PAGED_FORMATS, LabelFormat, Options, check_choice

if TYPE_CHECKING:
    from textloc.batch.journals import Journal

Results = Generator[list[Record]]
# Takes each photo's records as they come, with the number of photos, and passes them on.
Watcher = Callable[[Iterable[list[Record]], int], Iterable[list[Record]]]


class Summary(NamedTuple):
    """How many photos an output holds, how many were there already, and how many failed."""

    photos: int
    resumed: int
    failed: int


class Batch:
    """Photos to search. Iterating gives each one's records, in order; `save` writes them.

    Args:
        paths: photos and folders, as paths or URIs.
        draw: a folder for each photo with its words and lines outlined.
        explain: a folder for a sheet of the method's stages on each photo.
        overwrite: replace an existing output, and files in the way of the pictures.
        ray: the address of a Ray cluster to run on; `"local"` starts one.
        model, threads, options: as for `Detector`. The threads are shared among the workers.
    """

    def __init__(
        self,
        paths: Iterable[StrPath] | StrPath,
        *,
        draw: StrPath | None = None,
        explain: StrPath | None = None,
        overwrite: bool = False,
        ray: str | None = None,
        model: StrPath | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        if ray is not None:
            require_extra("ray", "ray", "pyarrow")
        self._ray, self._overwrite, self._threads = ray, overwrite, threads
        self._options = Options(
            model=None if model is None else Path(model),
            threads=1 if threads is None else threads,
            **options,
        )
        asked = {"draw": draw, "explain": explain}
        self._folders = {kind: os.fspath(path) for kind, path in asked.items() if path is not None}
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        self.photos = gather(paths, skip=[*self._folders.values()])
        suffixes = {"draw": ".jpg", "explain": ".stages.jpg"}
        self._places = {
            kind: picture_places(self.photos, folder, suffixes[kind])
            for kind, folder in self._folders.items()
        }

    def __len__(self) -> int:
        return len(self.photos)

    def __iter__(self) -> Results:
        return self.results()

    def results(self, format: LabelFormat = "jsonl") -> Results:
        """Each photo's records. A photo that `format` cannot hold gets an error record."""
        return self._run(range(len(self)), format)

    def save(
        self,
        output: StrPath,
        format: LabelFormat = "jsonl",
        *,
        resume: bool = False,
        watch: Watcher = lambda results, total: results,
    ) -> Summary:
        """Write the results as they come. With `resume`, add only what `output` lacks."""
        from textloc.batch.journals import FileJournal, PartsJournal

        check_choice("format", format, LabelFormat)
        if format != "jsonl" and any(map(locations.is_uri, [os.fspath(output), *self.photos])):
            raise OptionError(f"{format} is for local files; with a URI, the format is jsonl")
        if locations.is_uri(location := os.fspath(output)):
            return self._fill(PartsJournal(location, self._settings()), format, resume, watch)
        refuse_to_overwrite([output], [*self.photos, *filter(None, [self._options.model])])
        if format == "jsonl":
            return self._fill(FileJournal(Path(output), self._settings()), format, resume, watch)
        return self._save_labels(Path(output), format, resume, watch)

    def _save_labels(
        self, output: Path, format: LabelFormat, resume: bool, watch: Watcher
    ) -> Summary:
        """Other formats are made at the end, from a journal that lasts until then."""
        from textloc.batch import labelling
        from textloc.batch.journals import FileJournal
        from textloc.labels import write_labels

        labelling.rehearse(self.photos, output, format)
        if output.is_file() and output.stat().st_size and not self._overwrite:
            refuse_existing([output])
        inside = labelling.is_folder(output, format)
        path = output / ".partial.jsonl" if inside else Path(f"{output}.partial.jsonl")
        journal = FileJournal(path, self._settings())
        summary = self._fill(journal, format, resume, watch)
        records = journal.records() if path.exists() else ()
        write_labels(labelling.labelled(records), output, format, overwrite=self._overwrite)
        journal.delete()
        return summary

    def _fill(self, journal: Journal, format: LabelFormat, resume: bool, watch: Watcher) -> Summary:
        with closing(journal):
            kept = journal.begin(resume=resume, overwrite=self._overwrite)
            pending, resumed, failed = self._pending(kept, journal.location)
            with closing(self._run(pending, format)) as results:
                for records in watch(results, len(pending)):
                    journal.append(records)
                    failed += "error" in records[0]
        return Summary(resumed + len(pending), resumed, failed)

    def _pending(self, kept: Iterable[Record], output: str) -> tuple[Sequence[int], int, int]:
        """The indices of the photos to do, and how many were done and failed before."""
        identity, done, failed = Identities(), set(), 0
        missing, reachable = None, False
        for record in kept:
            done.add(identity(photo := record["image"]))
            failed += "error" in record
            if not reachable and "error" not in record:
                missing, reachable = photo, locations.is_uri(photo) or locations.exists(photo)
        if not done:
            return range(len(self)), 0, 0
        if missing and not reachable:
            raise OutputError(
                f"{output}: cannot be resumed: none of its photos, such as {missing}, is found "
                "from here; run the command in the folder where it was started"
            )
        pending = [index for index, photo in enumerate(self.photos) if identity(photo) not in done]
        return pending, len(done), failed

    def _run(self, indices: Sequence[int], format: LabelFormat) -> Results:
        if not indices:
            return
        with closing(self._perform(map(self._task, indices), len(indices))) as results:
            for records in results:
                if len(records) > 1 and format not in PAGED_FORMATS:
                    cause = f"{format} cannot hold pages; use jsonl or csv"
                    records = failure(records[0]["image"], cause)
                yield records

    def _perform(self, tasks: Iterable[Task], count: int) -> Results:
        """Each way of running is imported on use, so that one photo is quick."""
        if self._ray is None and len(self) == 1:
            from textloc.detector import Detector

            chosen: dict[str, Any] = asdict(self._options) | {"threads": self._threads}
            detector = Detector(**chosen)
            yield from (perform(task, detector) for task in tasks)
            return
        from textloc.batch.delegating import run_in_pool
        from textloc.batch.pool import usable_cores

        options = replace(self._options, threads=self._threads or usable_cores())
        if self._ray is None:
            yield from run_in_pool(tasks, count, options)
        else:
            from textloc.batch.cluster import run_on_ray

            yield from run_on_ray(tasks, count, options, self._ray, self._threads)

    def _task(self, index: int) -> Task:
        places = {kind: places[index] for kind, places in self._places.items()}
        name = self.photos[index]
        return Task(name, locations.absolute(name), **places, overwrite=self._overwrite)

    def _settings(self) -> dict[str, Any]:
        from textloc.batch.settings import fingerprint

        pictures = {kind: kind in self._folders for kind in ("draw", "explain")}
        return fingerprint(self._options) | pictures
