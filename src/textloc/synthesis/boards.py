"""Painting the boards that text is written on."""

from random import Random

import numpy as np

from textloc.geometry import Box, Points, box_polygon
from textloc.images import Pixels
from textloc.synthesis import colours, mounts
from textloc.synthesis.colours import BLACK, GREY, WHITE, Colour, Palette, fill, mixed
from textloc.synthesis.placement import Placement, transform
from textloc.synthesis.textures import Textures, size_of

_QUARTER_TURNS = np.pi * (1 + (np.arange(4)[:, None] + np.linspace(0, 1, 8)).ravel() / 2)
_ROUND_CORNERS = np.column_stack([np.cos(_QUARTER_TURNS), np.sin(_QUARTER_TURNS)])


def paint_board(
    image: Pixels,
    placement: Placement,
    rng: Random,
    textures: Textures,
    palette: Palette,
    *,
    may_grow: bool,
) -> Colour:
    """Paint a block's board and return its colour. If it `may_grow`, it may outgrow its place."""
    unit, colour = placement.block.text_height, palette.lit(colours.paint_colour(rng))
    solid, box = not placement.block.overlay, placement.board
    if may_grow and solid and not placement.oval and rng.random() < 0.7:
        box = _grown(box, rng)
    corner = unit * 0.4 if rng.random() < 0.2 else 0.0
    outline = _shape(box, placement, corner)
    if solid and rng.random() < 0.5:
        mounts.paint_shadow(image, outline, unit, rng)
    if solid and rng.random() < 0.6:
        depth = np.array([rng.uniform(-0.08, 0.08), rng.uniform(0.02, 0.08)]) * unit
        fill(image, outline + depth, mixed(colour, BLACK, rng.uniform(0.4, 0.8)))
    _paint_face(image, outline, colour, rng, textures)
    if solid:
        _paint_trim(image, placement, box, corner, palette.contrasting(rng, colour, 40), rng)
    return colour


def _paint_trim(
    image: Pixels, placement: Placement, box: Box, corner: float, colour: Colour, rng: Random
) -> None:
    """A rim, a line just inside the edge, screws, or nothing."""
    unit, luck = placement.block.text_height, rng.random()
    inner = _inset(box, placement.margin * 0.4)
    if luck < 0.3:
        colours.trace(image, _shape(box, placement, corner), colour, unit * rng.uniform(0.02, 0.09))
    elif luck < 0.5:
        colours.trace(image, _shape(inner, placement, corner), colour, placement.margin * 0.2)
    elif luck < 0.7 and not placement.oval and placement.margin > 5:
        mounts.paint_screws(image, _shape(inner, placement, 0), unit, mixed(colour, GREY, 0.7))


def _inset(box: Box, margin: float) -> Box:
    return box[0] + margin, box[1] + margin, box[2] - margin, box[3] - margin


def _grown(box: Box, rng: Random) -> Box:
    """A shop's long fascia, or a wall or poster far larger than its text."""
    x0, y0, x1, y1 = box
    across, down = x1 - x0, (y1 - y0) * rng.choice((0, 0, 0.5, 1.2))
    left, right = x0 - across * rng.random(), x1 + across * rng.random()
    return left, y0 - down * rng.random(), right, y1 + down * rng.random()


def _shape(box: Box, placement: Placement, corner: float) -> Points:
    """In the scene: an oval, or a rectangle whose corners have that radius."""
    x0, y0, x1, y1 = box
    across, down = (x1 - x0) / 2, (y1 - y0) / 2
    if not placement.oval:
        across = down = min(corner, across, down)
    flat = box_polygon((x0 + across, y0 + down, x1 - across, y1 - down))
    if across:
        flat = flat.repeat(8, axis=0) + _ROUND_CORNERS * (across, down)
    return transform(flat, placement.homography)


def _paint_face(
    image: Pixels, outline: Points, colour: Colour, rng: Random, textures: Textures
) -> None:
    """Fresh paint, or paint that is faded, stained and a little reflective."""
    if rng.random() < 0.45:
        fill(image, outline, colour)
        return
    view, within = colours.part_around(image, outline)
    if not view.size:
        return
    cover = np.zeros(view.shape[:2], np.uint8)
    fill(cover, within, 255)
    tones = [mixed(colour, rng.choice((BLACK, WHITE)), 0.25 * rng.random() ** 2) for _ in range(4)]
    face = colours.gradient(tones, size_of(view))
    if rng.random() < 0.6:
        textures.weather(face, rng, 0.02 + 0.2 * rng.random() ** 2)
    colours.lay(view, face, cover, rng.uniform(0.78, 0.97) if rng.random() < 0.5 else 1)
