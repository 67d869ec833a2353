"""The kinds of text block: signs, paragraphs, tables and the rest."""

import math
from dataclasses import replace

from textloc.geometry import Box
from textloc.synthesis.blocks import SOLID, Block, Brief, Pen, Row, SetWord, Stamp, around
from textloc.synthesis.chance import log_uniform
from textloc.synthesis.lettering import Lettering
from textloc.synthesis.scripts import clusters


def sign(brief: Brief) -> Block:
    """A few short lines, often of different sizes, fonts and scripts."""
    count = brief.rng.choice((1, 1, 2, 2, 2, 3, 3, 4, 5))
    return _signboard(brief, count, most_words=(1, 2, 2, 3, 4), board_chance=0.6)


def poster(brief: Brief) -> Block:
    """A full signboard seen close up, which often runs out of the frame."""
    close = replace(brief, width=brief.width * 1.35, height=brief.height * 1.35)
    return _signboard(close, brief.rng.randint(4, 8), most_words=(2, 3, 5), board_chance=0.95)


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
    pen = Pen(lettering, max(brief.text_height, 10) / lettering.ink_height)
    texts = [lettering.word(rng) for _ in range(6)]
    fitting = (t for t in texts if 2 <= len(t) <= brief.height / pen.em and t.isalnum())
    text = next(fitting, min(texts, key=len))
    if lettering.script.right_to_left or text.strip(".,:!()") != text:
        return sign(brief)
    text = lettering.capitals(text)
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
    _, top, _, bottom = around([cell.box for column in columns for cell in column])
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


def _signboard(brief: Brief, count: int, most_words: tuple[int, ...], board_chance: float) -> Block:
    rng, rows, used = brief.rng, [], 0.0
    tracking = rng.uniform(0.12, 0.3) if rng.random() < 0.1 else 0
    pen = Pen.random(rng, brief.lettering(), brief.text_height, tracking)
    for _ in range(count):
        rows.append(pen.row(rng, brief.width, rng.choice(most_words)))
        if rng.random() < 0.12 and not pen.lettering.script.right_to_left:
            rows[-1] += _closing_number(brief, pen, rows[-1][-1].box[2])
        used += 1.2 * pen.em
        if used + pen.em > brief.height:
            break
        if rng.random() < 0.45:
            lettering = brief.lettering() if rng.random() < 0.6 else pen.lettering
            height = max(brief.text_height * log_uniform(rng, 0.45, 1.2), 8)
            pen = Pen.random(rng, lettering, height)
    gap, align = log_uniform(rng, 0.08, 0.7), rng.choice((0, 0.5, 0.5, 0.5, 1))
    block = _stack(rows, brief, gap, align, board_chance)
    if rng.random() < 0.08:
        top = block.height + brief.text_height * rng.uniform(0.05, 0.25)
        block.height = top + max(1, brief.text_height * rng.uniform(0.04, 0.1))
        block.marks.append(Stamp(SOLID, (0, top, block.width, block.height)))
    return block


def _closing_number(brief: Brief, pen: Pen, after: float) -> Row:
    """A number in another font to end a row with, if it fits."""
    numerals = Pen.random(brief.rng, brief.numerals(), 0.8 * pen.em * pen.lettering.ink_height)
    start = after + max(pen.space * pen.em, numerals.space * numerals.em)
    number = numerals.word(numerals.lettering.word(brief.rng, 5), start)
    return [number] if number.box[2] <= brief.width else []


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
    extents = [around([word.box for word in row]) for row in rows]
    width = max(extent[2] for extent in extents)
    placed, baseline, floor, bottom_edge = [], -math.inf, 0.0, 0.0
    for row, (_, top, right, bottom) in zip(rows, extents, strict=True):
        baseline = max(baseline + pitch, floor - top)
        placed.append([word.moved((width - right) * align, baseline) for word in row])
        bottom_edge = baseline + bottom
        floor = bottom_edge + max(gap * (bottom - top), 1)
    return Block(width, bottom_edge, brief.text_height, placed, board_chance=board_chance)
