"""Filling in each word's text, with any OCR engine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from textloc.detections import Detections
from textloc.errors import OptionError
from textloc.extraction.cropping import Cutout
from textloc.extraction.enhancement import ALTERNATIVES
from textloc.extraction.patches import pixels_of, shrunk
from textloc.extraction.tesseract import Tesseract
from textloc.images import ImageSource, Pixels

# From RGB crops to the text of each, or to its text and a confidence from 0 to 1.
Reader = Callable[[list[Pixels]], Iterable[str | tuple[str, float]]]

_SURE = 0.9
_BATCH = 400  # cutouts held at once
_TALLEST = 200  # pixels; a reader's time grows with a crop's area


def read_text(
    image: ImageSource, found: Detections, reader: Reader | None = None, *, enhance: bool = True
) -> Detections:
    """`found` with each word's `text` filled in; it is empty where nothing could be read.

    Args:
        reader: by default, `Tesseract("eng")`. It is given many crops at a time.
        enhance: give the reader enhanced crops, not plain ones. If it reports confidences, the
            words that it is unsure of are also shown in other styles, and the surest text is kept.
    """
    pixels = pixels_of(image, found)
    cutouts = (Cutout(pixels, word.polygon) for word in found)
    texts = read_cutouts(cutouts, Tesseract() if reader is None else reader, enhance=enhance)
    words = iter([replace(word, text=text) for word, text in zip(found, texts, strict=True)])
    lines = (replace(line, words=tuple(islice(words, len(line.words)))) for line in found.lines)
    return replace(found, lines=tuple(lines))


def read_cutouts(
    cutouts: Iterable[Cutout], reader: Reader, *, enhance: bool = True
) -> Iterator[str]:
    """The text of each cutout. They may come from different photos."""
    waiting = iter(cutouts)
    while batch := list(islice(waiting, _BATCH)):
        first = _ask(reader, [cut.enhanced() if enhance else cut.plain() for cut in batch])
        unsure = [cut for cut, (_, sure) in zip(batch, first, strict=True) if sure < _SURE]
        redrawn = {cut: _other_views(cut) for cut in unsure if enhance}
        others = iter(_ask(reader, [view for views in redrawn.values() for view in views]))
        for cut, answer in zip(batch, first, strict=True):
            yield max([answer, *islice(others, len(redrawn.get(cut, ())))], key=_merit)[0]


def _other_views(cutout: Cutout) -> list[Pixels]:
    plain = cutout.plain()
    return [*map(cutout.enhanced, ALTERNATIVES), shrunk(plain, min(_TALLEST / len(plain), 1))[0]]


def _merit(answer: tuple[str, float]) -> tuple[bool, float]:
    """A reader may be quite sure of a lone dash, where it failed to see the word."""
    text, confidence = answer
    return any(character.isalnum() for character in text), confidence


def _ask(reader: Reader, crops: list[Pixels]) -> Sequence[tuple[str, float]]:
    answers = list(reader(crops)) if crops else []
    if len(answers) != len(crops):
        raise OptionError(f"the reader gave {len(answers)} answers for {len(crops)} crops")
    try:
        pairs = [(answer, 1.0) if isinstance(answer, str) else answer for answer in answers]
        return [(" ".join(text.split()), float(confidence)) for text, confidence in pairs]
    except (TypeError, ValueError, AttributeError) as error:
        raise OptionError(
            f"a reader must give a string, or a string and a confidence, for each crop: {error}"
        ) from error
