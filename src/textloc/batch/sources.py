"""Which photos a batch holds."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from textloc.batch import locations
from textloc.errors import ImageError, OptionError
from textloc.files import StrPath
from textloc.photos import IMAGE_SUFFIXES, find_photos


def gather(paths: Iterable[StrPath], *, skip: Sequence[str] = ()) -> list[str]:
    """The photos at paths and URIs, each once however it is spelled, less the folders in `skip`."""
    photos: dict[str, str] = {}
    identity = Identities()
    for given in paths:
        if locations.is_uri(path := os.fspath(given)):
            found: Iterable[str] = _at_uri(path, skip)
        else:
            found = (photo.as_posix() for photo in find_photos([path], skip=skip))
        for photo in found:
            photos.setdefault(identity(photo), photo)
    return list(photos.values())


def read_list(location: str) -> list[str]:
    """The paths in a text file, one on each line; `-` is standard input."""
    content = sys.stdin.buffer.read() if location == "-" else locations.read(location)
    if b"\0" in content:
        raise OptionError(f"{location}: not a list of paths in UTF-8, one on each line")
    lines = content.decode("utf-8-sig", "surrogateescape").replace("\r", "\n").split("\n")
    return [path for line in lines if (path := _unpadded(line))]


class Identities:
    """Gives one key for every spelling of a photo's path. A link to a photo is its own photo."""

    def __init__(self) -> None:
        self._real = lru_cache(maxsize=256)(os.path.realpath)

    def __call__(self, photo: str) -> str:
        if locations.is_uri(photo):
            return photo
        folder, name = os.path.split(photo)
        return f"{self._real(folder)}/{name}"


def _unpadded(line: str) -> str:
    """Spaces and quotes around a path are dropped, unless they are part of a file's name."""
    bare = line.strip().strip('"')
    return line if bare and bare != line and os.path.lexists(line) else bare


def _at_uri(uri: str, skip: Sequence[str]) -> list[str]:
    if locations.is_web(uri) or _is_photo(locations.split(uri)[0]):
        return [uri]
    return list(_below(uri, skip)) or _lone_file(uri)


def _below(uri: str, skip: Sequence[str]) -> Iterator[str]:
    root, *others = (locations.split(folder)[0].rstrip("/") + "/" for folder in (uri, *skip))
    skipped = tuple(folder for folder in others if folder != root and folder.startswith(root))
    for name in locations.names_below(uri):
        if _is_photo(name) and "/." not in f"/{name}" and not (root + name).startswith(skipped):
            yield locations.join(uri, name)


def _lone_file(uri: str) -> list[str]:
    if not locations.exists(uri):
        raise ImageError(f"{uri}: no images at this location")
    return [uri]


def _is_photo(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in IMAGE_SUFFIXES
