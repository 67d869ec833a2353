"""Describing each region by its shape, its colours and its surroundings."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.methods.classical.gradients import Stack, direction_histograms, gradients, pool
from textloc.methods.classical.regions import Regions
from textloc.methods.classical.sampling import Floats, Pyramid, ink_maps

# Of `Characters.features`: size, shape and contrast; then the HOG of the region's outline.
SUMMARY_COLUMNS, OUTLINE_COLUMNS = slice(0, 31), slice(31, 103)
_SIDE = 20
_BATCH = 256  # Patches at a time: their working arrays then stay in the processor's cache.


@dataclass(frozen=True)
class Characters:
    """Candidate characters, a row each. One may also be several letters that touch.

    Attributes:
        boxes: `x0, y0, x1, y1` in the working image.
        ink: the mean colour of the region.
        ground: the mean colour around it.
        strokes: the stroke width in pixels.
        slopes: the rise over run of its pixels, which means something for a wide region.
        features: what the character classifier sees.
        scores: the probability of being text, once classified.
    """

    boxes: Floats
    ink: Floats
    ground: Floats
    strokes: Floats
    slopes: Floats
    features: Floats
    scores: Floats

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, selection: NDArray[np.bool_] | NDArray[np.intp]) -> Characters:
        return Characters(*(getattr(self, field.name)[selection] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Characters]) -> Characters:
        """The rows of all the parts, in order."""
        names = [field.name for field in fields(cls)]
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    @property
    def widths(self) -> Floats:
        return self.boxes[:, 2] - self.boxes[:, 0]

    @property
    def heights(self) -> Floats:
        return self.boxes[:, 3] - self.boxes[:, 1]

    def with_features(self, extra: Floats) -> Characters:
        """The same characters, with more columns of features."""
        return replace(self, features=np.hstack([self.features, extra], dtype=self.features.dtype))


def describe_characters(regions: Regions, pyramid: Pyramid, scale: Floats) -> Characters:
    """Measure regions whose coordinates, times the `(x, y)` `scale`, are those of `pyramid`."""
    batches = np.array_split(np.arange(len(regions)), len(regions) // _BATCH + 1)
    return Characters.join([_describe(regions[batch], pyramid, scale) for batch in batches])


def _describe(regions: Regions, pyramid: Pyramid, scale: Floats) -> Characters:
    sides = (regions.boxes[:, 2:] - regions.boxes[:, :2]).astype(np.float32)
    margins = 0.12 * sides[:, 1:] + 0.04 * sides + 0.8
    to_image = np.tile(scale, 2).astype(np.float32)
    boxes = regions.boxes.astype(np.float32) * to_image
    masks = _mask_patches(regions, sides, margins)
    colours = pyramid.patches(boxes + np.hstack([-margins, margins]) * to_image, (_SIDE, _SIDE))
    pitch = (sides + 2 * margins) / _SIDE

    dx, dy = gradients(masks)
    shape, strokes, slopes = _shape_features(masks, dx, dy, sides, pitch)
    contrast, ink, ground = _colour_features(colours, masks, np.abs(dx) + np.abs(dy))
    at_border = ((boxes[:, :2] < 2.5 * scale) | (boxes[:, 2:] > pyramid.size - 2.5 * scale)).any(1)
    features = np.column_stack(
        [
            np.log(regions.support),
            np.log(sides[:, 1] * scale[1] / np.sqrt(pyramid.size.prod())),
            at_border,
            shape,
            contrast,
            direction_histograms(dx, dy, (3, 3)),
            _surroundings(boxes, ink, ground, pyramid),
        ]
    ).astype(np.float32)
    return Characters(
        boxes, ink, ground, strokes * scale[1], slopes, features, np.zeros(len(boxes))
    )


def _mask_patches(regions: Regions, sides: Floats, margins: Floats) -> Stack:
    """Each mask with its margins, stretched to a square, from 0 to 1."""
    zoom = _SIDE / (sides + 2 * margins)
    transforms = np.zeros((len(regions), 2, 3))
    transforms[:, [0, 1], [0, 1]] = zoom
    transforms[:, :, 2] = (margins + 0.5) * zoom - 0.5
    patches = np.empty((len(regions), _SIDE, _SIDE), np.uint8)
    for mask, transform, patch in zip(regions.masks, transforms, patches, strict=True):
        cv2.warpAffine(mask.view(np.uint8) * np.uint8(255), transform, (_SIDE, _SIDE), patch)
    return patches * np.float32(1 / 255)


def _shape_features(
    masks: Stack, dx: Stack, dy: Stack, sides: Floats, pitch: Floats
) -> tuple[Floats, Floats, Floats]:
    """The features, the stroke widths in the regions' own pixels, and the slopes."""
    width, height = sides.T
    x, y = np.meshgrid(*[np.arange(_SIDE, dtype=np.float32) - (_SIDE - 1) / 2] * 2)
    powers = np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], axis=-1).reshape(-1, 6)
    moments = _flat(masks) @ powers
    count = moments[:, 0] + 0.5
    mean_x, mean_y, xx, yy, xy = moments[:, 1:].T / count
    xx, yy, xy = xx - mean_x**2 + 0.1, yy - mean_y**2 + 0.1, xy - mean_x * mean_y
    area = count * pitch.prod(axis=1)
    upright, level = _flat(dx) * pitch[:, 1:], _flat(dy) * pitch[:, :1]
    edge = upright**2 + level**2
    perimeter = np.sqrt(edge, out=edge).sum(axis=1) / 2 + 1
    strokes = 2 * area / perimeter

    solid = masks > 0.5
    beside, below = solid[:, :, 1:] & solid[:, :, :-1], solid[:, 1:] & solid[:, :-1]
    squares = beside[:, 1:] & beside[:, :-1]
    cores = squares[:, 2:, 2:] & squares[:, :-2, :-2] & squares[:, 2:, :-2] & squares[:, :-2, 2:]
    pixels, pairs_x, pairs_y, quads, thick = (
        _flat(part).view(np.uint8).sum(axis=1, dtype=np.int16)
        for part in (solid, beside, below, squares, cores)
    )
    features = [
        np.log(width / height),
        np.log(height),
        area / (width * height),
        np.log(strokes / height),
        np.log(strokes),
        np.log(perimeter**2 / area),
        (pixels - pairs_x - pairs_y + quads).clip(-4, 4),  # The Euler number: pieces less holes.
        np.log1p(pixels - pairs_x),
        np.log1p(pixels - pairs_y),
        quads / count,
        thick / count,
        *(np.abs(mean_x), np.abs(mean_y), np.sqrt(xx), np.sqrt(yy), np.abs(xy) / np.sqrt(xx * yy)),
    ]
    return np.column_stack(features), strokes, xy / xx * pitch[:, 1] / pitch[:, 0]


def _colour_features(colours: NDArray, masks: Stack, edges: Stack) -> tuple[Floats, Floats, Floats]:
    """How cleanly each region stands out, then the colours of its ink and of its ground."""
    colours = colours.astype(np.float32)
    pixels = colours.reshape(len(colours), _SIDE**2, 3)
    inside = _flat(masks)
    weights = np.stack([inside, 1 - inside], axis=1)
    weights = weights**2 + np.float32(1e-4)
    weights /= weights.sum(axis=2, keepdims=True)
    means = weights @ pixels
    spreads = np.sqrt((weights @ np.square(pixels) - np.square(means)).clip(0).sum(axis=2) + 1)
    ink, ground = means[:, 0], means[:, 1]
    contrast = np.linalg.norm(ink - ground, axis=1) + 2

    shade = ink_maps(colours, ink, ground)
    dx, dy = gradients(shade)
    steepness, edges = _flat(np.abs(dx) + np.abs(dy)), _flat(edges)
    on_edge = np.vecdot(steepness, edges)
    ring = np.hstack([shade[:, 0], shade[:, -1]])
    features = [
        np.log(contrast),
        (ink - ground).sum(axis=1) / contrast,
        np.log(ink.sum(axis=1) + ground.sum(axis=1) + 30),
        np.log(ink.std(axis=1) + 3),
        np.log(ground.std(axis=1) + 3),
        *np.log(spreads / contrast[:, None]).T,
        on_edge / (np.vecdot(edges, edges) + 1),
        on_edge / np.sqrt(np.vecdot(edges, edges) * np.vecdot(steepness, steepness) + 1),
        np.log(np.vecdot(steepness, edges == 0) / _SIDE**2 + 0.005),
        ring.mean(axis=1),
        np.log(ring.std(axis=1) + 0.02),
    ]
    return np.column_stack(features), ink, ground


def _surroundings(boxes: Floats, ink: Floats, ground: Floats, pyramid: Pyramid) -> Floats:
    """Ink and edges around each box. Text has more of itself beside it, and ground above."""
    reach = (boxes[:, 3] - boxes[:, 1])[:, None] * np.array([-1.25, -0.5, 1.25, 0.5], np.float32)
    shade = ink_maps(pyramid.patches(boxes + reach, (12, 24)), ink, ground)
    dx, dy = gradients(shade)
    grid = (4, 5)
    return np.hstack([pool(shade, grid), *(np.sqrt(pool(np.abs(d), grid)) for d in (dx, dy))])


def _flat(stack: NDArray) -> NDArray:
    return stack.reshape(len(stack), stack.shape[1] * stack.shape[2])
