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


def find_photos(paths: Iterable[StrPath], *, skip: Iterable[StrPath | None] = ()) -> list[Path]:
    """Files as given, and the images in and below folders, sorted; each once.

    Hidden entries inside a folder are passed over, and so are the sub-folders in `skip`, so that
    a second run does not take the first one's pictures for photos.
    """
    skipped = {Path(folder).resolve() for folder in skip if folder is not None}
    photos: list[Path] = []
    for path in map(Path, paths):
        inside = list(_walk(path, skipped)) if path.is_dir() else [path]
        if not inside:
            raise ImageError(f"{path}: no images in this folder")
        photos += inside
    return list(dict.fromkeys(photos))


def output_paths(photos: Sequence[Path], folder: StrPath, suffix: str) -> dict[Path, Path]:
    """A distinct path in `folder` for each photo, none of them an input.

    Sub-folders are mirrored from the photos' common parent. Photos that differ only in suffix
    keep it (`a.jpg.png`, `a.webp.png`).
    """
    absolute = [Path(os.path.abspath(photo)) for photo in photos]  # noqa: PTH100 (keeps links)
    root = os.path.commonpath([photo.parent for photo in absolute]) if photos else ""
    names = [photo.relative_to(root) for photo in absolute]
    stems = [name.parent / name.stem for name in names]
    if len({str(stem).casefold() for stem in stems}) < len(stems):
        stems = names
    outputs = [Path(folder, f"{stem}{suffix}") for stem in stems]
    refuse_to_overwrite(outputs, photos)
    return dict(zip(photos, outputs, strict=True))


def _walk(folder: Path, skipped: set[Path]) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            if not entry.is_symlink() and entry.resolve() not in skipped:
                yield from _walk(entry, skipped)
        elif entry.suffix.lower() in IMAGE_SUFFIXES:
            yield entry
