"""The paper's steps, with its numbers."""

from typing import NamedTuple

import cv2
import numpy as np

from textloc.detections import Word
from textloc.drawing import Stage
from textloc.images import Pixels
from textloc.learning import StoredModel
from textloc.methods.classical.lines import unopposed
from textloc.methods.classical.method import as_words, box_corners, draw_regions
from textloc.methods.classical.regions import Mask, Regions, connected_components
from textloc.methods.classical.sampling import Floats
from textloc.methods.surf_svm.blobs import disc_window
from textloc.methods.surf_svm.components import enclosing_boxes, filter_by_geometry, group_alike
from textloc.methods.surf_svm.search import Blobs, BlobSearch, blob_stages
from textloc.methods.surf_svm.surf import Points

# Under a half, since the filters that follow remove more that is not text.
_LEAST_EVIDENCE = 0.4


class Localized(NamedTuple):
    """What became of the components of one polarity."""

    in_blobs: Regions
    filtered: Regions
    boxes: Floats
    scores: Floats


def text_map(points: Points, scores: Floats, shape: tuple[int, ...]) -> Floats:
    """At each pixel, the mean score of the blobs that cover it, or 0 where none does."""
    sums = np.zeros((2, *shape), np.float32)
    circles = np.column_stack([points.centres, points.radii]).round().astype(int).tolist()
    for (x, y, radius), score in zip(circles, scores, strict=True):
        window, disc = disc_window(x, y, radius, shape)
        sums[0][window] += disc * score
        sums[1][window] += disc
    return sums[0] / np.maximum(sums[1], 1)


def localize(ink: Mask, evidence: Floats) -> Localized:
    """Keep the components that lie in text blobs, filter them, and box the runs that remain."""
    components = connected_components(ink, min_area=4)
    in_blobs = components[_mean_inside(components, evidence) > _LEAST_EVIDENCE]
    filtered = filter_by_geometry(in_blobs)
    groups, scores = group_alike(filtered.boxes), _mean_inside(filtered, evidence)
    boxes = enclosing_boxes(filtered.boxes, groups)
    return Localized(in_blobs, filtered, boxes, np.array([scores[g].mean() for g in groups]))


def _mean_inside(regions: Regions, values: Floats) -> Floats:
    parts = zip(regions.boxes.tolist(), regions.masks, strict=True)
    means = [cv2.mean(values[y0:y1, x0:x1], m.view(np.uint8))[0] for (x0, y0, x1, y1), m in parts]
    return np.array(means).clip(0, 1)


class PaperSurfSvm:
    """surf-svm's paper preset."""

    def __init__(self, model: StoredModel) -> None:
        self.search, self.svm = BlobSearch(**model.settings["search"]), model.classifiers["blobs"]

    def _localize(self, blobs: Blobs) -> list[Localized]:
        scores = self.svm.probability(blobs.features)
        evidence = text_map(blobs.points, scores, blobs.grey.shape)
        return [localize(ink, evidence) for ink in (blobs.dark_ink, blobs.bright_ink)]

    def find_words(self, image: Pixels) -> list[Word]:
        blobs = self.search(image)
        dark, bright = self._localize(blobs)
        boxes = np.vstack([dark.boxes, bright.boxes])
        scores, corners = np.concatenate([dark.scores, bright.scores]), box_corners(boxes)
        sides = boxes[:, 2:] - boxes[:, :2]
        # The holes in dark letters make a run of bright components, and the other way round.
        kept = unopposed(corners, sides.prod(axis=1), overlap=0.5)
        return as_words(corners[kept], scores[kept], blobs.grey, image)

    def explain(self, image: Pixels) -> list[Stage]:
        blobs = self.search(image)
        dark, bright = self._localize(blobs)
        in_blobs = Regions.join([dark.in_blobs, bright.in_blobs])
        filtered = Regions.join([dark.filtered, bright.filtered])
        return [
            *blob_stages(blobs, self.svm.probability(blobs.features) > 0.5),
            Stage("Components in text blobs", draw_regions(in_blobs, blobs.grey.shape)),
            Stage("Filtered by geometry", draw_regions(filtered, blobs.grey.shape)),
        ]
