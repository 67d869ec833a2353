"""Files wherever they are: a path, or a URI that Ray Data's storage layer, Arrow, can reach."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from textloc.errors import OptionError, OutputError, require_extra
from textloc.files import atomic_path

# The path is taken as written, so that keys with spaces or other scripts need no escapes.
_URI = re.compile(r"(?P<root>[a-z][a-z0-9+]+://[^/?]*)(?P<path>.*?)(?P<query>\?\w+=.*)?", re.S)
# Object stores show a file only once it is whole, and have no folders to make.
_OBJECT_STORES = ("s3", "gcs", "abfs")
_WEB_TIMEOUT = 60


def is_uri(location: str) -> bool:
    """Whether this is like `s3://bucket/key`, and not a path."""
    return "://" in location and _URI.fullmatch(location) is not None


def absolute(location: str) -> str:
    """The location as a process in another folder needs it."""
    return location if is_uri(location) else str(Path(location).absolute())


def split(location: str) -> tuple[str, str]:
    """The location less its settings (`?region=...`), and those settings."""
    uri = _URI.fullmatch(location)
    return (uri["root"] + uri["path"], uri["query"] or "") if uri else (location, "")


def join(folder: str, name: str) -> str:
    """The location of `name` inside `folder`."""
    start, query = split(folder)
    return f"{start.rstrip('/')}/{name}{query}"


def read(location: str, limit: int | None = None) -> bytes:
    """A file's content, or its first `limit` bytes. Raises `OSError`."""
    with _open(location) as file:
        return file.read(limit)


def write(location: str, content: bytes) -> None:
    """Write a file whole or not at all."""
    if not is_uri(location):
        with atomic_path(location) as scratch:
            scratch.write_bytes(content)
        return
    with writing(location):
        store, path = _resolve(location)
        folder, target = path.rpartition("/")[0], path
        if store.type_name not in _OBJECT_STORES:
            store.create_dir(folder)
            target = f"{folder}/.{secrets.token_hex(6)}.partial"
        with store.open_output_stream(target, compression=None) as file:
            file.write(content)
        if target != path:
            store.move(target, path)


def remove(uri: str) -> None:
    """Delete a file."""
    with writing(uri):
        store, path = _resolve(uri)
        store.delete_file(path)


def exists(location: str) -> bool:
    """Whether there is a file, as opposed to a folder or nothing."""
    if not is_uri(location):
        return os.path.isfile(location)  # noqa: PTH113 (never raises)
    store, path = _resolve(location)
    return store.get_file_info(path).is_file


def names_below(uri: str) -> list[str]:
    """The sorted paths, from `uri`, of the files in and below it. None if it is not a folder."""
    store, path = _resolve(uri)
    if exists(uri):
        return []
    from pyarrow.fs import FileSelector

    entries = store.get_file_info(FileSelector(path, allow_not_found=True, recursive=True))
    return sorted(entry.path[len(path) + 1 :] for entry in entries if entry.is_file)


def is_web(location: str) -> bool:
    """Whether this is a web address, which can be read but not listed or written."""
    return location.startswith(("http://", "https://"))


@contextmanager
def writing(location: str) -> Iterator[None]:
    """Whatever fails inside the block is a fault of the output, not of a photo."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"{location}: cannot write: {error}") from error


def _open(location: str) -> Any:
    if not is_uri(location):
        return Path(location).open("rb")
    if is_web(location):
        from urllib.request import urlopen

        return urlopen(location, timeout=_WEB_TIMEOUT)
    store, path = _resolve(location)
    return store.open_input_stream(path, compression=None)


def _resolve(uri: str) -> tuple[Any, str]:
    root, path, query = _URI.fullmatch(uri).groups("")  # type: ignore[union-attr]
    store, start = _store(f"{root}/{query}")
    return store, (start.rstrip("/") + path).rstrip("/")


@cache
def _store(root: str) -> tuple[Any, str]:
    require_extra("ray", "pyarrow")
    from pyarrow.fs import FileSystem

    if re.search(r"://[^/]*:[^/]*@", root):
        raise OptionError("a password in a URI would be copied to the results; set it outside")
    try:
        return FileSystem.from_uri(root)
    except (ValueError, ImportError, OSError) as error:
        raise OptionError(f"{root}: this location cannot be used: {error}") from error
