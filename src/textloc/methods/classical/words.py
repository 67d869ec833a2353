"""Splitting lines into words, and growing each word over its marks."""

from dataclasses import dataclass, replace

import numpy as np

from textloc.methods.classical.characters import Characters
from textloc.methods.classical.lines import Lines, Runs, level_boxes, sheared_corners
from textloc.methods.classical.links import (
    Indices,
    box_overlaps,
    colour_distance,
    log_odds,
    rank_within,
)
from textloc.methods.classical.sampling import Floats

_GAP_FEATURES = 15
_MOST_MARKS = 60


@dataclass(frozen=True)
class Words:
    """Words, a row each: `boxes` that are sheared by `slopes`, and the look of their letters."""

    boxes: Floats
    slopes: Floats
    heights: Floats
    strokes: Floats
    ink: Floats
    ground: Floats
    scores: Floats

    @classmethod
    def of(
        cls, letters: Characters, members: list[Indices], slopes: Floats, scores: Floats
    ) -> Words:
        """The words that these runs of letters make."""
        runs = Runs(members, letters.widths)
        boxes, tops, bottoms = level_boxes(letters, runs, slopes)
        each = letters[runs.items]
        heights, strokes = runs.mean(bottoms - tops), runs.mean(each.strokes)
        return cls(
            boxes, slopes, heights, strokes, runs.mean(each.ink), runs.mean(each.ground), scores
        )

    @property
    def polygons(self) -> Floats:
        """`(n, 4, 2)` corners, clockwise from the top left."""
        return sheared_corners(self.boxes, self.slopes)

    def padded(self, share: float) -> Words:
        """With room of `share` of the letters' height on every side; small words get more."""
        room = np.outer(share * (self.heights + 10), [-1, -1, 1, 1])
        return replace(self, boxes=self.boxes + room)

    def level(self, boxes: Floats, owners: Indices) -> Floats:
        """Upright `boxes`, each moved into the unsheared frame of the word that owns it."""
        run = (boxes[:, 0] + boxes[:, 2] - self.boxes[owners, 0] - self.boxes[owners, 2]) / 2
        return boxes - np.outer(self.slopes[owners] * run, [0, 1, 0, 1])

    def grown_over(self, boxes: Floats, owners: Indices) -> Words:
        """The words, with each of the upright `boxes` taken into its owner."""
        grown, level = self.boxes.astype(float), self.level(boxes, owners)
        np.minimum.at(grown[:, :2], owners, level[:, :2])
        np.maximum.at(grown[:, 2:], owners, level[:, 2:])
        shift = (grown - self.boxes)[:, ::2].mean(axis=1)
        return replace(self, boxes=grown + np.outer(self.slopes * shift, [0, 1, 0, 1]))


def find_gaps(letters: Characters, lines: Lines, line: int) -> tuple[Indices, Floats]:
    """Where a line has clear space: the place in its members after each gap, and its features."""
    members, height = lines.members[line], lines.heights[line]
    x0, y0, x1, y1 = letters.boxes[members].T
    gaps = (x0[1:] - np.maximum.accumulate(x1)[:-1]) / height
    places = np.flatnonzero(gaps > -0.08) + 1
    if len(places) == 0:
        return places, np.zeros((0, _GAP_FEATURES))
    gaps = np.log(gaps[places - 1] + 0.15)
    usual = np.sort(gaps)[(len(gaps) - 1) // 2]
    around = np.concatenate([[usual], gaps, [usual]])
    widths, heights = (x1 - x0) / height, y1 - y0
    features = np.broadcast_arrays(
        *(gaps, gaps - usual, around[:-2], around[2:], usual, gaps.min(), gaps.max()),
        *np.log([len(gaps), height, widths.mean(), letters.strokes[members].mean() / height]),
        *np.log([widths[places - 1], widths[places], heights[places] / heights[places - 1]]),
        np.log(np.minimum(x0[places] - x0[0], x1.max() - x0[places]) / height + 0.2),
    )
    return places, np.column_stack(features)


def find_marks(words: Words, candidates: Characters) -> tuple[Indices, Indices, Floats]:
    """Candidates that would enlarge a word: its index, theirs, and the features of each pair.

    These are vowel signs, subscript consonants, accents, and end letters too faint to be linked.
    """
    corners = words.polygons
    bounds = np.hstack([corners.min(axis=1), corners.max(axis=1)])
    reaches = bounds + np.outer(words.heights, [-1.5, -0.9, 1.5, 1])
    x0, y0, x1, y1 = np.ascontiguousarray(candidates.boxes.T)
    near = [
        np.flatnonzero((x0 > left) & (y0 > top) & (x1 < right) & (y1 < bottom))
        for left, top, right, bottom in reaches.tolist()
    ]
    owners = np.repeat(np.arange(len(near)), [len(found) for found in near])
    marks = np.concatenate([np.zeros(0, np.intp), *near])
    level, height = words.level(candidates.boxes[marks], owners), words.heights[owners, None]
    beyond = (level - words.boxes[owners]) * [-1, -1, 1, 1] / height
    contrast = np.linalg.norm(words.ink - words.ground, axis=1)[owners] + 2
    axis = candidates.ink[marks] - candidates.ground[marks]
    inked = np.vecdot(axis, (words.ink - words.ground)[owners]) / contrast**2
    wanted = np.flatnonzero((beyond.max(axis=1) > 0.08) & (inked > 0.25))
    wanted = wanted[rank_within(owners[wanted]) < _MOST_MARKS]
    owners, marks, beyond = owners[wanted], marks[wanted], beyond[wanted]
    height, contrast, inked = height[wanted], contrast[wanted], inked[wanted]

    mark = candidates[marks]
    sides = np.column_stack([mark.widths, mark.heights]) / height
    gaps = (np.maximum(beyond[:, :2], beyond[:, 2:]) - sides).clip(-0.5)
    rows, claimants, common = box_overlaps(mark.boxes, bounds)
    claimed = np.zeros(len(marks))
    np.maximum.at(claimed, rows, common * (claimants != owners[rows]))
    word_sides = (words.boxes[:, 2:] - words.boxes[:, :2])[owners] / height
    features = [
        *(beyond.clip(-0.5), gaps, np.log(sides), np.log(word_sides), np.log(height)),
        *(inked.clip(max=1.5), log_odds(mark.scores), np.log(mark.strokes / words.strokes[owners])),
        colour_distance(mark.ink, words.ink[owners], contrast),
        colour_distance(mark.ground, words.ground[owners], contrast),
        claimed / (mark.widths * mark.heights),
    ]
    return owners, marks, np.column_stack(features)
