"""Finding the photo, or the labelled entry, that a name in a label file means."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from unicodedata import normalize

from textloc.errors import LabelError
from textloc.photos import IMAGE_SUFFIXES


def image_suffix(name: str) -> str:
    """The name's suffix in lower case, or nothing if that is not an image's."""
    suffix = name[name.rfind(".") :].lower()
    return suffix if suffix in IMAGE_SUFFIXES else ""


def name_key(name: str) -> tuple[str, ...]:
    """A path's parts, less its suffix and whatever differs from one system to the next."""
    stem = name[: len(name) - len(image_suffix(name))]
    return tuple(normalize("NFC", stem).casefold().split("/"))


class NameIndex[Item]:
    """Looks items up by the end of their path: the file's stem, and as many folders as agree."""

    def __init__(self, named: Iterable[tuple[str, Item]]) -> None:
        self._by_stem: dict[str, list[tuple[str, Item]]] = defaultdict(list)
        self._by_tail: dict[tuple[str, ...], list[tuple[str, Item]]] = defaultdict(list)
        for pair in named:
            self._by_stem[name_key(pair[0])[-1]].append(pair)
        for namesakes in self._by_stem.values():
            for pair in namesakes if len(namesakes) > 1 else ():
                for tail in _tails(name_key(pair[0])):
                    self._by_tail[tail].append(pair)

    def find(self, name: str, where: str) -> Item | None:
        """The item that `name`, read at `where`, means. Raises if several fit equally."""
        key = name_key(name)
        fitting = self._by_stem.get(key[-1], [])
        if len(fitting) > 1:
            fitting = next(self._by_tail[tail] for tail in _tails(key) if tail in self._by_tail)
            suffix = image_suffix(name)
            fitting = [pair for pair in fitting if image_suffix(pair[0]) == suffix] or fitting
        if len(fitting) > 1:
            fitting = [pair for pair in fitting if pair[0] == name] or fitting
        if len(fitting) > 1:
            raise LabelError(f"{where}: {name} could be {fitting[0][0]} or {fitting[1][0]}")
        return fitting[0][1] if fitting else None


class PhotoFinder:
    """Finds photos in `images` if that is given, or else in the usual places around the labels."""

    def __init__(self, labels: Path, images: Path | None) -> None:
        if images is not None and not images.is_dir():
            raise LabelError(f"{images}: no such folder of photos")
        self._images = images
        places = [(images, True)] if images else _usual_places(labels)
        self._places = [(folder, deep) for folder, deep in places if folder.is_dir()]
        self._index = cache(_index_photos)

    def find(self, names: Sequence[str], folder: Path, where: str) -> Path | None:
        """The photo with the first of `names` that fits; `folder` holds the label file."""
        for name in names:
            if photo := self._at_path(name, folder) or self._by_name(name, where):
                return Path(photo)
        return None

    def _at_path(self, name: str, folder: Path) -> str | None:
        if self._images:
            # With the photos' folder given, a path that leads out of it is a stale one.
            starts = [] if name.startswith(("/", "../")) else [str(self._images)]
        else:
            # PPOCRLabel starts from the folder above, and `detect` from the working directory.
            starts = [str(folder), f"{folder}/..", ""]
        # `os.path`, since making a `Path` for each guess would take longer than trying it.
        paths = (os.path.join(start, name) for start in starts if "." in name)  # noqa: PTH118
        return next(filter(os.path.isfile, paths), None)

    def _by_name(self, name: str, where: str) -> str | None:
        for folder, deep in self._places:
            photo = self._index(folder, deep).find(name, where)
            if photo and image_suffix(name) in ("", image_suffix(photo)):
                return photo
        return None


def photos_in(folder: Path, deep: bool) -> Iterator[str]:
    """The paths of a folder's photos, as strings, which are much quicker to make than `Path`s."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if deep and not name.startswith("."))
        start = Path(parent).as_posix()
        for name in sorted(files):
            if image_suffix(name) and not name.startswith("."):
                yield f"{start}/{name}"


def images_for_labels(parts: Sequence[str]) -> list[str]:
    """YOLO's convention: a path with its last `labels` folder changed to `images`."""
    changed = list(parts)
    if "labels" in changed:
        changed[len(changed) - 1 - changed[::-1].index("labels")] = "images"
    return changed


def _usual_places(labels: Path) -> list[tuple[Path, bool]]:
    """Folders to search in turn, each with whether to go into its sub-folders."""
    home = (labels if labels.is_dir() else labels.parent).absolute()
    places = [(home, labels.is_dir()), (home / "images", True)]
    if "labels" in home.parts:
        places.append((Path(*images_for_labels(home.parts)), True))
    return places + [(home.parent / name, True) for name in ("images", "JPEGImages")]


def _index_photos(folder: Path, deep: bool) -> NameIndex[str]:
    return NameIndex((photo, photo) for photo in photos_in(folder, deep))


def _tails(key: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return (key[start:] for start in range(len(key)))
