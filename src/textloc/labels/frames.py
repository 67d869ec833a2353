"""Moving outlines between a photo's stored pixels and its upright ones."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from textloc.geometry import Points
from textloc.images import open_image

Size = tuple[int, int]

# For each EXIF orientation: whether the upright x and y run backwards. From 5, the axes swap first.
_REVERSED = {
    1: (False, False),
    2: (True, False),
    3: (True, True),
    4: (False, True),
    5: (False, False),
    6: (True, False),
    7: (True, True),
    8: (False, True),
}


class Header(NamedTuple):
    """A photo's upright size and its EXIF orientation."""

    size: Size
    orientation: int = 1

    @property
    def stored_size(self) -> Size:
        """The width and height before the rotation."""
        return self.size[::-1] if self.orientation >= 5 else self.size

    def to_upright(self, stored: Points) -> Points:
        """Points on the stored pixels, moved to the same places in the upright photo."""
        return self._reverse(self._swap(stored))

    def to_stored(self, upright: Points) -> Points:
        """The inverse of `to_upright`."""
        return self._swap(self._reverse(upright))

    def _swap(self, points: Points) -> Points:
        return points[:, ::-1] if self.orientation >= 5 else points

    def _reverse(self, points: Points) -> Points:
        return np.where(_REVERSED[self.orientation], self.size - points, points)


def read_header(photo: Path, page: int | None = None) -> Header:
    """A photo's size and orientation, without decoding it."""
    with open_image(photo, page) as image:
        # PNG's own `getexif` decodes the whole image, in case a tag follows the pixels.
        tag = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
        as_opened = Header(image.size, tag if tag in _REVERSED else 1)
        if image.format == "TIFF":  # Pillow gives only a TIFF's size as it is once upright.
            return as_opened
        return Header(as_opened.stored_size, as_opened.orientation)
