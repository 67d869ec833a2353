"""What a label file says about one photo, before that photo is found."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from textloc.detections import Line, Region, Word
from textloc.geometry import Points, reading_direction
from textloc.labels.documents import Document
from textloc.labels.frames import Size
from textloc.labels.locating import name_key
from textloc.options import Frame

DONT_CARE = "###"
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
MAX_COORDINATE = 1e9
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\ufffe\uffff]")


@dataclass(slots=True)
class Entry:
    """One photo's labels, in the file's own coordinates.

    Attributes:
        names: what the photo may be called, likeliest first. A name may lack its suffix.
        where: the file and line, for messages.
        folder: where relative names start from.
        size: the width and height that the file states.
        frame: the pixels that this format refers to, unless the photo shows otherwise.
        scaled: coordinates are shares of the photo's width and height.
        coco_id: the number by which COCO results refer to the photo.
    """

    names: tuple[str, ...]
    where: str
    folder: Path
    words: Sequence[Word]
    lines: Sequence[Line] = ()
    size: Size | None = None
    page: int | None = None
    frame: Frame = "upright"
    scaled: bool = False
    detected: bool = False
    coco_id: int | str | None = None

    @classmethod
    def at(
        cls, document: Document, names: Iterable[str], words: Sequence[Word], **rest: Any
    ) -> Entry:
        """The entry for the place that `document` has reached."""
        portable = tuple(name.replace("\\", "/") for name in names)
        if not all(portable) or "\0" in "".join(portable):
            raise ValueError("the photo's name is empty or damaged")
        return cls(portable, document.where, document.folder, words, **rest)


def make_word(
    points: Any, text: Any = None, script: Any = None, *, score: Any = 1.0, ignore: bool = False
) -> Word:
    """A checked, clockwise `Word` from the values in a file."""
    ignore = ignore or text == DONT_CARE
    text = None if text in (None, "", DONT_CARE) else str(text)
    return clockwise(Word(points, score, text, str(script) if script else None, ignore))


def clockwise[AnyRegion: Region](region: AnyRegion) -> AnyRegion:
    """The region with its outline running clockwise, whichever way round it was drawn."""
    # On so few points, and a million words, plain Python is several times quicker than NumPy.
    points = region.polygon.tolist()
    area, (last_x, last_y) = 0.0, points[-1]
    for x, y in points:
        if abs(x) + abs(y) > MAX_COORDINATE:
            raise ValueError(f"the point ({x:g}, {y:g}) is beyond any photo")
        area += last_x * y - x * last_y
        last_x, last_y = x, y
    if area >= 0:
        return region
    # It was started at either the top left or the bottom left; take the one that reads rightwards.
    backwards = region.polygon[::-1]
    starts = np.roll(backwards, 1, axis=0), backwards
    return replace(region, polygon=max(starts, key=lambda ring: reading_direction(ring)[0]))


def moved[AnyRegion: Region](region: AnyRegion, move: Callable[[Points], Points]) -> AnyRegion:
    """The region with `move` applied to its outline, still clockwise."""
    return clockwise(replace(region, polygon=move(region.polygon)))


def corners(x0: float, y0: float, x1: float, y1: float) -> list[list[float]]:
    """A box's corners, clockwise from the top left."""
    if x1 < x0 or y1 < y0:
        raise ValueError(f"the box from ({x0:g}, {y0:g}) to ({x1:g}, {y1:g}) has a negative size")
    return [[x0, y0], [x1, y0], [x1, y1], [x0, y1]]


def pairs(values: Sequence[Any]) -> list[Sequence[Any]]:
    """Points from a flat `x, y, x, y...`."""
    if len(values) % 2:
        raise ValueError(f"expected pairs of x and y, not {len(values)} numbers")
    return list(zip(values[::2], values[1::2], strict=True))


def stated_size(width: Any, height: Any) -> Size | None:
    """The size that a file gives its photo. Some tools write 0 when they do not know."""
    size = round(float(width or 0)), round(float(height or 0))
    if max(size) > MAX_COORDINATE:
        raise ValueError(f"no photo is {width}x{height} pixels")
    return size if min(size) > 0 else None


def photo_names(document: Document, *stated: str | None) -> list[str]:
    """A per-photo file's own name counts for more than a name inside, which a renaming leaves."""
    own = name_key(document.stem)[-1]
    names = [name.strip().replace("\\", "/") for name in stated if name and name.strip()]
    return sorted([*names, document.stem], key=lambda name: name_key(name)[-1] != own)


def one_line(text: str | None) -> str:
    """Text for a format that cannot hold line ends or control characters."""
    return _CONTROL_CHARACTERS.sub(" ", text or "").strip()


def rounded(values: Any) -> Any:
    """Coordinates as nested lists for writing: two decimals, or none if all are whole."""
    array = np.round(values, 2)
    return (array.astype(int) if (array % 1 == 0).all() else array).tolist()
