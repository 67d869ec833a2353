"""The thesis's five steps, with its numbers."""

from typing import NamedTuple

import cv2
import numpy as np

from textloc.detections import Word
from textloc.drawing import Stage, outline
from textloc.images import Pixels
from textloc.learning import StoredModel
from textloc.methods.classical.method import (
    CANDIDATE_COLOUR,
    as_words,
    box_corners,
    draw_regions,
    draw_verdicts,
)
from textloc.methods.classical.regions import Grey, Regions, extremal_regions
from textloc.methods.classical.sampling import Floats, fit_pixels, resize
from textloc.methods.mser_elm.hog import hog
from textloc.methods.mser_elm.merging import enlarge_boxes, merge_boxes
from textloc.methods.mser_elm.stroke_width import stroke_width_variation

MAX_STROKE_VARIATION = 0.4
CROP_SHAPE = (32, 32)
# A share of the box's height. The clear space around text is much of what tells it apart.
CROP_MARGIN = 0.3
# The thesis resizes nothing, but MSER takes some 80 bytes a pixel.
MOST_PIXELS = 5_000_000


class Proposals(NamedTuple):
    """The results of the steps before classification."""

    regions: Regions
    even_strokes: Regions
    enlarged: Floats
    merged: Floats


def grey_image(image: Pixels) -> Grey:
    """The grey image that the steps work on."""
    return cv2.cvtColor(fit_pixels(image, most=MOST_PIXELS), cv2.COLOR_RGB2GRAY)


def propose_boxes(grey: Grey) -> Proposals:
    """MSER, the stroke width filter, and merging."""
    regions = extremal_regions(grey)
    even_strokes = regions[stroke_width_variation(regions.masks) <= MAX_STROKE_VARIATION]
    enlarged = enlarge_boxes(even_strokes.boxes, grey.shape)
    return Proposals(regions, even_strokes, enlarged, merge_boxes(enlarged))


def box_features(grey: Grey, boxes: Floats) -> Floats:
    """The HOG of each box and its margin, stretched to `CROP_SHAPE`."""
    boxes = boxes + np.outer(CROP_MARGIN * (boxes[:, 3] - boxes[:, 1]), [-1, -1, 1, 1])
    crops = np.zeros((len(boxes), *CROP_SHAPE), np.uint8)
    for crop, (x0, y0, x1, y1) in zip(crops, boxes.round().astype(int).clip(0), strict=True):
        if (inside := grey[y0:y1, x0:x1]).size:
            crop[:] = resize(inside, *CROP_SHAPE[::-1])
    return np.vstack([hog(batch) for batch in np.array_split(crops, len(crops) // 256 + 1)])


class PaperMserElm:
    """mser-elm's paper preset."""

    def __init__(self, model: StoredModel) -> None:
        self.elm = model.classifiers["boxes"]

    def find_words(self, image: Pixels) -> list[Word]:
        grey = grey_image(image)
        boxes = propose_boxes(grey).merged
        scores = self.elm.probability(box_features(grey, boxes))
        return as_words(box_corners(boxes[scores > 0.5]), scores[scores > 0.5], grey, image)

    def explain(self, image: Pixels) -> list[Stage]:
        grey = grey_image(image)
        regions, even_strokes, enlarged, merged = propose_boxes(grey)
        accepted = self.elm.probability(box_features(grey, merged)) > 0.5
        canvas, corners = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), box_corners(merged)
        return [
            Stage("Grey", grey),
            Stage(f"{len(regions)} MSER regions", draw_regions(regions, grey.shape)),
            Stage(
                f"{len(even_strokes)} of even stroke width", draw_regions(even_strokes, grey.shape)
            ),
            Stage("Enlarged boxes", outline(canvas, list(box_corners(enlarged)), CANDIDATE_COLOUR)),
            Stage("Merged boxes", outline(canvas, list(corners), CANDIDATE_COLOUR)),
            Stage(
                "HOG and ELM: text (green) or not (red)", draw_verdicts(canvas, corners, accepted)
            ),
        ]
