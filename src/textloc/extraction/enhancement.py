"""Redrawing a word's ink as OCR engines like it: level, black on white, at a fixed height."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.extraction.ink import EDGE
from textloc.methods.classical.regions import Grey

INK_HEIGHT = 36  # pixels
# Tesseract takes wide blank ends for punctuation.
_END_MARGIN = 0.1
_TILTS, _SLANTS = np.linspace(-0.4, 0.4, 33), np.linspace(-0.5, 0.5, 21)


@dataclass(frozen=True)
class Style:
    """One way to draw the ink.

    Attributes:
        margin: the blank above and below, in ink heights.
        crisp: keep only the letters and harden their edges; otherwise faint ink stays grey.
        lean: smooth the grain away and thin the strokes, which opens up heavy type.
        level: undo any tilt that the outline did not show.
        upright: undo italics.
        stretch: the factor by which the letters are widened.
        restack: set the letters of a stacked word side by side.
        reverse: take the other colour for the ink, as is right for outlined letters.
    """

    margin: float = 0.3
    crisp: bool = False
    lean: bool = False
    level: bool = False
    upright: bool = False
    stretch: float = 1.0
    restack: bool = True
    reverse: bool = False


USUAL = Style()
# Each suits lettering that the others spoil. They were chosen on training photos.
ALTERNATIVES = (
    Style(margin=0.2, crisp=True, lean=True, level=True),
    Style(margin=0.15, crisp=True, level=True, upright=True, stretch=1.3),
    Style(margin=0.2, crisp=True, restack=False),
    Style(margin=0.2, crisp=True, reverse=True),
)


def draw_ink(strength: Grey, style: Style) -> Grey:
    """A level strip of ink, 255 where strongest, as dark text on white."""
    if style.lean:
        strength = cv2.erode(strength, np.ones((2, 2), np.uint8))
    if style.level:
        strength = _squared_up(strength, upright=style.upright)
    x, y, width, height = cv2.boundingRect((strength > EDGE).view(np.uint8))
    if height > INK_HEIGHT / 4:
        strength = strength[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1]
    length = strength.shape[1] * style.stretch * INK_HEIGHT / strength.shape[0]
    ink = cv2.resize(strength, (max(round(length), 1), INK_HEIGHT), interpolation=cv2.INTER_AREA)
    if style.crisp:
        ink = cv2.addWeighted(ink, 1 / 0.7, ink, 0, -255 * 0.15 / 0.7)
    above, before = round(style.margin * INK_HEIGHT), round(_END_MARGIN * INK_HEIGHT)
    return np.pad(255 - ink, ((above, above), (before, before)), constant_values=255)


def _squared_up(strength: Grey, *, upright: bool) -> Grey:
    """Sheared so that the ink gathers in the fewest rows and, if `upright`, the fewest columns."""
    height, width = strength.shape
    y, x = np.nonzero(strength > EDGE)
    if len(x) < 10:
        return strength
    tilt = _best_shear(_TILTS, lambda t: y - t * x, 1.12) if np.ptp(x) > 2 * np.ptp(y) else 0
    slant = _best_shear(_SLANTS, lambda s: x - s * (y - tilt * x), 1.06) if upright else 0
    shear = np.array([[1 + tilt * slant, -slant], [-tilt, 1]])
    size = np.array([width + height, 2 * height])
    shift = size / 2 - shear @ [width / 2, height / 2]
    move = np.column_stack([shear, shift])
    return cv2.warpAffine(strength, move, size.tolist(), flags=cv2.INTER_CUBIC)


def _best_shear(shears: NDArray, project: Callable[[float], NDArray], least_gain: float) -> float:
    """The shear with the most peaked profile, or 0 unless it clearly beats none."""

    def peakedness(shear: float) -> float:
        places = project(shear).round().astype(np.intp)
        return float(np.square(np.bincount(places - places.min())).sum())

    best = max(shears, key=peakedness)
    return float(best) if peakedness(best) > least_gain * peakedness(0) else 0.0
