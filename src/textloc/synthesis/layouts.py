"""The kinds of text block: signs, paragraphs, tables and the rest."""

import math
from dataclasses import replace

from textloc.geometry import Box
from textloc.synthesis.blocks import SOLID, Block, Brief, Pen, Row, Stamp, around
from textloc.synthesis.chance import log_uniform
from textloc.synthesis.lettering import Lettering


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
    rows = [pen.prose(rng, width, 12) for _ in range(min(count, 4 + int(brief.height / 70)))]
    align = 1 if pen.lettering.script.right_to_left else rng.choice((0, 0, 0, 0.5))
    return _stack(rows, brief, 0.06, align, 0.8, pitch)


def caption(brief: Brief) -> Block:
    """One or two level lines laid over the picture, as in video."""
    rng = brief.rng
    pen = Pen.random(rng, brief.lettering(), brief.text_height)
    rows = [pen.prose(rng, brief.width, 9) for _ in range(rng.choice((1, 1, 2)))]
    block = _stack(rows, brief, rng.uniform(0.15, 0.45), 0.5, 0.3)
    block.overlay = True
    return block


def lone(brief: Brief) -> Block:
    """One character, most often a digit."""
    lettering = brief.numerals() if brief.rng.random() < 0.5 else brief.lettering()
    pen = Pen.random(brief.rng, lettering, max(brief.text_height, 12))
    return _stack([[pen.word(lettering.short_word(brief.rng))]], brief, 0, 0, 0.7)


def badge(brief: Brief) -> Block:
    """A character or two in the middle of a square or round plate: a platform, a speed limit."""
    rng = brief.rng
    lettering = brief.numerals() if rng.random() < 0.4 else brief.lettering()
    pen = Pen.random(rng, lettering, max(brief.text_height, 12))
    count = 2 if lettering.invented and not lettering.script.shaped and rng.random() < 0.25 else 1
    word = pen.word("".join(lettering.short_word(rng) for _ in range(count)))
    _, top, right, bottom = word.box
    side = max(right, bottom - top)
    centred = word.moved((side - right) / 2, (side - top - bottom) / 2)
    return Block(side, side, brief.text_height, [[centred]], board_chance=1)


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
    """Upright letters, one below another. Chinese and Japanese may fill several columns."""
    rng = brief.rng
    lettering = _unjoined(brief)
    pen = Pen(lettering, max(brief.text_height, 10) / lettering.ink_height)
    gap = pen.em * rng.uniform(0.08, 0.35)
    if lettering.runs_on and not lettering.script.shaped and rng.random() < 0.7:
        length = max(int(1.3 * brief.height / pen.em), 2)
        count = rng.randint(1, min(max(int(brief.width / pen.em / 2), 1), 5))
        runs = ("".join(rng.choices(lettering.words, k=length)) for _ in range(count))
        texts, gap = [run[:length] for run in runs], gap / 3
    else:
        tried = [lettering.word(rng) for _ in range(6)]
        fitting = (t for t in tried if 2 <= len(t) <= brief.height / pen.em and t.isalnum())
        text = next(fitting, min(tried, key=len))
        if lettering.script.right_to_left or not text[0].isalnum() or text[-1] in ".,:!)":
            return sign(brief)
        texts = [lettering.capitals(text)]
    columns = [pen.column(text, gap) for text in texts]
    pitch = max(column.box[2] for column in columns) * rng.uniform(1.3, 2.1)
    rows = [[column.moved(i * pitch, 0)] for i, column in enumerate(columns)]
    _, _, width, height = around([column.box for [column] in rows])
    return Block(width, height, brief.text_height, rows[::-1], board_chance=0.7)


def table(brief: Brief) -> Block:
    """Columns of words and numbers."""
    rng, unit = brief.rng, brief.text_height
    pitch, gutter = unit * rng.uniform(1.5, 2.4), unit * rng.uniform(1.2, 3)
    count = max(2, min(int(brief.height / pitch), rng.randint(2, 4 + int(brief.height / 120))))
    columns: list[Row] = []
    width = 0.0
    while len(columns) < 2 or (len(columns) < 4 and width + 4 * unit < brief.width):
        numeric = rng.random() < (0.75 if columns else 0.2)
        pen = Pen.random(rng, brief.numerals() if numeric else brief.lettering(), unit)
        columns.append([pen.row(rng, max(brief.width / 2.5, 3 * unit), 1)[0] for _ in range(count)])
        width += max(cell.box[2] for cell in columns[-1]) + gutter
    return _tabulated(brief, columns, pitch, gutter, 0.6)


def grid(brief: Brief) -> Block:
    """Lone characters in rows and columns, as on a keypad, a calendar or a puzzle."""
    rng, unit = brief.rng, brief.text_height
    lettering = brief.numerals() if rng.random() < 0.75 else brief.lettering()
    pen = Pen.random(rng, lettering, unit)
    pitch, gutter = unit * rng.uniform(1.7, 3.4), unit * rng.uniform(1.4, 3)
    fitting = brief.width / (gutter + unit), brief.height / pitch
    across, down = (min(max(int(count), 2), rng.randint(3, 7)) for count in fitting)
    columns = [[pen.word(lettering.short_word(rng)) for _ in range(down)] for _ in range(across)]
    return _tabulated(brief, columns, pitch, gutter, 0.3)


def _tabulated(
    brief: Brief, columns: list[Row], pitch: float, gutter: float, rule_chance: float
) -> Block:
    """Columns side by side, ruled or not. Each cell is a line of its own."""
    rng, unit, count = brief.rng, brief.text_height, len(columns[0])
    placed, edges = [], [0.0]
    for cells in columns:
        widest, align = max(cell.box[2] for cell in cells), rng.choice((0, 0.5, 1))
        left = edges[-1] + gutter / 2
        placed.append([(cell, left + (widest - cell.box[2]) * align) for cell in cells])
        edges.append(left + widest + gutter / 2)
    _, top, _, bottom = around([cell.box for column in columns for cell in column])
    pitch = max(pitch, bottom - top + 0.3 * unit)
    baseline = (pitch - top - bottom) / 2
    rows = [
        [cell.moved(x, baseline + i * pitch)]
        for i, cells in enumerate(zip(*placed, strict=True))
        for cell, x in cells
    ]
    width, height, thick = edges[-1], count * pitch, max(1, unit / 16)
    rules: list[Box] = []
    if rng.random() < rule_chance:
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
