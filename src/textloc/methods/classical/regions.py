"""Connected sets of pixels that may be letters: extremal regions and binary components."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Mask = NDArray[np.bool_]

# Photos give a few thousand. A fine pattern gives hundreds of thousands, so the largest are kept.
MAX_REGIONS = 12_000


@dataclass(frozen=True)
class Regions:
    """Regions of one image, which may overlap.

    Attributes:
        boxes: `(n, 4)` integers `x0, y0, x1, y1`; the ends are exclusive.
        masks: for each region, its pixels within its box.
        support: how many near-identical regions each one stands for.
    """

    boxes: NDArray[np.intp]
    masks: Sequence[Mask]
    support: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.masks)

    def __getitem__(self, selection: NDArray[np.bool_] | NDArray[np.intp]) -> Regions:
        chosen = np.arange(len(self))[selection]
        return Regions(self.boxes[chosen], [self.masks[i] for i in chosen], self.support[chosen])

    @classmethod
    def join(cls, parts: Sequence[Regions]) -> Regions:
        """The regions of all the parts, in order."""
        boxes, support = np.vstack([p.boxes for p in parts]), np.hstack([p.support for p in parts])
        return cls(boxes, [mask for part in parts for mask in part.masks], support)

    @property
    def areas(self) -> NDArray[np.intp]:
        """The number of pixels in each region."""
        return np.array([np.count_nonzero(mask) for mask in self.masks], dtype=np.intp)

    def paint(self, shape: tuple[int, ...]) -> Mask:
        """The pixels of an image of this shape that lie in any region."""
        canvas = np.zeros(shape[:2], dtype=bool)
        for (x0, y0, x1, y1), mask in zip(self.boxes.tolist(), self.masks, strict=True):
            canvas[y0:y1, x0:x1] |= mask
        return canvas


def extremal_regions(
    grey: Grey,
    *,
    delta: int = 10,
    area: tuple[int, int] = (80, 8000),
    max_variation: float = 0.25,
    prune: bool = False,
) -> Regions:
    """The maximally stable extremal regions (Matas et al. 2002), both dark and bright.

    The defaults are Konar's: a step of 4% of the grey range is 10 levels.

    Args:
        grey: `(height, width)` uint8. Its outermost pixels are in no region.
        delta: the grey levels over which a region's area must hold steady.
        area: the fewest and the most pixels in a region, inclusive.
        max_variation: the most that the area may change over `delta`, as a share of itself.
        prune: keep only letter-shaped regions, and one from each run of nested look-alikes.
    """
    points: Sequence[NDArray[np.int32]] = ()
    rectangles = ()
    if min(grey.shape) >= 3:
        # OpenCV 5.0 drops the most stable regions unless min_diversity is 0.
        detector = cv2.MSER_create(delta, *area, max_variation, min_diversity=0)
        points, rectangles = detector.detectRegions(grey)
    boxes = np.array(rectangles, dtype=np.intp).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    areas = np.fromiter(map(len, points), np.intp, len(points))
    chosen, support = np.arange(len(points)), np.ones(len(points), np.intp)
    if prune:
        chosen = np.flatnonzero(letter_shaped(boxes, areas))
        # OpenCV grows a region by appending pixels, so nested regions start at the same one.
        seeds = np.array([points[i].item(0) + (points[i].item(1) << 16) for i in chosen.tolist()])
        middles, support = _thin_out_nested(seeds, boxes[chosen], areas[chosen])
        chosen = chosen[middles]
    largest = _largest(areas[chosen])
    chosen, support = chosen[largest], support[largest]
    masks = []
    for index, (x0, y0, x1, y1) in zip(chosen.tolist(), boxes[chosen].tolist(), strict=True):
        xs, ys = points[index].T
        mask = np.zeros((y1 - y0, x1 - x0), dtype=bool)
        mask.put(ys * (x1 - x0) + xs - (y0 * (x1 - x0) + x0), True)
        masks.append(mask)
    return Regions(boxes[chosen], masks, support)


def connected_components(binary: Mask, *, min_area: int = 1, prune: bool = False) -> Regions:
    """The 8-connected components of a mask; with `prune`, only the letter-shaped ones."""
    count, labels = cv2.connectedComponents(binary.view(np.uint8), connectivity=8)
    boxes, areas = _measure(binary, labels, count)
    wanted = areas >= max(min_area, 1)
    chosen = np.flatnonzero(wanted & letter_shaped(boxes, areas) if prune else wanted)
    chosen = chosen[_largest(areas[chosen])]
    masks = [
        labels[y0:y1, x0:x1] == label
        for label, (x0, y0, x1, y1) in zip(chosen.tolist(), boxes[chosen].tolist(), strict=True)
    ]
    return Regions(boxes[chosen], masks, np.ones(len(chosen), np.intp))


def letter_shaped(boxes: NDArray[np.intp], areas: NDArray[np.integer]) -> Mask:
    """Whether each region could be a letter, or a word whose letters touch."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    slender = (width > 12 * height) | (height > 15 * width)
    return (height >= 6) & ~slender & (areas > 0.12 * width * height)


def _measure(
    binary: Mask, labels: NDArray, count: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each label's box and area, from its runs of pixels: four times as fast as OpenCV's own."""
    padded = cv2.copyMakeBorder(binary.view(np.uint8), 0, 0, 1, 1, cv2.BORDER_CONSTANT).ravel()
    ys, xs = np.divmod(np.flatnonzero(padded[1:] != padded[:-1]), binary.shape[1] + 2)
    ys, starts, ends = ys[::2], xs[::2], xs[1::2]
    owners = labels[ys, starts].astype(np.intp)
    x0, y0, x1, y1 = corners = np.zeros((4, count), np.intp)
    corners[:2] = max(binary.shape)
    np.minimum.at(x0, owners, starts)
    np.minimum.at(y0, owners, ys)
    np.maximum.at(x1, owners, ends)
    np.maximum.at(y1, owners, ys + 1)
    return corners.T, np.bincount(owners, ends - starts, count).astype(np.intp)


def _largest(areas: NDArray[np.integer]) -> NDArray[np.intp]:
    return np.sort(np.argsort(-areas, kind="stable")[:MAX_REGIONS])


def _thin_out_nested(
    seeds: NDArray[np.intp], boxes: NDArray[np.intp], areas: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The middle region of each run that grows without a jump in its box, and the run's length."""
    order = np.lexsort((areas, seeds))
    sides = (boxes[order, 2:] - boxes[order, :2]).tolist()
    starts, run_seed, most_width, most_height = [], None, 0.0, 0.0
    for index, (seed, (width, height)) in enumerate(zip(seeds[order].tolist(), sides, strict=True)):
        if seed != run_seed or width > most_width or height > most_height:
            slack = 2 + 0.2 * height
            run_seed, most_width, most_height = seed, width + slack, height + slack
            starts.append(index)
    firsts = np.array(starts, dtype=np.intp)
    lengths = np.append(firsts[1:], len(order)) - firsts
    return order[firsts + lengths // 2], lengths
