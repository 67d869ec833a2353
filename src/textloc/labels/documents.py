"""The label files in a path, folder or zip, and errors that say where in them a fault lies."""

import codecs
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from textloc.errors import LabelError
from textloc.files import StrPath

LABEL_SUFFIXES = (".txt", ".gt", ".xml", ".json", ".jsonl", ".ndjson")
MAX_BYTES = 2 * 10**9
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class Document:
    """One label file. It tracks the line or item being read, so that errors can name it.

    Attributes:
        name: its path within the folder or zip that was given.
        folder: where the paths written in it start from.
        position: the line or item being read, as it follows the path in a message.
    """

    def __init__(self, path: str, name: str, folder: Path, read: Callable[[], bytes]) -> None:
        self.path, self.name, self.folder, self._read = path, name, folder, read
        stem, dot, suffix = name.rpartition(".")
        self.stem, self.suffix = (stem, dot + suffix.lower()) if dot else (name, "")
        self.position = ""

    @property
    def where(self) -> str:
        """The file, and the line or item being read."""
        return self.path + self.position

    def read(self) -> bytes:
        """The content, less any byte order mark."""
        try:
            return self._read().removeprefix(codecs.BOM_UTF8)
        except _DAMAGED_ZIP as error:
            cause = getattr(error, "strerror", None) or error
            raise LabelError(f"{self.path}: cannot be read: {cause}") from error

    def rows(self) -> Iterator[str]:
        """The lines that are not blank, stripped."""
        for line in self.each(self.read().splitlines(), "line"):
            if row := line.decode().lstrip("\ufeff").strip():
                yield row

    def each[Item](self, items: Iterable[Item], noun: str) -> Iterator[Item]:
        """Yield `items`, keeping count for `where`."""
        outer = self.position
        for number, item in enumerate(items, 1):
            self.position = f"{outer}, {noun} {number}"
            yield item
        self.position = outer

    def json(self) -> Any:
        """The content, parsed as JSON."""
        return json.loads(self.read())

    def xml(self) -> ElementTree.Element:
        """The content, parsed as XML."""
        return ElementTree.fromstring(self.read().lstrip())

    @contextmanager
    def parsing(self) -> Iterator[None]:
        """Turn what malformed content raises in the block into a `LabelError` with its place."""
        self.position = ""
        try:
            yield
        except (*_MALFORMED, ElementTree.ParseError) as error:
            raise LabelError(f"{self.where}: {self._cause(error)}") from error

    def _cause(self, error: Exception) -> str:
        match error:
            case UnicodeDecodeError():
                return "this is not UTF-8 text; save the file as UTF-8"
            case json.JSONDecodeError():
                line = "" if self.position else f" at line {error.lineno}"
                return f"malformed JSON{line}: {error.msg}"
            case ElementTree.ParseError():
                return f"malformed XML: {error}"
            case KeyError():
                return f"{error} is missing"
            case ValueError():
                return str(error)[:300]
        return f"a value is of the wrong kind ({error})"


@contextmanager
def open_documents(path: Path) -> Iterator[list[Document]]:
    """The files that may hold labels: a file itself, or those in and below a folder or zip."""
    if not path.exists():
        raise LabelError(f"{path}: no such file or folder")
    if path.is_dir():
        yield list(_in_folder(path))
    elif path.suffix.lower() != ".zip":
        _check_size(path, path.stat().st_size)
        # Kept once read, since a pipe can be read only once.
        yield [Document(str(path), path.name, path.parent, cache(path.read_bytes))]
    else:
        try:
            archive = zipfile.ZipFile(path)
        except _DAMAGED_ZIP as error:
            raise LabelError(f"{path}: not a zip file, or a damaged one") from error
        with archive:
            members = [item for item in archive.infolist() if _may_hold_labels(item.filename)]
            _check_size(path, sum(item.file_size for item in members))
            yield [
                Document(
                    f"{path}/{item.filename}",
                    item.filename.replace("\\", "/"),
                    path.parent,
                    partial(archive.read, item),
                )
                for item in members
            ]


def label_files(path: StrPath) -> list[Path]:
    """The files on disk that reading `path` may open: what an output must not replace."""
    path = Path(path)
    return [Path(document.path) for document in _in_folder(path)] if path.is_dir() else [path]


def _in_folder(root: Path) -> Iterator[Document]:
    for parent, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        folder = Path(parent)
        prefix = "".join(f"{part}/" for part in folder.relative_to(root).parts)
        for name in sorted(files):
            if _may_hold_labels(prefix + name):
                file = folder / name
                yield Document(str(file), prefix + name, folder, file.read_bytes)


def _may_hold_labels(name: str) -> bool:
    hidden = name.rpartition("/")[2].startswith(".") or "__MACOSX" in name
    return name.lower().endswith(LABEL_SUFFIXES) and not hidden


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise LabelError(f"{path}: more than the limit of 2 GB of labels; split the set")
