"""The default preset: MSER at two scales and on three colour channels."""

from typing import NamedTuple

import cv2
import numpy as np

from textloc.drawing import Stage
from textloc.images import Pixels
from textloc.methods.classical.characters import Characters, describe_characters
from textloc.methods.classical.method import CascadeMethod, draw_regions
from textloc.methods.classical.regions import Grey, Regions, extremal_regions
from textloc.methods.classical.sampling import Pyramid, resize, scale_between


class Search(NamedTuple):
    """One MSER pass: a channel of YCrCb, how much it is reduced, and what counts as stable."""

    channel: int
    reduction: float
    delta: int
    area: tuple[int, int]


SEARCHES = (
    Search(channel=0, reduction=1, delta=4, area=(12, 2500)),
    Search(channel=0, reduction=2.5, delta=2, area=(70, 25_000)),
    Search(channel=1, reduction=2, delta=1, area=(20, 25_000)),
    Search(channel=2, reduction=2, delta=1, area=(20, 25_000)),
)


def search_channels(image: Pixels) -> list[tuple[Grey, Regions]]:
    """For each of `SEARCHES`, the channel that was searched and its pruned regions."""
    channels = cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb))
    height, width = image.shape[:2]
    found = []
    for channel, reduction, delta, area in SEARCHES:
        grey = resize(channels[channel], width / reduction, height / reduction)
        regions = extremal_regions(grey, delta=delta, area=area, max_variation=0.7, prune=True)
        found.append((grey, regions))
    return found


def find_candidates(image: Pixels, pyramid: Pyramid) -> Characters:
    """Every region of every search, described."""
    parts = []
    for search, (grey, regions) in zip(SEARCHES, search_channels(image), strict=True):
        described = describe_characters(regions, pyramid, scale_between(grey, image))
        origin = np.tile([search.channel > 0, search.reduction > 1], (len(regions), 1))
        parts.append(described.with_features(origin))
    return Characters.join(parts)


class MserElm(CascadeMethod):
    """mser-elm's default preset."""

    def candidates(self, working: Pixels, pyramid: Pyramid) -> Characters:
        return find_candidates(working, pyramid)

    def candidate_stages(self, working: Pixels) -> list[Stage]:
        titles = ("grey", "grey, reduced for large letters", "red chroma", "blue chroma")
        return [
            Stage(f"MSER on {title}", draw_regions(regions, grey.shape))
            for title, (grey, regions) in zip(titles, search_channels(working), strict=True)
        ]
