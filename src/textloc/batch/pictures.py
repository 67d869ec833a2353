"""Naming and saving a photo's pictures, over its own earlier ones and over nothing else."""

import hashlib
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from textloc.batch import locations
from textloc.errors import OutputError
from textloc.photos import output_paths

if TYPE_CHECKING:
    from PIL import Image

_LONGEST_JPEG_SIDE = 65_500
_HEADER_BYTES = 256


def picture_places(photos: Sequence[str], folder: str, suffix: str) -> list[str]:
    """A distinct place in `folder` for each photo's picture, with sub-folders mirrored."""
    paths = [_as_path(photo) for photo in photos]
    names = output_paths(paths, folder, suffix)
    start = locations.absolute(folder)
    places = [locations.join(start, names[path].relative_to(folder).as_posix()) for path in paths]
    if clashes := set(places).intersection(photos):
        raise OutputError(f"{min(clashes)}: this is an input, and textloc never writes over one")
    return places


def page_place(place: str, page: int | None) -> str:
    """Where one page's picture goes, given where the photo's would."""
    start, query = locations.split(place)
    return place if page is None else f"{start.removesuffix('.jpg')}.page-{page}.jpg{query}"


def save_picture(picture: Image.Image, place: str, photo: str, *, overwrite: bool) -> None:
    """Write a JPEG whose comment marks it as the picture of `photo`."""
    mark = _mark(place, photo)
    with locations.writing(place):
        taken = not overwrite and locations.exists(place)
        foreign = taken and mark not in locations.read(place, _HEADER_BYTES)
    if foreign:
        raise OutputError(
            f"{place}: exists, and is not textloc's picture of {photo}; "
            "choose another folder, or replace it with --overwrite"
        )
    encoded = io.BytesIO()
    picture.thumbnail((_LONGEST_JPEG_SIDE, _LONGEST_JPEG_SIDE))
    picture.save(encoded, "JPEG", quality=90, subsampling=0, comment=mark)
    locations.write(place, encoded.getvalue())


def _as_path(photo: str) -> Path:
    """What a photo's pictures are named after. Web addresses may differ in their query alone."""
    address, _, query = photo.partition("?")
    if locations.is_web(photo) and query:
        return Path(address, _digest(query))
    return Path(locations.split(photo)[0])


def _mark(place: str, photo: str) -> bytes:
    """A digest, so that a shared picture tells no path; of the route, so both can move together."""
    if not locations.is_uri(place) and not locations.is_uri(photo):
        start, end = Path(place).parent.resolve(), Path(photo).resolve()
        photo = os.path.relpath(end, start) if start.anchor == end.anchor else str(end)
    return f"textloc {_digest(photo)}".encode()


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
