"""Saving a photo's pictures, over its own earlier ones and over nothing else."""

import hashlib
import os
from pathlib import Path

from PIL import Image

from textloc.errors import OutputError
from textloc.files import atomic_path

_LONGEST_JPEG_SIDE = 65_500


def page_path(place: str, photo: str, page: int | None) -> str:
    """Where one page's picture goes, given where the photo's would."""
    return place if page is None else f"{place.removesuffix('.jpg')}.page-{page}.jpg"


def save_picture(picture: Image.Image, place: str, photo: str, *, overwrite: bool) -> None:
    """Write a JPEG whose comment marks it as the picture of `photo`."""
    route = os.path.relpath(photo, Path(place).parent)
    mark = f"textloc {hashlib.sha256(os.fsencode(route)).hexdigest()[:16]}".encode()
    if not overwrite and Path(place).is_file():
        with Path(place).open("rb") as existing:
            if mark not in existing.read(256):
                raise OutputError(
                    f"{place}: exists, and is not textloc's picture of {photo}; "
                    "choose another folder, or replace it with --overwrite"
                )
    picture.thumbnail((_LONGEST_JPEG_SIDE, _LONGEST_JPEG_SIDE))
    with atomic_path(place) as scratch:
        picture.save(scratch, "JPEG", quality=90, subsampling=0, comment=mark)
