"""Writing labels or results as one file, or as a folder or zip with a file for each photo."""

import os
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from textloc.errors import LabelError, OptionError, OutputError
from textloc.files import StrPath, atomic_path, refuse_to_overwrite
from textloc.labels.entries import moved
from textloc.labels.formats import coco, icdar, jsonl, labelme, paddle, spreadsheet, voc, yolo
from textloc.labels.frames import read_header
from textloc.labels.photo import LabelledPhoto
from textloc.options import ONE_FILE_FORMATS, PAGED_FORMATS, LabelFormat, check_choice
from textloc.photos import are_distinct, distinct_stems, mirrored

_ONE_FILE: dict[str, Callable[[Sequence[LabelledPhoto]], str]] = {
    "jsonl": jsonl.write,
    "csv": spreadsheet.write,
    "paddle": paddle.write,
    "coco": coco.write,
}
_PER_PHOTO: dict[str, tuple[str, Callable[[LabelledPhoto], str]]] = {
    "yolo": (".txt", yolo.write_boxes),
    "yolo-obb": (".txt", yolo.write_quads),
    "voc": (".xml", voc.write),
    "labelme": (".json", labelme.write),
}
_WITH_SIZES = ("coco", *_PER_PHOTO)


def write_labels(
    photos: Iterable[LabelledPhoto],
    destination: StrPath,
    format: LabelFormat,
    *,
    submission: bool | None = None,
    overwrite: bool = False,
    inputs: Iterable[StrPath] = (),
) -> None:
    """Write labels or results, naming the photos relative to what is written.

    Args:
        destination: a file; or, for a format with a file for each photo, a folder or a `.zip`.
        submission: whether ICDAR files are results (`res_*.txt`) or ground truth (`gt_*.txt`).
            By default, a detector's words are results.
        overwrite: replace label files that are already in the folder, which is otherwise an error.
        inputs: files that must not be written over, besides the photos.
    """
    photos, destination = _prepared(photos, format), Path(destination)
    inputs = [*inputs, *(photo.image for photo in photos)]
    refuse_to_overwrite([destination], inputs)
    if format in ONE_FILE_FORMATS:
        _save(destination, labels_text(photos, format, folder=destination.parent))
        return

    zipped = destination.suffix.lower() == ".zip"
    if format in _PER_PHOTO:
        files = _files_for_each(photos, format, destination, zipped)
    else:
        files = _icdar_files(photos, format, submission)
    if zipped:
        with atomic_path(destination) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for name, text in files.items():
                archive.writestr(_encode(name).decode(), _encode(text), zipfile.ZIP_DEFLATED)
    else:
        refuse_to_overwrite((destination / name for name in files), inputs)
        _save_in_folder(destination, files, overwrite)


def labels_text(
    photos: Iterable[LabelledPhoto], format: LabelFormat, *, folder: StrPath = "."
) -> str:
    """The content of a one-file format, with the photos named relative to `folder`."""
    photos = _prepared(photos, format)
    if format not in _ONE_FILE:
        raise OptionError(f"{format} has a file for each photo; give a folder or .zip as --output")
    start = Path(folder).resolve()
    return _encode(_ONE_FILE[format]([_seen_from(start, photo) for photo in photos])).decode()


def _prepared(photos: Iterable[LabelledPhoto], format: str) -> list[LabelledPhoto]:
    """The photos with what `format` needs filled in, or an error if it cannot hold them."""
    check_choice("format", format, LabelFormat)
    prepared = []
    for photo in photos:
        if photo.page and format not in PAGED_FORMATS:
            raise OptionError(f"{photo.image}: {format} cannot hold pages; use jsonl or csv")
        if photo.size is None and format in _WITH_SIZES:
            if photo.missing:
                raise LabelError(
                    f"{photo.image}: {format} needs the photo's size, and it was not found; "
                    "give the photos' folder with --images"
                )
            photo = replace(photo, size=read_header(photo.image).size)
        prepared.append(photo)
    return prepared


def _files_for_each(
    photos: Sequence[LabelledPhoto], format: str, destination: Path, zipped: bool
) -> dict[str, str]:
    suffix, write = _PER_PHOTO[format]
    paths, for_yolo = mirrored(photo.image for photo in photos), format.startswith("yolo")
    # YOLO finds a label file only by the photo's stem.
    stems = [path.with_suffix("") for path in paths] if for_yolo else distinct_stems(paths)
    names = [Path(f"{stem}{suffix}") for stem in stems]
    companions = yolo.CLASS_LIST if for_yolo else {}
    _refuse_clashes(photos, names, companions)
    home = (destination.parent if zipped else destination).resolve()
    files = {
        name.as_posix(): write(_seen_from(home if zipped else home / name.parent, photo))
        for name, photo in zip(names, photos, strict=True)
    }
    return companions | files


def _icdar_files(
    photos: Sequence[LabelledPhoto], format: str, submission: bool | None
) -> dict[str, str]:
    if submission is None:
        submission = any(photo.detected for photo in photos)
    dialect = icdar.Dialect(
        boxes=format == "icdar2013",
        scripts=format == "mlt" and not submission,
        scores=format == "mlt" and submission,
    )
    # The competition wants no folders, so they appear only where names would clash without them.
    stems = [Path(photo.image.stem) for photo in photos]
    stems = (
        stems if are_distinct(stems) else distinct_stems(mirrored(photo.image for photo in photos))
    )
    prefix = "res" if submission else "gt"
    names = [stem.with_name(f"{prefix}_{stem.name}.txt").as_posix() for stem in stems]
    _refuse_clashes(photos, names)
    write = partial(dialect.write, submission=submission)
    return {name: write(_stored(photo).words) for name, photo in zip(names, photos, strict=True)}


def _stored(photo: LabelledPhoto) -> LabelledPhoto:
    """The competition's coordinates are those of the stored pixels."""
    if photo.missing or not photo.image.is_file():
        return photo
    header = read_header(photo.image)
    if header.orientation == 1:
        return photo
    return replace(photo, words=tuple(moved(word, header.to_stored) for word in photo.words))


def _seen_from(folder: Path, photo: LabelledPhoto) -> LabelledPhoto:
    if photo.missing:
        return photo
    # A photo that is a link keeps its own name, which is how labels and results are paired.
    path = photo.image.parent.resolve() / photo.image.name
    if path.anchor != folder.anchor:
        return replace(photo, image=path)
    return replace(photo, image=Path(os.path.relpath(path, folder)))


def _refuse_clashes(
    photos: Sequence[LabelledPhoto], names: Iterable[StrPath], taken: Iterable[str] = ()
) -> None:
    owners: dict[str, object] = dict.fromkeys(taken, "the list of classes")
    for photo, name in zip(photos, names, strict=True):
        if (key := str(name).casefold()) in owners:
            raise OutputError(f"{photo.image} and {owners[key]} would share {name}; rename it")
        owners[key] = photo.image


def _save_in_folder(folder: Path, files: Mapping[str, str], overwrite: bool) -> None:
    """Files of these names may be someone's own labels, so they are all checked first."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder}: this format needs a folder or a .zip, and this is a file")
    new = {}
    for name, text in files.items():
        if not (path := folder / name).exists() or overwrite:
            new[path] = text
        elif path.read_bytes() != _encode(text):
            raise OutputError(f"{path}: other labels are here; replace them with --overwrite")
    for path, text in new.items():
        _save(path, text)


def _save(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(_encode(text))


def _encode(text: str) -> bytes:
    # A file name that is not valid Unicode becomes an escape, which JSON reads back as it was.
    return text.encode(errors="backslashreplace")
