"""Finding the photos that paths name, and naming what is written for each."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from textloc.errors import ImageError
from textloc.files import StrPath, refuse_to_overwrite

IMAGE_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in (
        *("jpg", "jpeg", "jpe", "jfif", "png", "webp", "tif", "tiff", "bmp", "gif"),
        *("avif", "heic", "heif", "hif", "ppm", "pgm", "pbm", "pnm", "jp2"),
    )
)
VIDEO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in (
        *("mp4", "m4v", "mov", "mkv", "webm", "avi", "mpg", "mpeg"),
        *("ts", "mts", "m2ts", "flv", "wmv", "ogv", "3gp", "mxf"),
    )
)


def find_photos(
    paths: Iterable[StrPath], *, skip: Iterable[StrPath | None] = (), videos: bool = False
) -> list[Path]:
    """Files as given, and the images (and `videos`) in and below folders, sorted; each once.

    Hidden entries inside a folder are passed over, and so are the sub-folders in `skip`, so that
    a second run does not take the first one's pictures for photos.
    """
    skipped = {Path(folder).resolve() for folder in skip if folder is not None}
    suffixes = IMAGE_SUFFIXES | VIDEO_SUFFIXES if videos else IMAGE_SUFFIXES
    photos: list[Path] = []
    for path in map(Path, paths):
        inside = list(_walk(path, skipped, suffixes)) if path.is_dir() else [path]
        if not inside:
            raise ImageError(f"{path}: no images{' or videos' * videos} in this folder")
        photos += inside
    return list(dict.fromkeys(photos))


def output_paths(photos: Sequence[Path], folder: StrPath, suffix: str) -> dict[Path, Path]:
    """A distinct path in `folder` for each photo, none of them an input.

    Sub-folders are mirrored from the photos' common parent. Photos that differ only in suffix
    keep it (`a.jpg.png`, `a.webp.png`).
    """
    outputs = [Path(folder, f"{stem}{suffix}") for stem in distinct_stems(mirrored(photos))]
    refuse_to_overwrite(outputs, photos)
    return dict(zip(photos, outputs, strict=True))


def origin(photo: str, page: int | None) -> dict[str, str | int]:
    """The fields that begin each JSON record of a photo."""
    return {"image": photo} if page is None else {"image": photo, "page": page}


def mirrored(photos: Iterable[Path]) -> list[Path]:
    """Each photo's path from their common parent."""
    paths = [Path(os.path.abspath(photo)) for photo in photos]  # noqa: PTH100 (keeps links)
    root = os.path.commonpath({path.parent for path in paths}) if paths else ""
    return [path.relative_to(root) for path in paths]


def distinct_stems(paths: list[Path]) -> list[Path]:
    """The paths without their suffixes, unless only those tell some of them apart."""
    stems = [path.parent / path.stem for path in paths]
    return stems if are_distinct(stems) else paths


def are_distinct(paths: Sequence[Path]) -> bool:
    """Whether they stay apart on a file system that ignores letter case."""
    return len({str(path).casefold() for path in paths}) == len(paths)


def _walk(folder: Path, skipped: set[Path], suffixes: frozenset[str]) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            if not entry.is_symlink() and entry.resolve() not in skipped:
                yield from _walk(entry, skipped, suffixes)
        elif entry.suffix.lower() in suffixes:
            yield entry
