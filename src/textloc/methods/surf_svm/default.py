"""The default preset: adaptive binarisation at two scales and in colour, backed by SURF blobs."""

from typing import NamedTuple

import cv2
import numpy as np

from textloc.drawing import Stage
from textloc.images import Pixels
from textloc.learning import StoredModel
from textloc.methods.classical.binarisation import adaptive_binarisation, averaging_filter
from textloc.methods.classical.characters import Characters, describe_characters
from textloc.methods.classical.links import log_odds
from textloc.methods.classical.method import CascadeMethod
from textloc.methods.classical.regions import Regions, connected_components
from textloc.methods.classical.sampling import Floats, Pyramid, resize, scale_between
from textloc.methods.surf_svm.search import BlobSearch, blob_stages
from textloc.methods.surf_svm.surf import Points

SEARCH = BlobSearch(
    "grey", square=False, threshold=400, selection="uniform", count=400, descriptor="upright"
)


class Cut(NamedTuple):
    """One binarisation of a YCrCb channel, taken for dark ink and for bright."""

    channel: int
    reduction: float
    averaged: bool
    window: int
    offset: int
    min_area: int


CUTS = (
    Cut(channel=0, reduction=1, averaged=True, window=31, offset=5, min_area=16),
    Cut(channel=0, reduction=1, averaged=False, window=31, offset=22, min_area=12),
    Cut(channel=0, reduction=2.5, averaged=False, window=61, offset=6, min_area=50),
    Cut(channel=0, reduction=2.5, averaged=False, window=91, offset=28, min_area=50),
    Cut(channel=1, reduction=2, averaged=True, window=61, offset=4, min_area=30),
    Cut(channel=2, reduction=2, averaged=True, window=61, offset=4, min_area=30),
)


def find_components(image: Pixels, pyramid: Pyramid) -> Characters:
    """The components of every one of `CUTS`, described."""
    channels = cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb))
    height, width = image.shape[:2]
    parts = []
    for cut in CUTS:
        grey = resize(channels[cut.channel], width / cut.reduction, height / cut.reduction)
        grey = averaging_filter(grey) if cut.averaged else grey
        inks = (
            adaptive_binarisation(
                grey, dark=dark, window=cut.window, sensitivity=0.6, offset=cut.offset
            )
            for dark in (True, False)
        )
        regions = Regions.join(
            [connected_components(i, min_area=cut.min_area, prune=True) for i in inks]
        )
        described = describe_characters(regions, pyramid, scale_between(grey, image))
        origin = [cut.channel > 0, cut.reduction > 1, cut.offset > 10]
        parts.append(described.with_features(np.tile(origin, (len(regions), 1))))
    return Characters.join(parts)


def blob_votes(components: Characters, points: Points, scores: Floats, scale: Floats) -> Floats:
    """What the SVM made of the blobs on and around each component, as features.

    `scale` takes the points' coordinates to the components'.
    """
    xs, ys = ((points.centres + 0.5) * scale).astype(np.float32).T
    x0, y0, x1, y1 = components.boxes.T[..., None]
    reach = (y1 - y0) + 4
    beside, above_or_below = np.maximum(x0 - xs, xs - x1), np.maximum(y0 - ys, ys - y1)
    outside = np.maximum(beside / 2, above_or_below) / reach
    in_scale = points.scales.astype(np.float32) * scale[1] < 0.5 * reach
    tallies = np.column_stack([np.ones(len(points)), log_odds(scores), scores]).astype(np.float32)
    features = []
    for near in (outside < 0, outside < 0.7):
        count, odds, votes = ((near & in_scale) @ tallies).T
        features += [np.log1p(count), odds / (count + 0.5), np.log1p(votes)]
    return np.column_stack(features)


class SurfSvm(CascadeMethod):
    """surf-svm's default preset."""

    def __init__(self, model: StoredModel) -> None:
        super().__init__(model)
        self.search, self.svm = BlobSearch(**model.settings["search"]), model.classifiers["blobs"]

    def candidates(self, working: Pixels, pyramid: Pyramid) -> Characters:
        components, blobs = find_components(working, pyramid), self.search(working)
        scores, scale = self.svm.probability(blobs.features), scale_between(blobs.grey, working)
        return components.with_features(blob_votes(components, blobs.points, scores, scale))

    def candidate_stages(self, working: Pixels) -> list[Stage]:
        blobs = self.search(working)
        return blob_stages(blobs, self.svm.probability(blobs.features) > 0.5)
