"""From a path to labelled photos: recognise the format, find the photos, put the words on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from textloc.errors import ImageError, LabelError
from textloc.files import StrPath
from textloc.labels.entries import Entry, moved
from textloc.labels.frames import Header, Size, read_header
from textloc.labels.locating import NameIndex, PhotoFinder, image_suffix, photos_in
from textloc.labels.photo import LabelledPhoto
from textloc.labels.recognising import read_entries
from textloc.options import Frame

# Labels may spill this far over a photo's edge, as a share of its size, and still be said to fit.
_SPILL = 0.02


def read_labels(
    path: StrPath,
    *,
    images: StrPath | None = None,
    need_photos: bool = True,
    frame: Frame | None = None,
) -> list[LabelledPhoto]:
    """The photos in a label file, folder or zip of any known format, with upright words.

    Args:
        images: the photos' folder, if the labels do not lead to it.
        need_photos: if false, and `images` is not given, photos that are not found are marked
            `missing` and their labels kept as written. Otherwise they are an error.
        frame: the pixels that the labels were made on, where a photo has an EXIF rotation.
            By default this is worked out for each photo.
    """
    return _read(path, [], images, need_photos, frame)[0]


def read_with_results(
    labels: StrPath,
    results: Sequence[StrPath],
    *,
    images: StrPath | None = None,
    need_photos: bool = False,
) -> tuple[list[LabelledPhoto], list[list[LabelledPhoto]]]:
    """Labelled photos, and the same photos as each of several result files has them.

    A photo that results leave out has no detections. Results for an unlabelled photo are an error.
    """
    truth, *found = _read(labels, results, images, need_photos, None)
    return truth, found


def _read(
    labels: StrPath,
    results: Sequence[StrPath],
    images: StrPath | None,
    need_photos: bool,
    frame: Frame | None,
) -> list[list[LabelledPhoto]]:
    need_photos = need_photos or images is not None
    finder = PhotoFinder(Path(labels), None if images is None else Path(images))
    truth = read_entries(Path(labels))
    if truth[0].coco_id is not None and not truth[0].names:
        raise LabelError(f"{labels}: COCO results name no photos; give them as --results")
    photos = [finder.find(entry.names, entry.folder, entry.where) for entry in truth]
    if truth[0].scaled:
        for entry, photo in list(_unlabelled_neighbours(truth[0], photos)):
            truth.append(entry)
            photos.append(photo)
    _refuse_repeats(truth, photos)

    columns = [truth]
    for path in results:
        columns.append(aligned := _align(read_entries(Path(path)), truth, photos))
        if not all(photos) and images is None:
            # Only the photo can tell whether labels on stored pixels need turning.
            nearby = PhotoFinder(Path(path), None)
            photos = [
                photo or nearby.find(entry.names, entry.folder, entry.where)
                for photo, entry in zip(photos, aligned, strict=True)
            ]
    if need_photos:
        _refuse_missing(truth, photos, images)

    placed: list[list[LabelledPhoto]] = [[] for _ in columns]
    for photo, *entries in zip(photos, *columns, strict=True):
        header = _header(photo, entries, need_photos)
        for column, entry in zip(placed, entries, strict=True):
            column.append(_place(entry, photo, header, frame))
        if need_photos:
            _refuse_strays(placed[0][-1], entries[0].where)
    return placed


def _unlabelled_neighbours(
    model: Entry, photos: Sequence[Path | None]
) -> Iterator[tuple[Entry, Path]]:
    """In YOLO, a photo with no label file is one with no text."""
    labelled = {photo for photo in photos if photo}
    for folder in sorted({photo.parent for photo in labelled}):
        for name in photos_in(folder, deep=False):
            if (photo := Path(name)) not in labelled:
                yield Entry((name,), name, model.folder, ()), photo


def _refuse_repeats(entries: Sequence[Entry], photos: Sequence[Path | None]) -> None:
    seen: dict[tuple[str, int], Entry] = {}
    for entry, photo in zip(entries, photos, strict=True):
        name = str(photo or entry.names[0])
        if (first := seen.setdefault((name, entry.page or 0), entry)) is not entry:
            raise LabelError(f"{entry.where}: {name} is labelled twice; see also {first.where}")


def _refuse_missing(
    entries: Sequence[Entry], photos: Sequence[Path | None], images: StrPath | None
) -> None:
    if lost := [entry for entry, photo in zip(entries, photos, strict=True) if photo is None]:
        others = f" (nor {len(lost) - 1} more of the {len(entries)})" if len(lost) > 1 else ""
        advice = f" in {images}" if images else "; give the photos' folder with --images"
        raise LabelError(f"{lost[0].where}: cannot find photo {lost[0].names[0]}{others}{advice}")


def _refuse_strays(photo: LabelledPhoto, where: str) -> None:
    if photo.size is None or photo.detected:
        return
    width, height = photo.size
    for word in photo.words:
        # One corner settles nearly every word, at a fraction of the cost of its box.
        if word.ignore or (word.polygon.item(0) <= width and word.polygon.item(1) <= height):
            continue
        left, top = word.box[:2]
        if left > width or top > height:
            raise LabelError(
                f"{where}: the label at ({left:g}, {top:g}) lies outside {photo.image}, "
                f"which is {width}x{height}; was the photo resized after it was labelled?"
            )


def _align(
    results: Sequence[Entry], truth: Sequence[Entry], photos: Sequence[Path | None]
) -> list[Entry]:
    """The results in the order of the labels, with an empty entry for each photo left out."""
    numbers = {entry.coco_id: row for row, entry in enumerate(truth)}
    pages: dict[int, list[tuple[str, int]]] = {}
    for row, (entry, photo) in enumerate(zip(truth, photos, strict=True)):
        name = photo.absolute().as_posix() if photo else entry.names[0]
        pages.setdefault(entry.page or 0, []).append((name, row))
    indexes = {page: NameIndex(named) for page, named in pages.items()}

    aligned: dict[int, Entry] = {}
    for entry in results:
        index = indexes.get(entry.page or 0) or NameIndex(())
        rows = (index.find(name, entry.where) for name in entry.names)
        by_number = None if entry.names else numbers.get(entry.coco_id)
        match = next((row for row in rows if row is not None), by_number)
        name = entry.names[0] if entry.names else f"image_id {entry.coco_id}"
        if match is None:
            page = f", page {entry.page}" if entry.page else ""
            raise LabelError(f"{entry.where}: there are results but no labels for {name}{page}")
        if match in aligned:
            raise LabelError(f"{entry.where}: {name} has results twice; see {aligned[match].where}")
        aligned[match] = replace(entry, names=entry.names or truth[match].names, detected=True)
    return [
        aligned.get(row) or Entry(entry.names, entry.where, entry.folder, (), page=entry.page)
        for row, entry in enumerate(truth)
    ]


def _header(photo: Path | None, entries: Sequence[Entry], need_photos: bool) -> Header | None:
    """The photo's own header, or failing that the size that a file states."""
    if photo:
        try:
            return read_header(photo, entries[0].page)
        except ImageError:
            if need_photos:
                raise
    return next((Header(entry.size) for entry in entries if entry.size), None)


def _place(
    entry: Entry, photo: Path | None, header: Header | None, frame: Frame | None
) -> LabelledPhoto:
    """The entry in the upright pixels of its photo."""
    name, words, lines = entry.names[0], entry.words, entry.lines
    if header is None:
        if entry.scaled and words:
            raise LabelError(
                f"{entry.where}: YOLO labels need their photo's size, and photo {name} "
                "cannot be found or read; give the photos' folder with --images"
            )
    elif entry.size not in (None, header.size, header.stored_size):
        raise LabelError(
            f"{entry.where}: this is for a photo of {_dimensions(entry.size)} pixels, "
            f"but {photo or name} is {_dimensions(header.size)}"
        )
    else:
        stored = header.orientation != 1 and (frame or _frame_of(entry, header)) == "stored"
        if entry.scaled:
            size = np.array(header.stored_size if stored else header.size)
            words = [replace(word, polygon=word.polygon * size) for word in words]
        if stored:
            turned = {word: moved(word, header.to_upright) for word in words}
            words = list(turned.values())
            lines = [
                replace(
                    moved(line, header.to_upright), words=tuple(map(turned.__getitem__, line.words))
                )
                for line in lines
            ]
    return LabelledPhoto(
        photo or Path(name if image_suffix(name) else f"{name}.jpg"),
        tuple(words),
        tuple(lines),
        header.size if header else None,
        entry.page,
        detected=entry.detected or any(word.score < 1 for word in words),
        missing=photo is None,
    )


def _frame_of(entry: Entry, header: Header) -> Frame:
    """The frame whose size the file states, or the only one that the words fit, or the format's."""
    if header.size == header.stored_size or not entry.words:
        return entry.frame
    if entry.size:
        return "upright" if entry.size == header.size else "stored"
    reach = np.concatenate([word.polygon for word in entry.words]).max(axis=0) / (1 + _SPILL)
    fits_upright, fits_stored = (reach <= [header.size, header.stored_size]).all(axis=1)
    if fits_upright == fits_stored:
        return entry.frame
    return "upright" if fits_upright else "stored"


def _dimensions(size: Size | None) -> str:
    return "x".join(map(str, size or ()))
