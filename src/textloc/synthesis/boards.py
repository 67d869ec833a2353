"""Painting the boards that text is written on."""

from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.geometry import Box, Points, box_polygon
from textloc.images import Pixels
from textloc.synthesis import colours
from textloc.synthesis.colours import BLACK, WHITE, Colour, mixed
from textloc.synthesis.placement import Placement, transform
from textloc.synthesis.textures import Textures, size_of

_SUBPIXEL_BITS = 4
_QUARTER_TURNS = np.pi * (1 + (np.arange(4)[:, None] + np.linspace(0, 1, 8)).ravel() / 2)
_ROUND_CORNERS = np.column_stack([np.cos(_QUARTER_TURNS), np.sin(_QUARTER_TURNS)])


def paint_board(
    image: Pixels, placement: Placement, rng: Random, textures: Textures, *, backmost: bool
) -> Colour:
    """Paint a block's board and return its colour. Only the `backmost` may outgrow its place."""
    unit, colour = placement.block.text_height, colours.paint_colour(rng)
    solid, box = not placement.block.overlay, placement.board
    if backmost and solid and not placement.oval and rng.random() < 0.55:
        box = _grown(box, rng)
    elif backmost and solid and rng.random() < 0.5:
        _paint_post(image, placement, rng)
    outline = transform(_shape(box, placement, rng), placement.homography)
    if solid and rng.random() < 0.5:
        offset = np.array([rng.uniform(-0.12, 0.12), rng.uniform(0.04, 0.12)]) * unit
        fill(image, outline + offset, mixed(colour, BLACK, rng.uniform(0.5, 0.9)))
    _paint_face(image, outline, colour, rng, textures)
    if solid and rng.random() < 0.45:
        rim, thickness = colours.contrasting(rng, colour, 40), unit * rng.uniform(0.02, 0.09)
        # OpenCV is slow to smooth thick lines, and the camera's blur does it anyway.
        line = cv2.LINE_AA if thickness < 2 else cv2.LINE_8
        ring = [_fixed_point(outline)]
        cv2.polylines(image, ring, True, rim, max(1, int(thickness)), line, _SUBPIXEL_BITS)
    return colour


def fill(image: Pixels, polygon: Points, colour: Colour | int) -> None:
    """Fill a convex polygon, with smooth edges."""
    cv2.fillConvexPoly(image, _fixed_point(polygon), colour, cv2.LINE_AA, _SUBPIXEL_BITS)


def _fixed_point(points: Points) -> NDArray[np.int32]:
    return ((points - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)


def _grown(box: Box, rng: Random) -> Box:
    """A shop's long fascia, or a wall or poster far larger than its text."""
    x0, y0, x1, y1 = box
    across, down = x1 - x0, (y1 - y0) * rng.choice((0, 0, 0.5, 1.2))
    left, right = x0 - across * rng.random(), x1 + across * rng.random()
    return left, y0 - down * rng.random(), right, y1 + down * rng.random()


def _paint_post(image: Pixels, placement: Placement, rng: Random) -> None:
    x0, y0, x1, y1 = placement.board
    middle, half = (x0 + x1) / 2, placement.block.text_height * rng.uniform(0.12, 0.3)
    post = box_polygon((middle - half, (y0 + y1) / 2, middle + half, y1 + 3 * (y1 - y0)))
    fill(image, transform(post, placement.homography), colours.muted_colour(rng))


def _shape(box: Box, placement: Placement, rng: Random) -> Points:
    """A rectangle, perhaps with round corners, or an oval."""
    x0, y0, x1, y1 = box
    if placement.oval:
        across, down = (x1 - x0) / 2, (y1 - y0) / 2
    elif rng.random() < 0.2:
        across = down = min(placement.block.text_height * 0.4, (x1 - x0) / 2, (y1 - y0) / 2)
    else:
        return box_polygon(box)
    centres = box_polygon((x0 + across, y0 + down, x1 - across, y1 - down))
    return centres.repeat(8, axis=0) + _ROUND_CORNERS * (across, down)


def _paint_face(
    image: Pixels, outline: Points, colour: Colour, rng: Random, textures: Textures
) -> None:
    """Fresh paint, or paint that is faded, stained and a little reflective."""
    if rng.random() < 0.45:
        fill(image, outline, colour)
        return
    x, y, width, height = cv2.boundingRect(outline.astype(np.float32))
    left, top = max(x, 0), max(y, 0)
    view = image[top : max(y + height, 0), left : max(x + width, 0)]
    if not view.size:
        return
    cover = np.zeros(view.shape[:2], np.uint8)
    fill(cover, outline - (left, top), 255)
    tones = [mixed(colour, rng.choice((BLACK, WHITE)), 0.25 * rng.random() ** 2) for _ in range(4)]
    face = colours.gradient(tones, size_of(view))
    if rng.random() < 0.6:
        textures.weather(face, rng, 0.02 + 0.2 * rng.random() ** 2)
    colours.lay(view, face, cover, rng.uniform(0.78, 0.97) if rng.random() < 0.5 else 1)
