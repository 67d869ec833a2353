"""What each candidate should be called, judged from word outlines alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Word
from textloc.images import Pixels
from textloc.methods.classical.characters import Characters
from textloc.methods.classical.lines import Lines
from textloc.methods.classical.links import box_overlaps
from textloc.methods.classical.sampling import Floats
from textloc.methods.classical.words import Words

NOT_TEXT, UNSURE = -1, -2
_STEEPEST = np.radians(25)


@dataclass(frozen=True)
class Truth:
    """A photo's labelled words, in the working image's pixels.

    Attributes:
        usable: false for don't-care, tiny and steep words, which count neither way.
        contrasts: each word's mean colour less that of its outline, which points to its ink.
    """

    polygons: list[geometry.Points]
    shapes: NDArray[np.object_]
    heights: Floats
    usable: NDArray[np.bool_]
    contrasts: Floats

    @classmethod
    def of(cls, words: Sequence[Word], image: Pixels, scale: Floats) -> Truth:
        """The truth for an `image` that is the labelled photo resized by the `(x, y)` `scale`."""
        polygons = [word.polygon * scale for word in words]
        shapes = geometry.shapes(polygons)
        heights = np.array([max(geometry.text_height(polygon), 1) for polygon in polygons])
        level = [geometry.reading_direction(p)[0] > np.cos(_STEEPEST) for p in polygons]
        wanted = [is_level and not word.ignore for is_level, word in zip(level, words, strict=True)]
        usable = np.array(wanted, dtype=bool) & (heights >= 6) & (shapely.area(shapes) > 0)
        contrasts = np.array([_contrast(image, polygon) for polygon in polygons]).reshape(-1, 3)
        return cls(polygons, shapes, heights, usable, contrasts)

    @property
    def boxes(self) -> Floats:
        """The upright box around each word."""
        return np.array([geometry.bounding_box(p) for p in self.polygons]).reshape(-1, 4)

    def common_areas(self, shapes: NDArray[np.object_]) -> Floats:
        """The area that each of `shapes` (rows) has in common with each word."""
        common = np.zeros((len(shapes), len(self.shapes)))
        rows, columns, areas = geometry.overlaps(shapes, self.shapes)
        common[rows, columns] = areas
        return common


def character_owners(characters: Characters, truth: Truth) -> NDArray[np.intp]:
    """For each candidate, the index of the word that it is a letter of, NOT_TEXT or UNSURE."""
    if not (truth.polygons and len(characters)):
        return np.full(len(characters), NOT_TEXT)
    common = truth.common_areas(shapely.box(*characters.boxes.T))
    shares = common / (characters.widths * characters.heights)[:, None]
    word = shares.argmax(axis=1)
    inside, size = shares.max(axis=1), characters.heights / truth.heights[word]
    own, labelled = characters.ink - characters.ground, truth.contrasts[word]
    inked = np.vecdot(own, labelled) > 0
    letter = inked & (shares.sum(axis=1) > 0.7) & (size > 0.35) & (size < 1.5)
    doubtful = (inside > 0.5) & (~truth.usable[word] | (inked & (size < 1.5)))
    return np.select([letter & truth.usable[word], doubtful], [word, UNSURE], NOT_TEXT)


def letter_targets(owners: NDArray[np.intp]) -> Floats:
    """`character_owners` as 1 for a letter, 0 for anything else, and NaN where unknown."""
    return np.where(owners == UNSURE, np.nan, owners >= 0)


def _contrast(image: Pixels, polygon: Floats) -> Floats:
    x0, y0 = (polygon.min(axis=0) - 3).clip(0).astype(int)
    x1, y1 = (polygon.max(axis=0) + 3).clip(0).astype(int)
    crop = np.atleast_3d(image[y0:y1, x0:x1])
    if crop.size == 0:
        return np.zeros(3)
    zones = np.zeros(crop.shape[:2], np.uint8)
    outline = [(polygon - (x0, y0)).astype(np.int32)]
    cv2.polylines(cv2.fillPoly(zones, outline, 1), outline, True, 2, thickness=2)
    if not ((zones == 1).any() and (zones == 2).any()):
        return np.zeros(3)
    inner = np.array(cv2.mean(crop, (zones == 1).view(np.uint8))[:3])
    rim = crop[zones == 2]
    return inner - np.median(rim, axis=0)


def link_targets(pairs: NDArray[np.intp], owners: NDArray[np.intp], truth: Truth) -> Floats:
    """1 for a pair of letters in one line, 0 for any other, and NaN where that is not known."""
    first, second = owners[pairs.T]
    targets = np.where((first == UNSURE) | (second == UNSURE), np.nan, 0.0)
    letters = (first >= 0) & (second >= 0)
    if letters.any():
        a, b = first[letters], second[letters]
        centres = np.array([polygon.mean(axis=0) for polygon in truth.polygons])
        along = np.array([geometry.reading_direction(polygon) for polygon in truth.polygons])
        step, direction = centres[b] - centres[a], along[a] + along[b]
        offset = np.abs(step[:, 0] * direction[:, 1] - step[:, 1] * direction[:, 0]) / 2
        shorter, taller = np.sort([truth.heights[a], truth.heights[b]], axis=0)
        targets[letters] = (offset < 0.45 * taller) & (taller < 2 * shorter)
    return targets


def line_targets(lines: Lines, owners: NDArray[np.intp], truth: Truth) -> tuple[Floats, Floats]:
    """Whether each line is text at all, and whether it is whole words and little else."""
    if not (truth.polygons and len(lines)):
        return np.zeros(len(lines)), np.zeros(len(lines))
    shapes = shapely.polygons(lines.polygons)
    common = truth.common_areas(shapes)
    shares = common / shapely.area(shapes)[:, None]
    x0, _, x1, _ = truth.boxes.T
    lefts, rights = lines.boxes[:, :1], lines.boxes[:, 2:3]
    spanned = np.minimum(rights, x1) - np.maximum(lefts, x0)
    whole = common > 0.5 * shapely.area(truth.shapes)
    whole &= spanned + 0.3 * truth.heights > 0.85 * (x1 - x0)
    one_row = lines.boxes[:, 3] - lines.boxes[:, 1] < 1.6 * (whole * truth.heights).max(axis=1)
    lettered = np.array([np.mean(owners[members] != NOT_TEXT) for members in lines.members])
    fitting = ((shares * whole).sum(axis=1) > 0.55) & ((shares * ~whole).sum(axis=1) < 0.25)
    good = (fitting & one_row & (lettered > 0.5)).astype(float)
    inside = shares.sum(axis=1)
    text = np.select([good > 0, (inside < 0.3) | (lettered < 0.2)], [1, 0], np.nan)
    unknown = shares[:, ~truth.usable].sum(axis=1) > 0.3
    return np.where(unknown, np.nan, text), np.where(unknown, np.nan, good)


def gap_targets(owners: NDArray[np.intp], places: NDArray[np.intp]) -> Floats:
    """Whether the gap before each place, in a line of letters with these owners, ends a word."""
    before, after = owners[places - 1], owners[places]
    return np.where((before >= 0) & (after >= 0), before != after, np.nan)


def mark_targets(words: Words, owners: NDArray[np.intp], marks: Characters, truth: Truth) -> Floats:
    """Whether each mark lies in the labelled word that its owner mostly does."""
    if len(marks) == 0:
        return np.zeros(0)
    common = truth.common_areas(shapely.polygons(words.polygons))
    label = common.argmax(axis=1)[owners]
    inside = truth.common_areas(shapely.box(*marks.boxes.T))[np.arange(len(marks)), label]
    inside /= marks.widths * marks.heights
    return np.select([inside > 0.85, inside < 0.6], [1, 0], np.nan)


def box_targets(boxes: Floats, truth: Truth) -> Floats:
    """1 for a box that is mostly words, 0 for one with next to none, and NaN between."""
    if not truth.polygons:
        return np.zeros(len(boxes))
    shapes = shapely.box(*boxes.T)
    shares = truth.common_areas(shapes) / shapely.area(shapes)[:, None]
    text = shares[:, truth.usable].sum(axis=1) > 0.4
    return np.select([text, shares.sum(axis=1) < 0.1], [1, 0], np.nan)


def word_patches(
    truth: Truth, shape: tuple[int, ...], random: np.random.Generator
) -> tuple[Floats, Floats]:
    """The boxes of the words, and boxes of the same sizes elsewhere that touch no label."""
    words = truth.boxes[truth.usable]
    sides = words[:, None, 2:] - words[:, None, :2]
    starts = random.random((len(words), 30, 2)) * (shape[1::-1] - sides).clip(0)
    tries = np.concatenate([starts, starts + sides], axis=2)
    clear = np.ones(tries.shape[:2], dtype=bool)
    clear.flat[box_overlaps(tries.reshape(-1, 4), truth.boxes)[0]] = False
    return words, tries[np.arange(len(words)), clear.argmax(axis=1)][clear.any(axis=1)]


def point_targets(centres: Floats, radii: Floats, truth: Truth) -> Floats:
    """1 for a blob on a word of about its size, 0 for one clear of all words, and NaN between."""
    rows, words = shapely.STRtree(truth.shapes).query(shapely.points(centres), "within")
    near = shapely.STRtree(truth.shapes).query(shapely.points(centres), "dwithin", radii / 3)[0]
    found = np.zeros(len(centres))
    found[near] = np.nan
    found[rows[truth.usable[words] & (radii[rows] < 3 * truth.heights[words])]] = 1
    return found
