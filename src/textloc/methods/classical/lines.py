"""Chaining linked characters into candidate lines, describing them, and choosing among them."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from textloc import geometry
from textloc.methods.classical.characters import OUTLINE_COLUMNS, SUMMARY_COLUMNS, Characters
from textloc.methods.classical.gradients import direction_histograms, gradients, pool
from textloc.methods.classical.links import Indices, log_odds, survivors
from textloc.methods.classical.sampling import Floats, Pyramid, ink_maps

LINK_LEVELS = (0.25, 0.45, 0.65, 0.8, 0.9, 0.96)
WINDOWS = 3
_LONE_SCORE = 0.35
_MOST_LINES = 4000
_WINDOW_BATCH = 256


@dataclass(frozen=True)
class Lines:
    """Candidate lines, a row each. They may share characters.

    Attributes:
        members: for each line, the indices of its characters from left to right.
        boxes: the box before it is sheared, about its centre, by `slopes`.
        heights: of its typical character.
        features: its layout, and how alike and how like text its characters are.
    """

    members: list[Indices]
    boxes: Floats
    slopes: Floats
    heights: Floats
    ink: Floats
    ground: Floats
    features: Floats

    def __len__(self) -> int:
        return len(self.members)

    @property
    def polygons(self) -> Floats:
        """`(n, 4, 2)` corners, clockwise from the top left."""
        return sheared_corners(self.boxes, self.slopes)


def sheared_corners(boxes: Floats, slopes: Floats) -> Floats:
    """The `(n, 4, 2)` corners of boxes that are sheared about their centres."""
    corners = boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]].astype(float)
    corners[:, :, 1] += np.outer(slopes * (boxes[:, 2] - boxes[:, 0]) / 2, [-1, 1, 1, -1])
    return corners


def linked_groups(count: int, pairs: Indices) -> Indices:
    """A number for each of `count` items, the same for those that a chain of `pairs` joins."""
    graph = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def chain_characters(characters: Characters, pairs: Indices, strengths: Floats) -> Lines:
    """Single-link clusters at each of `LINK_LEVELS`, so that no one threshold has to be right."""
    order = np.argsort(characters.boxes[:, 0], kind="stable")
    levels: dict[tuple[int, ...], list[float]] = {}
    for level in LINK_LEVELS:
        groups = linked_groups(len(characters), pairs[strengths > level])
        clusters: dict[int, list[int]] = {}
        for index, group in zip(order.tolist(), groups[order].tolist(), strict=True):
            clusters.setdefault(group, []).append(index)
        for cluster in clusters.values():
            if len(cluster) > 1 or characters.scores[cluster[0]] > _LONE_SCORE:
                levels.setdefault(tuple(cluster), [level, level])[1] = level
    kept = sorted(levels, key=lambda cluster: -len(cluster))[:_MOST_LINES]
    lifetimes = np.array([levels[cluster] for cluster in kept]).reshape(-1, 2)
    best_link = np.zeros(len(characters))
    np.maximum.at(best_link, pairs.ravel(), strengths.repeat(2))
    return _describe(characters, [np.array(cluster) for cluster in kept], lifetimes, best_link)


class Runs:
    """Statistics of many runs of characters at once, such as lines or words.

    `items` is every run's `members`, end to end. Each method takes one value for each item, and
    gives one for each run. Means and spreads are by the characters' `weights`.
    """

    def __init__(self, members: list[Indices], weights: Floats) -> None:
        self.counts = np.array([len(run) for run in members], dtype=np.intp)
        self.items = np.concatenate([np.zeros(0, np.intp), *members])
        self.owners = np.repeat(np.arange(len(members)), self.counts)
        self.starts = np.cumsum(self.counts) - self.counts
        self._shares = weights[self.items] / self.sum(weights[self.items])[self.owners]

    def sum(self, values: np.ndarray) -> Floats:
        return np.add.reduceat(values, self.starts)

    def min(self, values: Floats) -> Floats:
        return np.minimum.reduceat(values, self.starts)

    def max(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def mean(self, values: Floats) -> Floats:
        return self.sum((values.T * self._shares).T)

    def centred(self, values: Floats) -> Floats:
        """For each item, its value less its run's mean."""
        return values - self.mean(values)[self.owners]

    def spread(self, values: Floats) -> Floats:
        return np.sqrt(self.mean(self.centred(values) ** 2))

    def reach(self, ends: Floats) -> Floats:
        """The furthest of the `ends` before each item in its run; for the first, minus infinity."""
        lift = self.owners * 1e6
        before = np.roll(np.maximum.accumulate(ends + lift), 1) - lift
        before[self.starts] = -np.inf
        return before


def level_boxes(
    characters: Characters, runs: Runs, slopes: Floats
) -> tuple[Floats, Floats, Floats]:
    """The unsheared box around each run, then the top and bottom of each member within it."""
    x0, y0, x1, y1 = characters.boxes[runs.items].T
    left, right, slope = runs.min(x0), runs.max(x1), slopes[runs.owners]
    drop = slope * (x0 + x1 - (left + right)[runs.owners]) / 2
    # The upright box of a wide region on a slope is taller than its text.
    excess = np.minimum(np.abs(slope) * (x1 - x0 - (y1 - y0) / 2).clip(0), 0.6 * (y1 - y0)) / 2
    tops, bottoms = y0 - drop + excess, y1 - drop - excess
    return np.column_stack([left, runs.min(tops), right, runs.max(bottoms)]), tops, bottoms


def _slopes(characters: Characters, runs: Runs) -> Floats:
    """Fitted to the members' tops or bottoms, whichever is the more nearly level."""
    x0, y0, x1, y1 = characters.boxes[runs.items].T
    xs, height = runs.centred((x0 + x1) / 2), runs.mean(y1 - y0)
    inner = ((x1 - x0) ** 2 - (y1 - y0) ** 2).clip(0) / 12
    spread = runs.mean(xs**2 + inner) + 0.05 * height**2
    own = inner * characters.slopes[runs.items]
    top, bottom = (runs.mean(xs * runs.centred(ys) + own) / spread for ys in (y0, y1))
    gentler = np.where(np.abs(top) < np.abs(bottom), top, bottom)
    return np.where(top * bottom > 0, gentler, 0).clip(-0.6, 0.6)


def _describe(
    characters: Characters, members: list[Indices], lifetimes: Floats, best_link: Floats
) -> Lines:
    runs = Runs(members, (characters.scores + 0.05) * characters.widths)
    each, slopes = characters[runs.items], _slopes(characters, runs)
    boxes, tops, bottoms = level_boxes(characters, runs, slopes)
    (width, height), typical = (boxes[:, 2:] - boxes[:, :2]).T, runs.mean(bottoms - tops)
    ink, ground = runs.mean(each.ink), runs.mean(each.ground)
    contrast = np.linalg.norm(ink - ground, axis=1) + 2
    gaps = np.nan_to_num(each.boxes[:, 0] - runs.reach(each.boxes[:, 2]), posinf=0)
    apart = runs.sum(gaps > -0.2 * each.widths).astype(float)
    odds, sizes = log_odds(each.scores), np.log(each.heights)
    last = runs.starts + runs.counts - 1
    features = [
        *np.log([runs.counts, apart, width / height, typical, height / typical, contrast]),
        np.abs(slopes),
        *log_odds(lifetimes).T,
        *(runs.mean(odds), runs.min(odds), runs.max(odds), runs.spread(odds)),
        np.minimum(odds[runs.starts], odds[last]),
        np.log1p(runs.sum(each.scores * each.widths) / typical),
        runs.mean(log_odds(best_link[runs.items])),
        *np.sqrt([runs.spread(tops) / typical, runs.spread(bottoms) / typical]),
        *np.sqrt([runs.spread(sizes), runs.spread(np.log(each.strokes))]),
        np.sqrt(runs.spread(np.log(each.widths))),
        np.log(runs.mean(each.strokes) / typical),
        runs.mean(np.log(each.widths) - sizes),
        np.sqrt(runs.sum(gaps.clip(0)) / width),
        np.sqrt(runs.max(gaps.clip(0)) / typical),
        np.sqrt(np.linalg.norm(runs.spread(each.ink), axis=1) / contrast),
        np.sqrt(np.linalg.norm(runs.spread(each.ground), axis=1) / contrast),
        runs.mean(each.features[:, SUMMARY_COLUMNS]),
        # Letters differ from each other; bricks, windows and railings do not.
        np.sqrt(runs.spread(each.features[:, OUTLINE_COLUMNS]).mean(axis=1)),
    ]
    return Lines(members, boxes, slopes, typical, ink, ground, np.column_stack(features))


def window_features(lines: Lines, pyramid: Pyramid) -> Floats:
    """HOG of `WINDOWS` windows along each line and one beyond each end, as `(n, windows, ...)`."""
    x0, y0, x1, y1 = lines.boxes.T[..., None]
    height = (y1 - y0 + lines.heights[:, None]) / 2
    inset = np.minimum(height, (x1 - x0) / 2)
    inside = x0 + inset + (x1 - x0 - 2 * inset) * np.linspace(0, 1, WINDOWS)
    xs = np.hstack([inside, x0 - height, x1 + height])
    ys = (y0 + y1) / 2 + lines.slopes[:, None] * (xs - (x0 + x1) / 2)
    boxes = np.stack([xs, ys, xs, ys], axis=2) + height[..., None] * [-1.2, -0.9, 1.2, 0.9]
    looks = (lines.slopes, lines.ink, lines.ground)
    slopes, ink, ground = (values.repeat(WINDOWS + 2, axis=0) for values in looks)
    boxes, parts = boxes.reshape(-1, 4), []
    for batch in np.array_split(np.arange(len(boxes)), len(boxes) // _WINDOW_BATCH + 1):
        patches = pyramid.patches(boxes[batch], (24, 32), slopes[batch])
        shade = ink_maps(patches, ink[batch], ground[batch])
        parts.append(
            np.hstack([direction_histograms(*gradients(shade), (7, 3)), pool(shade, (12, 2))])
        )
    features = np.vstack(parts)
    return features.reshape(len(lines), WINDOWS + 2, features.shape[1])


def line_features(lines: Lines, window_odds: Floats) -> Floats:
    """The lines' own features, with what the window classifier made of each."""
    inside, beyond = window_odds[:, :WINDOWS], np.sort(window_odds[:, WINDOWS:], axis=1)
    return np.column_stack([lines.features, inside.mean(1), inside.min(1), inside.max(1), beyond])


def choose_lines(lines: Lines, scores: Floats, *, threshold: float) -> Indices:
    """The accepted lines that no longer or surer one overlaps."""
    accepted = np.flatnonzero(scores > threshold)
    widths = (lines.boxes[:, 2] - lines.boxes[:, 0])[accepted]
    merits = (scores[accepted] - 0.2) * np.sqrt(widths)
    return accepted[unopposed(lines.polygons[accepted], merits, overlap=0.45)]


def unopposed(polygons: Floats, merits: Floats, *, overlap: float) -> Indices:
    """The polygons left when, of two that share over `overlap` of the smaller, the worse goes."""
    order = np.argsort(-merits, kind="stable")
    shapes = geometry.shapes(list(polygons[order]))
    areas = shapely.area(shapes)
    better, worse, common = geometry.overlaps(shapes, shapes)
    clash = (better < worse) & (common > overlap * np.minimum(areas[better], areas[worse]))
    return order[survivors(len(order), better[clash], worse[clash])]
