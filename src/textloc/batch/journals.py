"""JSON Lines that can be cut off at any moment, and continued with each photo exactly once.

The results are their own record of progress, so the two cannot disagree. Beside them lie the
settings that they were made with. Nothing is changed until the first new result arrives.
"""

import json
import os
import re
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path

from textloc.batch import locations
from textloc.batch.records import Record, json_lines
from textloc.batch.settings import Settings, differences
from textloc.errors import OutputError

_PART = re.compile(r"part-(\d{7})\.jsonl")


class Journal(ABC):
    """Call `begin`, then `append` for each photo, and `close` whatever happens."""

    def __init__(self, location: str, settings_location: str, settings: Settings) -> None:
        self.location, self._settings_location = location, settings_location
        self._settings, self._fresh = settings, True

    def begin(self, *, resume: bool, overwrite: bool) -> Iterable[Record]:
        """The records that are kept from before. Raises if there are some, and neither flag."""
        if self._is_empty() or (overwrite and not resume):
            return ()
        if not resume:
            raise OutputError(
                f"{self.location}: exists; add --resume to continue it, or --overwrite"
            )
        self._check_settings()
        self._fresh = False
        return self._recover()

    def append(self, records: list[Record]) -> None:
        """Add all the records of one photo."""
        if self._fresh:
            # In this order, old results are never found beside new settings.
            self._clear()
            locations.write(self._settings_location, json_lines([self._settings]))
            self._fresh = False
        self._write(json_lines(records))

    @abstractmethod
    def close(self) -> None:
        """Make what was appended last."""

    @abstractmethod
    def _is_empty(self) -> bool: ...

    @abstractmethod
    def _recover(self) -> Iterator[Record]:
        """The records of the photos that were written whole."""

    @abstractmethod
    def _clear(self) -> None: ...

    @abstractmethod
    def _write(self, lines: bytes) -> None: ...

    def _check_settings(self) -> None:
        try:
            changed = differences(
                json.loads(locations.read(self._settings_location)), self._settings
            )
        except (OSError, ValueError, AttributeError) as error:
            raise OutputError(
                f"{self.location}: cannot be resumed: its settings, in {self._settings_location}, "
                "are missing or damaged"
            ) from error
        if changed:
            raise OutputError(f"{self.location}: cannot be resumed: it was made with {changed}")

    def _parse(self, line: bytes, where: str) -> Record:
        with suppress(ValueError, RecursionError):
            match record := json.loads(line):
                case {"image": str()}:
                    return record
        raise OutputError(f"{self.location}: cannot be resumed: {where} is not a result; delete it")


class FileJournal(Journal):
    """One file, locked against a second run, that grows by a photo at a time."""

    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__(str(path), f"{path}.resume", settings)
        if path.exists() and not path.is_file():
            raise OutputError(f"{path}: cannot write: it exists and is not an ordinary file")
        self._path, self._created = path, not path.exists()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = FileIO(path, "a")
        except OSError as error:
            raise OutputError(f"{path}: cannot write: {error.strerror}") from error
        self._lock()

    def records(self) -> Iterator[Record]:
        """Everything in the file."""
        return (record for _, record in self._whole_lines())

    def close(self) -> None:
        if self._created and self._is_empty():
            self._path.unlink()
        with self._file:
            os.fsync(self._file)

    def delete(self) -> None:
        """Remove the closed file and its settings."""
        self._path.unlink(missing_ok=True)
        Path(self._settings_location).unlink(missing_ok=True)

    def _is_empty(self) -> bool:
        return os.fstat(self._file.fileno()).st_size == 0

    def _recover(self) -> Iterator[Record]:
        """Cut off an unfinished line, and a closing run of pages, which may lack its last."""
        kept, pages, pages_end = 0, list[Record](), 0
        for end, record in self._whole_lines():
            if pages and record["image"] != pages[0]["image"]:
                yield from pages
                kept, pages = pages_end, []
            if "page" in record:
                pages.append(record)
                pages_end = end
            else:
                kept = end
                yield record
        self._file.truncate(kept)

    def _whole_lines(self) -> Iterator[tuple[int, Record]]:
        with self._path.open("rb") as file:
            for number, line in enumerate(iter(file.readline, b""), 1):
                if line.endswith(b"\n") and line.strip():
                    yield file.tell(), self._parse(line, f"line {number}")

    def _clear(self) -> None:
        self._file.truncate(0)

    def _write(self, lines: bytes) -> None:
        whole = self._file.seek(0, os.SEEK_END)
        try:
            while lines:
                lines = lines[self._file.write(lines) :]
        except OSError as error:
            self._file.truncate(whole)
            raise OutputError(
                f"{self._path}: cannot write: {error.strerror}; make room, then add --resume"
            ) from error

    def _lock(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self._file.close()
                raise OutputError(f"{self._path}: another run is writing it") from None
            except OSError:
                pass  # Some network file systems have no locks.


class PartsJournal(Journal):
    """A folder of numbered files, each written whole, since an object store cannot append."""

    PART_BYTES, PART_SECONDS = 16 * 2**20, 60.0

    def __init__(self, uri: str, settings: Settings) -> None:
        super().__init__(uri, locations.join(uri, "_textloc.resume"), settings)
        if locations.exists(uri):
            raise OutputError(f"{uri}: results at a URI are a folder of parts, and this is a file")
        names = locations.names_below(uri)
        self._parts = [name for name in names if _PART.fullmatch(name)]
        self._unwritten, self._due = bytearray(), time.monotonic() + self.PART_SECONDS

    def close(self) -> None:
        if self._unwritten:
            number = int(_PART.sub(r"\1", self._parts[-1])) + 1 if self._parts else 0
            lines, self._unwritten = bytes(self._unwritten), bytearray()
            locations.write(locations.join(self.location, name := f"part-{number:07}.jsonl"), lines)
            self._parts.append(name)
        self._due = time.monotonic() + self.PART_SECONDS

    def _is_empty(self) -> bool:
        return not self._parts

    def _recover(self) -> Iterator[Record]:
        for name in self._parts:
            lines = locations.read(locations.join(self.location, name)).splitlines()
            yield from (self._parse(line, f"a line of {name}") for line in lines)

    def _clear(self) -> None:
        while self._parts:
            locations.remove(locations.join(self.location, self._parts.pop()))

    def _write(self, lines: bytes) -> None:
        self._unwritten += lines
        if len(self._unwritten) >= self.PART_BYTES or time.monotonic() >= self._due:
            self.close()
