"""A photo with its labels, and holding some photos out for validation."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from textloc.detections import Detections, Line, Word
from textloc.errors import LabelError, OptionError
from textloc.files import StrPath
from textloc.images import Pixels, load_image


@dataclass(frozen=True)
class LabelledPhoto:
    """A photo and its words, in upright pixels. Words with `ignore` are don't-care regions.

    Attributes:
        lines: how the words are linked, if the labels say.
        size: the upright width and height, if known.
        page: the page of a multi-page TIFF, from 0.
        detected: the words are a detector's results, not ground truth.
        missing: the photo was not found, and `image` is only the name that the labels give.
    """

    image: Path
    words: tuple[Word, ...] = ()
    lines: tuple[Line, ...] = ()
    size: tuple[int, int] | None = None
    page: int | None = None
    detected: bool = False
    missing: bool = False

    @classmethod
    def of(cls, image: StrPath, found: Detections, page: int | None = None) -> LabelledPhoto:
        """A detector's results for a photo, ready to be written or scored."""
        size = found.width, found.height
        return cls(Path(image), found.words, found.lines, size, page, detected=True)

    def load(self) -> Pixels:
        """The photo's upright pixels."""
        if self.missing:
            raise LabelError(f"{self.image}: the photo was not found; give its folder (--images)")
        return load_image(self.image, self.page)

    def linked(self) -> tuple[Line, ...]:
        """Every word within a line: the labelled lines, or else a line for each word."""
        if self.lines and {word for line in self.lines for word in line.words} == set(self.words):
            return self.lines
        return tuple(Line.of([word]) for word in self.words)


def split_validation(
    photos: Sequence[LabelledPhoto], share: float = 0.1
) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    """The training photos and the validation photos, neither empty.

    A hash of its file name decides each photo's side, so the same photos are held out whichever
    sets are combined.
    """
    if not 0 < share < 1:
        raise OptionError(f"the validation share must be between 0 and 1, not {share}")
    if len(photos) < 2:
        raise LabelError("at least two photos are needed, so that one can be held out")
    names = (photo.image.name.encode(errors="backslashreplace") for photo in photos)
    draws = [int.from_bytes(hashlib.sha256(name).digest()[:4]) / 2**32 for name in names]
    held = [draw < share for draw in draws]
    if not any(held):
        held[draws.index(min(draws))] = True
    if all(held):
        held[draws.index(max(draws))] = False
    pairs = list(zip(photos, held, strict=True))
    return [photo for photo, out in pairs if not out], [photo for photo, out in pairs if out]
