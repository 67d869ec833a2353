"""Setting words into flat blocks: signs, paragraphs, tables and the rest.

Lengths are in pixels. A block is only measured here; it is drawn once it has a place in the scene.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import numpy as np

from textloc.geometry import Box
from textloc.images import Pixels
from textloc.synthesis.chance import log_uniform
from textloc.synthesis.lettering import Lettering
from textloc.synthesis.scripts import Script, clusters

SOLID = np.full((1, 1), 255, np.uint8)


class Stamp(NamedTuple):
    """A bitmap, and the box that it is stretched to fill."""

    ink: Pixels
    box: Box


class SetWord(NamedTuple):
    """A word in its block. A `stacked` one reads downwards, with upright letters."""

    text: str
    script: Script
    box: Box
    stamps: list[Stamp]
    stacked: bool = False

    def moved(self, dx: float, dy: float) -> "SetWord":
        """The same word, `dx` to the right and `dy` lower."""
        stamps = [Stamp(ink, _moved(box, dx, dy)) for ink, box in self.stamps]
        return SetWord(self.text, self.script, _moved(self.box, dx, dy), stamps, self.stacked)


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
    def random(cls, rng: Random, lettering: Lettering, height: float, tracking: float = 0) -> "Pen":
        """A pen whose words are about `height` high, of random width and spacing."""
        script = lettering.script
        stretch = 1.0 if rng.random() < 0.5 else log_uniform(rng, 0.62, 1.25)
        # A word gap must be plainly wider than the gaps inside words, which digits have wide.
        least = max(0.42 if script.name == "digits" else 0.24, lettering.space)
        space = least * log_uniform(rng, 1, 2.2) if script.spaced else rng.uniform(0.8, 1.5)
        tracking = 0 if script.shaped else tracking
        return cls(lettering, height / script.ink_height, stretch, space + 1.8 * tracking, tracking)

    def word(self, text: str, x: float = 0.0) -> SetWord:
        """`text` starting at `x`, on the baseline y = 0."""
        stamps, em = [], self.em
        for piece in clusters(text) if self.tracking else (text,):
            ink, width, height, ascent = self.lettering.sprite(piece, em)
            right = x + width * em * self.stretch
            stamps.append(Stamp(ink, (x, -ascent * em, right, (height - ascent) * em)))
            x = right + self.tracking * em
        return SetWord(text, self.lettering.script, _around([s.box for s in stamps]), stamps)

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
            texts = [self.lettering.word(rng) for _ in range(4)]
            word = self.word(next((t for t in texts if len(t) <= room), min(texts, key=len)), x)
            if word.box[2] > width:
                misfits.append(word)
            else:
                row.append(word)
                x = word.box[2] + self.space * self.em * max(self.stretch, self.stretch**0.5)
        return row or [min(misfits, key=lambda word: word.box[2])]


def sign(brief: Brief) -> Block:
    """A few short lines, often of different sizes, fonts and scripts."""
    rng, rows, used = brief.rng, [], 0.0
    tracking = rng.uniform(0.12, 0.3) if rng.random() < 0.12 else 0
    pen = Pen.random(rng, brief.lettering(), brief.text_height, tracking)
    for _ in range(rng.choice((1, 1, 2, 2, 2, 3, 3, 4, 5))):
        rows.append(pen.row(rng, brief.width, rng.choice((1, 2, 2, 3, 4))))
        used += 1.3 * pen.em
        if used + pen.em > brief.height:
            break
        if rng.random() < 0.45:
            lettering = brief.lettering() if rng.random() < 0.6 else pen.lettering
            height = max(brief.text_height * log_uniform(rng, 0.45, 1.2), 7)
            pen = Pen.random(rng, lettering, height)
    return _stack(rows, brief, log_uniform(rng, 0.08, 0.7), rng.choice((0, 0.5, 0.5, 0.5, 1)), 0.6)


def paragraph(brief: Brief) -> Block:
    """Running text, often tightly leaded."""
    rng = brief.rng
    pen = Pen.random(rng, brief.lettering(), brief.text_height)
    pitch = brief.text_height * rng.uniform(1.2, 2.0)
    count = max(2, int(brief.height / pitch * rng.uniform(0.3, 1)))
    width = min(brief.width, 32 * pen.em)
    rows = [pen.row(rng, width, 12) for _ in range(min(count, 4 + int(brief.height / 70)))]
    align = 1 if pen.lettering.script.right_to_left else rng.choice((0, 0, 0, 0.5))
    return _stack(rows, brief, 0.06, align, 0.8, pitch)


def caption(brief: Brief) -> Block:
    """One or two level lines laid over the picture, as in video."""
    rng = brief.rng
    pen = Pen.random(rng, brief.lettering(), brief.text_height)
    rows = [pen.row(rng, brief.width, 9) for _ in range(rng.choice((1, 1, 2)))]
    block = _stack(rows, brief, rng.uniform(0.15, 0.45), 0.5, 0.3)
    block.overlay = True
    return block


def lone(brief: Brief) -> Block:
    """One character, most often a digit."""
    lettering = brief.numerals() if brief.rng.random() < 0.5 else brief.lettering()
    pen = Pen.random(brief.rng, lettering, max(brief.text_height, 12))
    return _stack([[pen.word(lettering.short_word(brief.rng))]], brief, 0, 0, 0.7)


def spaced(brief: Brief) -> Block:
    """A word or two with the letters set wide apart."""
    rng = brief.rng
    pen = Pen.random(rng, _unjoined(brief), brief.text_height, log_uniform(rng, 0.2, 0.85))
    return _stack([pen.row(rng, brief.width, rng.choice((1, 1, 2)))], brief, 0, 0, 0.4)


def curved(brief: Brief) -> Block:
    """A line along an arc, as on a badge or over a door."""
    rng = brief.rng
    tracking = rng.uniform(0.1, 0.3) if rng.random() < 0.3 else 0
    pen = Pen.random(rng, brief.lettering(), max(brief.text_height, 10), tracking)
    block = _stack([pen.row(rng, 1.3 * brief.width, rng.randint(1, 3))], brief, 0, 0, 0.35)
    sharpest = block.width / (1.8 * block.height)
    block.bend = min(rng.uniform(0.6, 3.2), sharpest) * rng.choice((1, 1, -1))
    return block


def stacked(brief: Brief) -> Block:
    """Upright letters, one below another."""
    rng = brief.rng
    lettering = _unjoined(brief)
    pen = Pen(lettering, max(brief.text_height, 10) / lettering.script.ink_height)
    texts = [lettering.word(rng) for _ in range(6)]
    fitting = (t for t in texts if 2 <= len(t) <= brief.height / pen.em and t.isalnum())
    text = next(fitting, min(texts, key=len))
    if lettering.script.right_to_left or text.strip(".,:!()") != text:
        return sign(brief)
    text = text.upper() if lettering.invented and lettering.face.covers(text.upper()) else text
    letters = [pen.word(piece) for piece in clusters(text)]
    width, gap = max(letter.box[2] for letter in letters), pen.em * rng.uniform(0.08, 0.35)
    stamps, y = [], 0.0
    for letter in letters:
        stamps += letter.moved((width - letter.box[2]) / 2, y - letter.box[1]).stamps
        y = stamps[-1].box[3] + gap
    word = SetWord(text, lettering.script, (0, 0, width, y - gap), stamps, len(letters) > 1)
    return Block(width, y - gap, brief.text_height, [[word]], board_chance=0.7)


def table(brief: Brief) -> Block:
    """Columns of words and numbers, ruled or not. Each cell is a line of its own."""
    rng, unit = brief.rng, brief.text_height
    pitch, gutter = unit * rng.uniform(1.5, 2.4), unit * rng.uniform(1.2, 3)
    count = max(2, min(int(brief.height / pitch), rng.randint(2, 4 + int(brief.height / 120))))
    columns: list[Row] = []
    edges = [0.0]
    while len(columns) < 2 or (len(columns) < 4 and edges[-1] + 4 * unit < brief.width):
        numeric = rng.random() < (0.75 if columns else 0.2)
        pen = Pen.random(rng, brief.numerals() if numeric else brief.lettering(), unit)
        cells = [pen.row(rng, max(brief.width / 2.5, 3 * unit), 1)[0] for _ in range(count)]
        widest, align = max(cell.box[2] for cell in cells), rng.choice((0, 0.5, 1))
        left = edges[-1] + gutter / 2
        columns.append([cell.moved(left + (widest - cell.box[2]) * align, 0) for cell in cells])
        edges.append(left + widest + gutter / 2)
    _, top, _, bottom = _around([cell.box for column in columns for cell in column])
    pitch = max(pitch, bottom - top + 0.3 * unit)
    baseline = (pitch - top - bottom) / 2
    rows = [[c[i].moved(0, baseline + i * pitch)] for i in range(count) for c in columns]
    width, height, thick = edges[-1], count * pitch, max(1, unit / 16)
    rules: list[Box] = []
    if rng.random() < 0.6:
        rules += [(0, i * pitch, width, i * pitch + thick) for i in range(count + 1)]
        if rng.random() < 0.6:
            rules += [(x, 0, x + thick, height) for x in edges]
    marks = [Stamp(SOLID, rule) for rule in rules]
    return Block(width + thick, height + thick, unit, rows, marks, board_chance=0.9)


def _unjoined(brief: Brief) -> Lettering:
    """A lettering whose letters stand apart, if one turns up."""
    for _ in range(3):
        if not (lettering := brief.lettering()).script.shaped:
            break
    return lettering


def _stack(
    rows: list[Row], brief: Brief, gap: float, align: float, board_chance: float, pitch: float = 0
) -> Block:
    """Rows one below another, `gap` of their height apart, their baselines at least `pitch`."""
    extents = [_around([word.box for word in row]) for row in rows]
    width = max(extent[2] for extent in extents)
    placed, baseline, floor, bottom_edge = [], -math.inf, 0.0, 0.0
    for row, (_, top, right, bottom) in zip(rows, extents, strict=True):
        baseline = max(baseline + pitch, floor - top)
        placed.append([word.moved((width - right) * align, baseline) for word in row])
        bottom_edge = baseline + bottom
        floor = bottom_edge + max(gap * (bottom - top), 1)
    return Block(width, bottom_edge, brief.text_height, placed, board_chance=board_chance)


def _around(boxes: list[Box]) -> Box:
    if len(boxes) == 1:
        return boxes[0]
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def _moved(box: Box, dx: float, dy: float) -> Box:
    return box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy
