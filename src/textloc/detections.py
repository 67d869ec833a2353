"""The one result type: words, linked into lines, in reading order."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from textloc import geometry
from textloc.drawing import draw_outlines
from textloc.errors import OptionError
from textloc.geometry import Box, Points
from textloc.images import ImageSource, load_image

if TYPE_CHECKING:
    from PIL import Image


@dataclass(frozen=True, eq=False)
class Region:
    """An outline, `(n, 2)` floats clockwise from the text's top left, with a score from 0 to 1."""

    polygon: Points
    score: float = 1.0

    def __post_init__(self) -> None:
        try:
            polygon, score = np.array(self.polygon, dtype=np.float64), float(self.score)
        except (TypeError, ValueError, OverflowError) as error:
            raise OptionError(f"a polygon and its score must be numbers: {error}") from error
        if polygon.ndim != 2 or polygon.shape[0] < 3 or polygon.shape[1] != 2:
            raise OptionError(f"a polygon must have shape (3 or more, 2), not {polygon.shape}")
        if not np.isfinite(polygon).all():
            raise OptionError("a polygon's coordinates must be finite")
        if not 0 <= score <= 1:
            raise OptionError(f"a score must be from 0 to 1, not {score}")
        polygon.flags.writeable = False
        object.__setattr__(self, "polygon", polygon)
        object.__setattr__(self, "score", score)

    @property
    def quad(self) -> Points:
        """The best four corners, clockwise from the text's top left."""
        return geometry.best_quad(self.polygon)

    @property
    def box(self) -> Box:
        """The upright `(x0, y0, x1, y1)` around the polygon."""
        return geometry.bounding_box(self.polygon)

    @property
    def height(self) -> float:
        """The height of the text, measured across its reading direction."""
        return geometry.text_height(self.polygon)


@dataclass(frozen=True, eq=False)
class Word(Region):
    """One word, detected or labelled. `ignore` marks a label's don't-care region."""

    text: str | None = None
    script: str | None = None
    ignore: bool = False


@dataclass(frozen=True, eq=False)
class Line(Region):
    """A run of words, in reading order."""

    words: tuple[Word, ...] = ()

    @classmethod
    def of(cls, words: Sequence[Word]) -> Line:
        """The line that encloses `words`, with their mean score."""
        polygon = geometry.enclose([word.polygon for word in words])
        return cls(polygon, sum(word.score for word in words) / len(words), tuple(words))

    @property
    def text(self) -> str | None:
        """The words' text joined by spaces, once they have been read."""
        texts = [word.text for word in self.words if word.text is not None]
        return " ".join(filter(None, texts)) if texts else None


@dataclass(frozen=True, eq=False)
class Detections:
    """The text in one image, in pixels of that image when upright.

    It is a sequence of its words. A slice, a mask or a list of indices gives a new `Detections`
    with those words, still in reading order, and its lines fitted to them.
    """

    lines: tuple[Line, ...]
    width: int
    height: int
    # What the caller gave, so that a notebook can show it.
    source: ImageSource | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "lines", tuple(self.lines))
        if self.width < 1 or self.height < 1:
            raise OptionError(f"an image cannot be {self.width}x{self.height} pixels")

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """Every word, in reading order."""
        return tuple(word for line in self.lines for word in line.words)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    @overload
    def __getitem__(self, selection: int) -> Word: ...
    @overload
    def __getitem__(self, selection: slice | Sequence[int] | NDArray) -> Detections: ...
    def __getitem__(self, selection: Any) -> Word | Detections:
        if isinstance(selection, int | np.integer):
            return self.words[selection]
        chosen = np.zeros(len(self), dtype=bool)
        chosen[selection] = True
        return self.with_words([w if keep else None for w, keep in zip(self, chosen, strict=True)])

    def __repr__(self) -> str:
        size = f"{self.width}x{self.height}"
        return f"<Detections: {len(self)} words in {len(self.lines)} lines, {size} pixels>"

    def filter(self, keep: Callable[[Word], bool]) -> Detections:
        """Only the words that `keep` accepts."""
        return self.with_words([word if keep(word) else None for word in self])

    def with_words(self, words: Sequence[Word | None]) -> Detections:
        """Each word replaced by its counterpart in `words`, or dropped where that is None."""
        if len(words) != len(self):
            raise OptionError(f"expected {len(self)} words, one for each, not {len(words)}")
        counterparts = iter(words)
        kept = ([new for _ in line.words if (new := next(counterparts))] for line in self.lines)
        return replace(self, lines=tuple(Line.of(members) for members in kept if members))

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: `width`, `height`, `words` and `lines`."""
        words = [
            _region_dict(word, line=index, text=word.text, script=word.script)
            | ({"ignore": True} if word.ignore else {})
            for index, line in enumerate(self.lines)
            for word in line.words
        ]
        lines = [_region_dict(line, text=line.text) for line in self.lines]
        return {"width": self.width, "height": self.height, "words": words, "lines": lines}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Detections:
        """The inverse of `to_dict`."""
        try:
            members: dict[int, list[Word]] = {index: [] for index in range(len(record["lines"]))}
            for word in record["words"]:
                extras = {key: word[key] for key in ("text", "script", "ignore") if key in word}
                members[word["line"]].append(Word(word["polygon"], word["score"], **extras))
            lines = [
                Line(line["polygon"], line["score"], tuple(members[index]))
                for index, line in enumerate(record["lines"])
            ]
            return cls(tuple(lines), record["width"], record["height"])
        except (KeyError, TypeError) as error:
            raise OptionError(f"not a textloc result: missing or malformed {error}") from error

    def draw(self, image: ImageSource) -> Image.Image:
        """`image` with the words outlined in green and the lines in magenta."""
        pixels = load_image(image)
        if pixels.shape[:2] != (self.height, self.width):
            size = f"{pixels.shape[1]}x{pixels.shape[0]}"
            raise OptionError(
                f"the image is {size}, but the results are for {self.width}x{self.height}"
            )
        words, lines = [w.polygon for w in self.words], [line.polygon for line in self.lines]
        return draw_outlines(pixels, words, lines)

    def _repr_png_(self) -> bytes | None:
        if self.source is None:
            return None
        picture, encoded = self.draw(self.source), io.BytesIO()
        picture.thumbnail((1280, 1280))
        picture.save(encoded, "PNG")
        return encoded.getvalue()


def _region_dict(region: Region, **extras: object) -> dict[str, Any]:
    known = {key: value for key, value in extras.items() if value is not None}
    return {"polygon": region.polygon.round(1).tolist(), "score": round(region.score, 4), **known}
