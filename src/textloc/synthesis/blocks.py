"""Flat blocks of text, and the pen that sets words into them.

Lengths are in pixels. A block is only measured here; it is drawn once it has a place in the scene.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

import numpy as np

from textloc.geometry import Box
from textloc.images import Pixels
from textloc.synthesis.chance import log_uniform
from textloc.synthesis.lettering import Lettering
from textloc.synthesis.scripts import Script, clusters

SOLID = np.full((1, 1), 255, np.uint8)
_LEAST_GAP = 2.5  # Pixels between words. Less would not survive the camera.


class Stamp(NamedTuple):
    """A bitmap, and the box that it is stretched to fill."""

    ink: Pixels
    box: Box

    def moved(self, dx: float, dy: float) -> Stamp:
        """The same bitmap, `dx` to the right and `dy` lower."""
        return Stamp(self.ink, _moved(self.box, dx, dy))


class SetWord(NamedTuple):
    """A word in its block. A `stacked` one reads downwards, with upright letters."""

    text: str
    script: Script
    box: Box
    stamps: list[Stamp]
    stacked: bool = False

    def moved(self, dx: float, dy: float) -> SetWord:
        """The same word, `dx` to the right and `dy` lower."""
        stamps = [stamp.moved(dx, dy) for stamp in self.stamps]
        return SetWord(self.text, self.script, _moved(self.box, dx, dy), stamps, self.stacked)

    def scaled(self, wider: float, taller: float) -> SetWord:
        """The same word, stretched from the origin."""
        stamps = [Stamp(ink, _scaled(box, wider, taller)) for ink, box in self.stamps]
        return self._replace(box=_scaled(self.box, wider, taller), stamps=stamps)


Row = list[SetWord]


@dataclass
class Block:
    """Rows of words, each from left to right, and `marks` that are not text."""

    width: float
    height: float
    text_height: float
    rows: list[Row] = field(default_factory=list)
    marks: list[Stamp] = field(default_factory=list)
    bend: float = 0.0  # Radians from end to end; above 0 the block arches.
    board_chance: float = 0.5
    overlay: bool = False  # Laid on the picture, level, as a caption is.
    level: bool = False  # Turned only as far as the whole scene is.


@dataclass(frozen=True)
class Brief:
    """What a block is to be made from, and the room that it should keep within."""

    rng: Random
    text_height: float
    width: float
    height: float
    lettering: Callable[[], Lettering]
    numerals: Callable[[], Lettering]


@dataclass(frozen=True)
class Pen:
    """A lettering at one size. `tracking` parts its letters and `space` its words, in ems."""

    lettering: Lettering
    em: float
    stretch: float = 1.0
    space: float = 0.35
    tracking: float = 0.0

    @classmethod
    def random(cls, rng: Random, lettering: Lettering, height: float, tracking: float = 0) -> Pen:
        """A pen whose words are about `height` high, of random width and spacing."""
        script = lettering.script
        stretch = 1.0 if rng.random() < 0.5 else log_uniform(rng, 0.62, 1.25)
        # A word gap must be plainly wider than the gaps inside words, which some scripts have wide.
        least = 0.22 * lettering.ink_height if script.shaped else max(0.24, lettering.space)
        least = max(least, {"digits": 0.42, "hebrew": 0.3}.get(script.name, 0))
        space = least * (1 + 1.4 * rng.random() ** 2) if script.spaced else rng.uniform(0.7, 1.3)
        tracking = 0 if script.shaped else tracking
        return cls(
            lettering, height / lettering.ink_height, stretch, space + 1.8 * tracking, tracking
        )

    def word(self, text: str, x: float = 0.0) -> SetWord:
        """`text` starting at `x`, on the baseline y = 0."""
        stamps, em = [], self.em
        for piece in clusters(text) if self.tracking else (text,):
            ink, width, height, ascent = self.lettering.sprite(piece, em)
            right = x + width * em * self.stretch
            stamps.append(Stamp(ink, (x, -ascent * em, right, (height - ascent) * em)))
            x = right + self.tracking * em
        return SetWord(text, self.lettering.script, around([s.box for s in stamps]), stamps)

    def row(self, rng: Random, width: float, most: int) -> Row:
        """Up to `most` words within `width`; if none fits, the shortest that was tried."""
        row: Row = []
        misfits: Row = []
        x = 0.0
        while len(row) < most and len(misfits) < 2:
            room = (width - x) / (self.em * (0.5 * self.stretch + self.tracking))
            if row and room < 2:
                break
            # Judging by length first saves shaping words that cannot fit.
            word = self.word(self.lettering.word(rng, room, row[-1].text if row else ""), x)
            if word.box[2] > width:
                misfits.append(word)
            else:
                row.append(word)
                gap = self.space * self.em * max(self.stretch, self.stretch**0.5)
                x = word.box[2] + max(gap, _LEAST_GAP)
        return row or [min(misfits, key=lambda word: word.box[2])]

    def prose(self, rng: Random, width: float, most: int) -> Row:
        """As `row`, but one unbroken run in a script that has no spaces."""
        if not self.lettering.runs_on:
            return self.row(rng, width, most)
        row = replace(self, space=0).row(rng, width, most)
        text, box = "".join(word.text for word in row), around([word.box for word in row])
        return [SetWord(text, row[0].script, box, [s for word in row for s in word.stamps])]

    def column(self, text: str, gap: float) -> SetWord:
        """`text` as upright letters that are `gap` apart, from the origin downwards."""
        letters = [self.word(piece) for piece in clusters(text)]
        width = max(letter.box[2] for letter in letters)
        # A Chinese character has a whole square, however flat it is.
        least = 0 if self.lettering.script.spaced else max(-one.box[1] for one in letters)
        stamps: list[Stamp] = []
        y = 0.0
        for letter in letters:
            _, top, right, bottom = letter.box
            spare = max(least - (bottom - top), 0) / 2
            y += spare if stamps else 0
            stamps += letter.moved((width - right) / 2, y - top).stamps
            y += bottom - top + spare + gap
        box = (0, 0, width, stamps[-1].box[3])
        return SetWord(text, self.lettering.script, box, stamps, len(letters) > 1)


def around(boxes: list[Box]) -> Box:
    """The box around all of `boxes`."""
    if len(boxes) == 1:
        return boxes[0]
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def _moved(box: Box, dx: float, dy: float) -> Box:
    return box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy


def _scaled(box: Box, wider: float, taller: float) -> Box:
    return box[0] * wider, box[1] * taller, box[2] * wider, box[3] * taller
