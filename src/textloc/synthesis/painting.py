"""Painting a placed block into the scene: its board, then shadow, outline and ink."""

from random import Random

import cv2
import numpy as np

from textloc.geometry import Points, box_polygon
from textloc.images import Pixels
from textloc.synthesis import colours
from textloc.synthesis.colours import Colour, contrasting, lay, mixed
from textloc.synthesis.placement import Placement, Window, transform
from textloc.synthesis.textures import Textures, size_of

_SUBPIXEL_BITS = 4
_BLACK, _WHITE = (0.0, 0.0, 0.0), (255.0, 255.0, 255.0)
# Where the ground's grey levels deviate more than this, nobody would write straight on it.
_BUSY = 34


def paint(
    image: Pixels, ink: Pixels, placement: Placement, rng: Random, textures: Textures
) -> None:
    """Paint the block into `image`, and add its letters' coverage to `ink`."""
    block = placement.block
    x0, y0, x1, y1 = window = placement.window(size_of(image))
    view = image[y0:y1, x0:x1]
    ground, unrest = _ground(view)
    busy = bool(block.rows) and unrest > _BUSY * (0.6 if block.text_height < 14 else 1)
    if rng.random() < (
        max(block.board_chance, 0.85) if busy and not block.overlay else block.board_chance
    ):
        ground, unrest, busy = _paint_board(view, placement, window, rng, textures), 0, False
    least = (rng.uniform(38, 70) if rng.random() < 0.2 else rng.uniform(70, 130)) + unrest
    colour = contrasting(rng, ground, least + (20 if block.text_height < 12 else 0))
    if block.marks:
        lay(view, colour, placement.render(block.marks, window))
    if not block.rows:
        return
    stamps = [stamp for row in block.rows for word in row for stamp in word.stamps]
    letters = placement.render(stamps, window)
    _paint_relief(view, letters, colour, block.text_height, rng, busy or block.overlay)
    cover = letters
    if block.text_height > 18 and rng.random() < 0.14:
        cover = _worn(letters, block.text_height, rng, textures)
    fill: Colour | Pixels = colour
    if rng.random() < 0.25:
        other = contrasting(rng, ground, least)
        # A run from darker than the ground to lighter would vanish on the way.
        level = colours.brightness(ground)
        if (colours.brightness(other) > level) == (colours.brightness(colour) > level):
            corners = rng.choice(([colour, colour, other, other], [colour, other] * 2))
            fill = colours.gradient(corners, size_of(view))
    lay(view, fill, cover)
    np.maximum(ink[y0:y1, x0:x1], letters, out=ink[y0:y1, x0:x1])


def fixed_point(points: Points) -> list[np.ndarray]:
    """A polygon as OpenCV draws it with `shift=4`."""
    return [((points - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)]


def _ground(view: Pixels) -> tuple[Colour, float]:
    """The mean colour, and how much it varies."""
    mean, deviation = cv2.meanStdDev(cv2.resize(view, (16, 16), interpolation=cv2.INTER_NEAREST))
    red, green, blue = mean[:, 0].tolist()
    return (red, green, blue), colours.brightness(deviation[:, 0].tolist())


def _paint_board(
    view: Pixels, placement: Placement, window: Window, rng: Random, textures: Textures
) -> Colour:
    """Paint a board, often with a rim and an edge in shade, and return its colour."""
    unit, colour = placement.block.text_height, colours.paint_colour(rng)
    shape = _board_shape(placement, rng)
    outline = transform(shape, placement.homography) - window[:2]
    if rng.random() < 0.4 and not placement.block.overlay:
        edge = outline + [rng.uniform(-0.15, 0.15) * unit, rng.uniform(0.05, 0.15) * unit]  # noqa: RUF005
        shade = mixed(colour, _BLACK, rng.uniform(0.5, 0.9))
        cv2.fillConvexPoly(view, fixed_point(edge)[0], shade, cv2.LINE_AA, _SUBPIXEL_BITS)
    cover = np.zeros(view.shape[:2], np.uint8)
    cv2.fillConvexPoly(cover, fixed_point(outline)[0], 255, cv2.LINE_AA, _SUBPIXEL_BITS)
    tones = [mixed(colour, rng.choice((_BLACK, _WHITE)), 0.2 * rng.random() ** 2) for _ in range(4)]
    face = colours.gradient(tones, size_of(view))
    if rng.random() < 0.6:
        textures.weather(face, rng, 0.03 + 0.25 * rng.random() ** 2)
    # A little of the ground shows through, as reflections do.
    lay(view, face, cover, rng.uniform(0.78, 0.97) if rng.random() < 0.35 else 1)
    if rng.random() < 0.45:
        rim, thickness = contrasting(rng, colour, 40), max(1, int(unit * rng.uniform(0.02, 0.12)))
        cv2.polylines(view, fixed_point(outline), True, rim, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
    return colour


def _board_shape(placement: Placement, rng: Random) -> Points:
    """A rectangle, perhaps with round corners."""
    if rng.random() < 0.75:
        return box_polygon(placement.board)
    x0, y0, x1, y1 = placement.board
    radius = min(placement.block.text_height * rng.uniform(0.3, 0.7), (x1 - x0) / 2, (y1 - y0) / 2)
    centres = box_polygon((x0 + radius, y0 + radius, x1 - radius, y1 - radius))
    angles = np.pi * (1 + (np.arange(4)[:, None] + np.linspace(0, 1, 4)).ravel() / 2)
    return centres.repeat(4, axis=0) + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _paint_relief(
    view: Pixels, letters: Pixels, colour: Colour, unit: float, rng: Random, must_stand_out: bool
) -> None:
    """What lies around the letters: an outline, a shadow, raised sides, a glow, or nothing."""
    luck = rng.random() * (0.17 if must_stand_out else 1)
    if luck > 0.33 or (unit < 13 and not must_stand_out):
        return
    reach = max(1, round(unit * rng.uniform(0.025, 0.07)))
    if luck < 0.12:
        pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * min(reach, 6) + 1,) * 2)
        lay(view, contrasting(rng, colour, 100), cv2.dilate(letters, pen))
    elif luck < 0.29:
        dx, dy = rng.choice((-1, 1, 1)) * reach, rng.choice((-1, 1, 1, 1)) * reach
        shadow = _shifted(letters, dx, dy)
        if luck < 0.22:
            shadow = cv2.blur(shadow, (reach + 1, reach + 1))
        else:
            shadow = cv2.max(shadow, _shifted(letters, dx // 2, dy // 2))
        dark = colours.brightness(colour) < 70
        lay(view, mixed(colour, _WHITE if dark else _BLACK, 0.8), shadow, rng.uniform(0.5, 1))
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
