"""One run of the network on a window of a photo."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from textloc.geometry import bounding_box
from textloc.methods.net.decoding import Candidate, decode
from textloc.methods.net.maps import Maps
from textloc.methods.net.pyramid import Pyramid, Window
from textloc.methods.net.runtime import Network

_BORDER = 16  # around a crop: the network needs some ground on every side of a word


@dataclass(frozen=True)
class Look:
    """Where the network looked, what it saw, and its candidates in the photo's pixels."""

    window: Window
    scale: float
    maps: Maps
    candidates: list[Candidate]


def take_look(
    network: Network, pyramid: Pyramid, core_logit: float, window: Window, scale: float
) -> Look:
    """The whole words that the network sees in a window at about that scale."""
    pixels, shown = pyramid.view(window, scale)
    height, width = pixels.shape[:2]
    border = 0
    if colour := pyramid.surround:
        border = _BORDER
        pixels = cv2.copyMakeBorder(pixels, *[border] * 4, cv2.BORDER_CONSTANT, value=colour)
    found = network(pixels)
    unit = np.subtract(shown[2:], shown[:2]) / (width, height)
    origin = shown[:2] - border * unit
    # A word that runs out of the window, unless the photo ends there too, is only part of a word.
    left, top = (border + 1 if edge > 0 else -math.inf for edge in window[:2])
    right = border + width - 1 if window[2] < pyramid.width else math.inf
    bottom = border + height - 1 if window[3] < pyramid.height else math.inf
    candidates = []
    for candidate in decode(found, core_logit):
        x0, y0, x1, y1 = bounding_box(candidate.polygon)
        if x0 > left and y0 > top and x1 < right and y1 < bottom:
            candidates.append(candidate._replace(polygon=candidate.polygon * unit + origin))
    return Look(window, scale, found.part(border, height, width), candidates)
