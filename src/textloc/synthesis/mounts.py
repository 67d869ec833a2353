"""What holds a board up, so that it does not float: posts, hangers, or a wall that it shades."""

from random import Random

import cv2
import numpy as np

from textloc.geometry import Points, box_polygon
from textloc.images import Pixels
from textloc.synthesis.colours import (
    BLACK,
    Colour,
    Palette,
    fill,
    lay,
    mixed,
    muted_colour,
    part_around,
)
from textloc.synthesis.placement import Placement, transform

_SOFTNESS = 4  # A shadow is drawn this much smaller, and enlarged.


def paint_supports(image: Pixels, placement: Placement, rng: Random, palette: Palette) -> None:
    """Posts down to the foot of the picture, or rods up to its top."""
    x0, y0, x1, y1 = placement.board
    width, hanging = x1 - x0, rng.random() < 0.25
    places = (0.5,) if width < 2 * (y1 - y0) and not hanging else (0.15, 0.85)
    half = max(min(width, y1 - y0) * rng.uniform(0.03, 0.07) * (0.3 if hanging else 1), 0.6)
    colour, end = palette.lit(muted_colour(rng)), -1 if hanging else len(image) + 1
    for place in places:
        x, y = transform(np.array([[x0 + place * width, (y0 + y1) / 2]]), placement.homography)[0]
        # Light on one side and shade on the other make it round.
        for left, right, shade in ((-1, 1, 0.55), (-0.8, 0.4, 0.3), (-0.6, -0.1, 0.05)):
            rod = box_polygon((x + left * half, y, x + right * half, end))
            fill(image, rod, mixed(colour, BLACK, shade))


def paint_shadow(image: Pixels, outline: Points, unit: float, rng: Random) -> None:
    """The soft shadow of a board with this `outline`, on the wall behind it."""
    shadow = outline + np.array([rng.uniform(-0.15, 0.15), rng.uniform(0.05, 0.25)]) * unit
    view, within = part_around(image, shadow, 2 * _SOFTNESS)
    if min(view.shape[:2]) >= _SOFTNESS:
        cover = np.zeros((view.shape[0] // _SOFTNESS, view.shape[1] // _SOFTNESS), np.uint8)
        fill(cover, within / _SOFTNESS, rng.randint(70, 170))
        lay(view, BLACK, cv2.resize(cover, view.shape[1::-1]))


def paint_screws(image: Pixels, corners: Points, unit: float, colour: Colour) -> None:
    """A dot at each of the `corners`."""
    for x, y in corners.round().astype(int).tolist():
        cv2.circle(image, (x, y), max(round(unit * 0.045), 1), colour, -1, cv2.LINE_AA)
