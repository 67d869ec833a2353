"""Things that look like text and are not. They are placed and painted just as text is."""

from random import Random

import cv2
import numpy as np

from textloc.images import Pixels
from textloc.synthesis.blocks import SOLID, Block, Brief, Stamp
from textloc.synthesis.chance import log_uniform

_CELL = 48
# Outlines on a grid from 0 to 10.
_SHAPES = (
    ((0, 4), (6, 4), (6, 1), (10, 5), (6, 9), (6, 6), (0, 6)),  # arrow
    ((0, 3), (5, 3), (5, 0), (10, 5), (5, 10), (5, 7), (0, 7)),  # broad arrow
    ((1, 0), (5, 0), (9, 5), (5, 10), (1, 10), (5, 5)),  # chevron
    ((5, 0), (6, 4), (10, 4), (7, 6), (8, 10), (5, 8), (2, 10), (3, 6), (0, 4), (4, 4)),  # star
    ((5, 0), (10, 5), (9, 5), (9, 10), (1, 10), (1, 5), (0, 5)),  # house
    ((5, 2), (7, 0), (9, 1), (10, 4), (5, 10), (0, 4), (1, 1), (3, 0)),  # heart
    ((6, 0), (2, 6), (5, 6), (4, 10), (8, 4), (5, 4)),  # lightning
    ((5, 0), (10, 5), (5, 10), (0, 5)),
    ((5, 0), (10, 10), (0, 10)),
)


def icon(rng: Random) -> Pixels:
    """A square pictogram: an arrow or other shape, a figure, a wheel or a pattern of modules."""
    ink, kind = np.zeros((_CELL, _CELL), np.uint8), rng.random()
    if kind < 0.6:
        outline = (np.array(rng.choice(_SHAPES)) * 4.7).astype(np.int32)
        cv2.fillPoly(ink, [outline], 255, cv2.LINE_AA)
        ink = np.ascontiguousarray(np.rot90(ink, rng.choice((0, 0, 1, 2, 3))))
    elif kind < 0.75:
        cv2.circle(ink, (24, 5), 5, 255, -1, cv2.LINE_AA)
        cv2.line(ink, (24, 16), (24, 27), 255, 9)
        for side in (-1, 1):
            hand = (24 + side * rng.randint(9, 18), rng.randint(14, 30))
            cv2.line(ink, (24, 14), hand, 255, 3, cv2.LINE_AA)
            cv2.line(ink, (24, 27), (24 + side * rng.randint(4, 13), 46), 255, 4, cv2.LINE_AA)
    elif kind < 0.9:
        cv2.circle(ink, (24, 24), 21, 255, rng.randint(1, 4), cv2.LINE_AA)
        for angle in np.linspace(0, 2 * np.pi, rng.randint(5, 10), endpoint=False):
            rim = (int(24 + 21 * np.cos(angle)), int(24 + 21 * np.sin(angle)))
            cv2.line(ink, (24, 24), rim, 255, 2, cv2.LINE_AA)
    else:
        modules = np.frombuffer(rng.randbytes(256), np.uint8).reshape(16, 16) // 128 * 255
        ink = cv2.resize(modules, ink.shape, interpolation=cv2.INTER_NEAREST)
    return 255 - cv2.resize(np.pad(ink, 8), ink.shape) if rng.random() < 0.2 else ink


def icons(brief: Brief) -> Block:
    """One pictogram, or a row of them."""
    rng, side = brief.rng, max(brief.text_height * 1.3, 12)
    pitch = side * rng.uniform(1.1, 1.7)
    count = max(1, min(rng.choice((1, 1, 2, 3, 5)), int(brief.width / pitch)))
    inks = [icon(rng)] * count if rng.random() < 0.4 else [icon(rng) for _ in range(count)]
    marks = [Stamp(ink, (i * pitch, 0, i * pitch + side, side)) for i, ink in enumerate(inks)]
    return Block(marks[-1].box[2], side, side, marks=marks)


def windows(brief: Brief) -> Block:
    """Rows of windows, some of them missing."""
    rng, height = brief.rng, brief.text_height
    pane = np.full((24, 16), 255, np.uint8)
    if rng.random() < 0.3:
        pane[:8] = 0
        cv2.circle(pane, (8, 8), 8, 255, -1, cv2.LINE_AA)
    for row in rng.choice(((), (11,), (7, 15))):
        pane[row : row + 2] = 0
    pane[:, 7:9] *= rng.random() < 0.5
    width = height * rng.uniform(0.45, 1.3)
    across, down = width * rng.uniform(1.2, 2), height * rng.uniform(1.2, 2)
    columns = min(max(3, int(brief.width / across)), 10)
    rows = min(max(1, int(brief.height / down)), rng.randint(1, 4))
    corners = [(i * across, j * down) for i in range(columns) for j in range(rows)]
    marks = [Stamp(pane, (x, y, x + width, y + height)) for x, y in corners if rng.random() < 0.9]
    return Block(columns * across, rows * down, height, marks=marks)


def bars(brief: Brief) -> Block:
    """A fence, a bar code or stripes."""
    rng = brief.rng
    height = brief.text_height * rng.uniform(1, 2.5)
    bar, ragged = max(1.0, height * log_uniform(rng, 0.03, 0.2)), rng.random() < 0.35
    marks: list[Stamp] = []
    x, gap = 0.0, bar * rng.uniform(1, 4)
    while len(marks) < 6 or (x < brief.width and len(marks) < 30):
        right = x + bar * (rng.randint(1, 3) if ragged else 1)
        marks.append(Stamp(SOLID, (x, 0, right, height)))
        x = right + (bar * rng.randint(1, 3) if ragged else gap)
    for level in () if ragged else rng.choice(((), (0.15, 0.75), (0.0,), (0.0, 0.4, 0.8))):
        marks.append(Stamp(SOLID, (0, level * height, x, level * height + bar)))
    return Block(x, height, height, marks=marks, board_chance=0.2)


def ornament(brief: Brief) -> Block:
    """A motif repeated along a band, as in railings and borders."""
    rng, side = brief.rng, max(brief.text_height, 10)
    motif = np.zeros((_CELL, _CELL), np.uint8)
    for _ in range(rng.randint(2, 3)):
        a, b, c, d = (rng.randrange(_CELL) for _ in range(4))
        if rng.random() < 0.5:
            cv2.line(motif, (0, a), (b, c), 255, 2, cv2.LINE_AA)
        else:
            cv2.ellipse(motif, (a, b), (8 + c // 3, 8 + d // 3), 0, 0, 300, 255, 2, cv2.LINE_AA)
    motif = np.maximum(motif, motif[:, ::-1])
    count = min(max(4, int(brief.width / side)), 14)
    band = Stamp(np.tile(motif, (1, count)), (0, 0, count * side, side))
    return Block(count * side, side, side, marks=[band], board_chance=0.2)


def add_icon(block: Block, rng: Random) -> None:
    """Put a pictogram beside a block's text, as on a direction sign."""
    side = min(block.height, block.text_height * 2.5) * rng.uniform(0.85, 1)
    step, top = side + block.text_height * rng.uniform(0.3, 1), (block.height - side) / 2
    left = block.width + step - side
    if rng.random() < 0.5:
        block.rows, left = [[word.moved(step, 0) for word in row] for row in block.rows], 0
        block.marks = [mark.moved(step, 0) for mark in block.marks]
    block.marks.append(Stamp(icon(rng), (left, top, left + side, top + side)))
    block.width += step
