"""The truth about a finished scene: each word's outline, and whether a person could read it."""

import math
from dataclasses import dataclass
from itertools import accumulate

import cv2
import numpy as np

from textloc import geometry
from textloc.detections import Detections, Line, Word
from textloc.geometry import Points
from textloc.images import Pixels
from textloc.synthesis.blocks import Block, SetWord
from textloc.synthesis.placement import Placement, Size
from textloc.synthesis.textures import size_of

_LEAST_HEIGHT = 5.0
_LEAST_CONTRAST = 10.0
_MOST_HIDDEN = 0.25
_MOST_LEFT_OUT = 0.2  # Of the length of a word that is trimmed to the frame.
_BEND_STEP = 0.25  # Radians between the points of a curved outline.


@dataclass(frozen=True)
class Evidence:
    """The finished picture, the letters' coverage, what hides them, and the blur in pixels."""

    image: Pixels
    ink: Pixels
    obstacles: Pixels | None
    blur: float


def label(placements: list[Placement], evidence: Evidence) -> Detections:
    """The words that show, block by block from the top."""
    lines = []
    strokes = cv2.threshold(evidence.ink, 70, 255, cv2.THRESH_BINARY)[1]
    for placement in sorted(placements, key=lambda placed: placed.outline[:, 1].min()):
        block = placement.block
        flat = [_flat_outline(word, block) for row in block.rows for word in row]
        if not flat:
            continue
        points = placement.project(
            np.array([point for outline in flat for point in outline], float)
        )
        ends = accumulate(map(len, flat))
        outlines = (points[end - len(each) : end] for each, end in zip(flat, ends, strict=True))
        for row in block.rows:
            words = [w for word in row if (w := _word(word, next(outlines), evidence, strokes))]
            if words:
                polygons = [word.polygon for word in words]
                outline = _joined(polygons) if block.bend else geometry.enclose(polygons)
                step = -1 if row[0].script.right_to_left else 1
                lines.append(Line(outline, 1.0, tuple(words[::step])))
    return Detections(tuple(lines), *size_of(evidence.image))


def _joined(ribbons: list[Points]) -> Points:
    tops, bottoms = zip(*map(geometry.ribbon_edges, ribbons), strict=True)
    return geometry.ribbon(np.concatenate(tops), np.concatenate(bottoms))


def _flat_outline(word: SetWord, block: Block) -> list[tuple[float, float]]:
    x0, y0, x1, y1 = word.box
    if word.stacked:
        return [(x1, y0), (x1, y1), (x0, y1), (x0, y0)]
    steps = math.ceil(abs(block.bend) * (x1 - x0) / block.width / _BEND_STEP)
    if steps < 2:
        return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    xs = [x0 + (x1 - x0) * step / steps for step in range(steps + 1)]
    return [(x, y0) for x in xs] + [(x, y1) for x in reversed(xs)]


def _word(word: SetWord, polygon: Points, evidence: Evidence, strokes: Pixels) -> Word | None:
    size = size_of(evidence.image)
    x0, y0, x1, y1 = geometry.bounding_box(polygon)
    window = np.s_[max(int(y0), 0) : max(math.ceil(y1), 0), max(int(x0), 0) : max(math.ceil(x1), 0)]
    if not cv2.countNonZero(evidence.ink[window]):
        return None
    height = math.dist(polygon[0].tolist(), polygon[-1].tolist())
    text: str | None = word.text
    readable = height >= max(_LEAST_HEIGHT, 5 * evidence.blur) and _shows(evidence, strokes, window)
    if x0 < 0 or y0 < 0 or x1 > size[0] or y1 > size[1]:
        whole, (polygon, grazed) = geometry.signed_area(polygon), _within_frame(polygon, size)
        readable = readable and not grazed
        if (area := geometry.signed_area(polygon)) < 1:
            return None
        if area < 0.9 * whole:
            text = None
            tall = geometry.text_height(polygon) > 0.75 * height
            readable = readable and tall and area > min(0.7 * whole, 1.5 * height**2)
    return Word(polygon, 1.0, text, word.script.name, not readable)


def _shows(evidence: Evidence, strokes: Pixels, window: tuple[slice, slice]) -> bool:
    """Whether the strokes are mostly in sight, and differ from what is around them."""
    inked, pixels = strokes[window], evidence.image[window]
    if not (count := cv2.countNonZero(inked)):
        return False
    hidden = 0 if evidence.obstacles is None else cv2.mean(evidence.obstacles[window], inked)[0]
    if hidden > 255 * _MOST_HIDDEN:
        return False
    if count > 0.85 * inked.size:  # A bar such as "I" fills its box, and leaves nothing to compare.
        return True
    difference = math.dist(cv2.mean(pixels, inked), cv2.mean(pixels)) / (1 - count / inked.size)
    return difference > _LEAST_CONTRAST * math.sqrt(3)


def _within_frame(polygon: Points, size: Size) -> tuple[Points, bool]:
    """The stretch of a ribbon whose middle is in the frame, with its corners pulled inside.

    If much more of it shows than that, or any more of one that is nowhere whole, the frame grazes
    it, and all that shows is kept.
    """
    edges = np.hstack(geometry.ribbon_edges(polygon))
    knots = np.arange(len(edges))

    def at(stations: np.ndarray) -> Points:
        before = np.minimum(stations.astype(int), len(edges) - 2)
        return edges[before] + (edges[before + 1] - edges[before]) * (stations - before)[:, None]

    stations = np.arange(65) * (knots[-1] / 64)
    rungs = at(stations)
    points = np.array([rungs[:, :2], (rungs[:, :2] + rungs[:, 2:]) / 2, rungs[:, 2:]])
    within = ((points >= 0) & (points <= size)).all(axis=2)
    middle, any_part = within[1], within.any(axis=0)
    allowance = _MOST_LEFT_OUT if within.all(axis=0).any() else 0
    grazed = bool(any_part.sum() > (1 + allowance) * middle.sum())
    seen = stations[any_part if grazed else middle]
    if len(seen) > 1:
        inner = knots[(knots > seen[0]) & (knots < seen[-1])]
        rungs = at(np.concatenate([seen[:1], inner, seen[-1:]]))
        polygon = geometry.ribbon(rungs[:, :2], rungs[:, 2:])
    return np.minimum(np.maximum(polygon, 0), size), grazed
