"""Painting a placed block into the scene: its board, then shadow, outline and ink."""

from itertools import compress
from random import Random

import cv2
import numpy as np

from textloc.geometry import box_polygon
from textloc.images import Pixels
from textloc.synthesis import boards, colours, mounts
from textloc.synthesis.blocks import Block, around
from textloc.synthesis.colours import BLACK, WHITE, Colour, Palette, lay, mixed
from textloc.synthesis.placement import Placement, Window
from textloc.synthesis.textures import Textures, size_of

# Where the ground's grey levels deviate more than this, few would write straight on it.
_BUSY = 32


def paint(
    image: Pixels,
    ink: Pixels,
    placements: list[Placement],
    rng: Random,
    textures: Textures,
    light: Colour,
) -> None:
    """Paint the blocks into `image`, in its `light`, and add their letters' coverage to `ink`."""
    boarded = [_wants_board(image, placement, rng) for placement in placements]
    # Supports come first, since they pass behind other blocks.
    supported = [
        board and placement.upright and rng.random() < 0.4
        for placement, board in zip(placements, boarded, strict=True)
    ]
    for placement in compress(placements, supported):
        mounts.paint_supports(image, placement, rng, Palette(light))
    for number, placement in enumerate(placements):
        block = placement.block
        palette = Palette() if block.overlay else Palette(light)
        x0, y0, x1, y1 = window = placement.window(size_of(image))
        view = image[y0:y1, x0:x1]
        if boarded[number]:
            # Only the backmost can grow without hiding another.
            may_grow = number == 0 and not supported[0]
            ground = boards.paint_board(image, placement, rng, textures, palette, may_grow=may_grow)
            unrest = 0.0
        else:
            ground, unrest = _ground(view)
        least = (rng.uniform(38, 70) if rng.random() < 0.17 else rng.uniform(70, 130)) + unrest
        colour = palette.contrasting(rng, ground, least + (20 if block.text_height < 12 else 0))
        if block.marks:
            lay(view, colour, placement.render(block.marks, window))
        if not block.rows:
            continue
        letters = placement.render([s for r in block.rows for w in r for s in w.stamps], window)
        must_stand_out = _is_busy(block, unrest) or block.overlay
        _paint_relief(view, letters, colour, palette, block.text_height, rng, must_stand_out)
        worn = block.text_height > 18 and rng.random() < 0.12
        cover = _worn(letters, block.text_height, rng, textures) if worn else letters
        other = palette.contrasting(rng, ground, least) if rng.random() < 0.4 else None
        face = _two_colours(placement, window, colour, other, ground, rng) if other else colour
        lay(view, face, cover)
        inked = ink[y0:y1, x0:x1]
        np.maximum(inked, letters, out=inked)


def _wants_board(image: Pixels, placement: Placement, rng: Random) -> bool:
    block, (x0, y0, x1, y1) = placement.block, placement.window(size_of(image))
    if rng.random() < block.board_chance:
        return True
    busy = not block.overlay and _is_busy(block, _ground(image[y0:y1, x0:x1])[1])
    return busy and rng.random() < 0.7


def _is_busy(block: Block, unrest: float) -> bool:
    return bool(block.rows) and unrest > _BUSY * (0.6 if block.text_height < 14 else 1)


def _ground(view: Pixels) -> tuple[Colour, float]:
    """The mean colour, and how much it varies."""
    mean, deviation = cv2.meanStdDev(cv2.resize(view, (16, 16), interpolation=cv2.INTER_NEAREST))
    red, green, blue = mean[:, 0].tolist()
    return (red, green, blue), colours.brightness(deviation[:, 0].tolist())


def _two_colours(
    placement: Placement, window: Window, colour: Colour, other: Colour, ground: Colour, rng: Random
) -> Colour | Pixels:
    """The `other` colour for some rows, or a run between the two."""
    rows, size = placement.block.rows, (window[2] - window[0], window[3] - window[1])
    if len(rows) > 1 and rng.random() < 0.8:
        picture = colours.plain(colour, size)
        for row in rng.sample(rows, min(len(rows) // 2, 3)):
            band = box_polygon(around([word.box for word in row]))
            colours.fill(picture, placement.project(band) - window[:2], other)
        return picture
    # A run from darker than the ground to lighter would vanish on the way.
    level = colours.brightness(ground)
    if (colours.brightness(other) > level) != (colours.brightness(colour) > level):
        return colour
    return colours.gradient(rng.choice(([colour, colour, other, other], [colour, other] * 2)), size)


def _paint_relief(
    view: Pixels,
    letters: Pixels,
    colour: Colour,
    palette: Palette,
    unit: float,
    rng: Random,
    must_stand_out: bool,
) -> None:
    """What lies around the letters: an outline, a shadow, raised sides, a glow, or nothing."""
    luck = rng.random() * (0.17 if must_stand_out else 1)
    if luck > 0.33 or (unit < 13 and not must_stand_out):
        return
    reach = max(1, round(unit * rng.uniform(0.025, 0.07)))
    if luck < 0.12:
        pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * min(reach, 6) + 1,) * 2)
        lay(view, palette.contrasting(rng, colour, 100), cv2.dilate(letters, pen))
    elif luck < 0.29:
        dx, dy = rng.choice((-1, 1, 1)) * reach, rng.choice((-1, 1, 1, 1)) * reach
        shadow = _shifted(letters, dx, dy)
        if luck < 0.22:
            shadow = cv2.blur(shadow, (reach + 1, reach + 1))
        else:
            shadow = cv2.max(shadow, _shifted(letters, dx // 2, dy // 2))
        dark = colours.brightness(colour) < 70
        lay(view, mixed(colour, WHITE if dark else BLACK, 0.8), shadow, rng.uniform(0.5, 1))
    elif colours.brightness(colour) > 130:
        lay(view, colour, cv2.blur(letters, (4 * reach + 1,) * 2), 0.8)


def _shifted(cover: Pixels, dx: int, dy: int) -> Pixels:
    padded = cv2.copyMakeBorder(cover, abs(dy), abs(dy), abs(dx), abs(dx), cv2.BORDER_CONSTANT)
    return padded[abs(dy) - dy :, abs(dx) - dx :][: cover.shape[0], : cover.shape[1]]


def _worn(letters: Pixels, unit: float, rng: Random, textures: Textures) -> Pixels:
    """Letters with flaking paint, or made of lamps as on a display."""
    if rng.random() < 0.7:
        wear = cv2.convertScaleAbs(textures.clouds(rng, size_of(letters)), alpha=1.2, beta=70)
    else:
        pitch = max(3, round(unit / 11))
        wear = np.full_like(letters, 255)
        wear[::pitch] = wear[:, ::pitch] = 60
    return cv2.multiply(letters, wear, scale=1 / 255)
