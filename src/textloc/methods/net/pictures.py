"""The network's maps as pictures."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.drawing import Stage, outline
from textloc.geometry import box_polygon
from textloc.images import Pixels
from textloc.methods.net import maps
from textloc.methods.net.looking import Look


def draw_stages(image: Pixels, looks: Sequence[Look]) -> list[Stage]:
    """The maps of the scan, which is the first look, and what all the looks proposed."""
    scan, size = looks[0], image.shape[1::-1]
    core, shape = _probability(scan.maps.core), scan.maps.shape
    height = shape[..., maps.LOG_HEIGHT] / 3.5 + 0.4
    turn = np.angle(shape[..., maps.HEADING] @ [1, 1j]) / (2 * np.pi) + 0.5
    small = _probability(shape[..., maps.SMALL_TEXT] * maps.SMALL_TEXT_GAIN)
    hints = cv2.cvtColor(cv2.resize(small, size), cv2.COLOR_GRAY2RGB)
    windows = [box_polygon(look.window) for look in looks if look.scale > scan.scale]
    proposed = [word.polygon for look in looks for word in look.candidates]
    return [
        Stage("Word cores", cv2.resize(core, size)),
        Stage("Word height (blue low, red tall)", cv2.resize(_tint(core, height), size)),
        Stage("Reading direction (green level)", cv2.resize(_tint(core, turn), size)),
        Stage("Small text, and the closer looks", outline(hints, windows)),
        Stage("Candidates from every look", outline(image, proposed)),
    ]


def _probability(logits: NDArray) -> Pixels:
    return (255 / (1 + np.exp(-logits))).astype(np.uint8)


def _tint(core: Pixels, values: NDArray) -> Pixels:
    """The cores, coloured by a coarser map of values from 0 to 1."""
    levels = cv2.resize((values.clip(0, 1) * 255).astype(np.uint8), core.shape[::-1])
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)[..., ::-1]
    return (colours * (core[..., None] / 255)).astype(np.uint8)
