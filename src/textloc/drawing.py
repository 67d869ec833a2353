"""Pictures of results: outlines on a photo, and sheets of a method's stages."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from textloc.geometry import Points, text_height
from textloc.images import Pixels

Colour = tuple[int, int, int]
WORD_COLOUR: Colour = (0, 230, 64)
LINE_COLOUR: Colour = (255, 0, 200)
_SUBPIXEL_BITS = 4


class Stage(NamedTuple):
    """One step of a method as a picture: RGB, grey or a boolean mask, at any size."""

    title: str
    picture: NDArray[np.uint8] | NDArray[np.bool_]


def outline(image: Pixels, polygons: Sequence[Points], colour: Colour = WORD_COLOUR) -> Pixels:
    """A copy of an RGB image with `polygons` outlined."""
    canvas = image.copy()
    rings = [np.round((p - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32) for p in polygons]
    cv2.polylines(canvas, rings, True, colour, _pen_width(image), cv2.LINE_AA, _SUBPIXEL_BITS)
    return canvas


def draw_outlines(image: Pixels, words: Sequence[Points], lines: Sequence[Points]) -> Image.Image:
    """Words outlined on an RGB image, with their lines set just outside so that both show."""
    gap = 2.0 * _pen_width(image)
    grown = (
        shapely.Polygon(line).buffer(min(gap, text_height(line) / 5 + 1), join_style="mitre")
        for line in lines
    )
    rings = [shapely.get_coordinates(shape) for shape in grown if not shape.is_empty]
    return Image.fromarray(outline(outline(image, rings, LINE_COLOUR), words))


def draw_sheet(stages: Sequence[Stage], *, cell_width: int = 560) -> Image.Image:
    """The stages side by side in a grid, each under its numbered title."""
    margin, caption = 12, 30
    columns = min(len(stages), 2 if len(stages) == 4 else 3)
    height, width = stages[0].picture.shape[:2]
    cell_height = int(np.clip(cell_width * height / width, 60, 1.5 * cell_width))
    step_x, step_y = cell_width + margin, cell_height + caption + margin
    size = (columns * step_x + margin, math.ceil(len(stages) / columns) * step_y + margin)
    sheet = Image.new("RGB", size, "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(17)
    for index, (title, picture) in enumerate(stages):
        x, y = margin + index % columns * step_x, margin + index // columns * step_y
        pen.text((x, y + 4), f"{index + 1}. {title}", fill="black", font=font)
        cell = Image.fromarray(picture).convert("RGB")
        scale = min(cell_width / cell.width, cell_height / cell.height)
        fitted = cell.resize((math.ceil(cell.width * scale), math.ceil(cell.height * scale)))
        sheet.paste(fitted, (x, y + caption))
    return sheet


def _pen_width(image: Pixels) -> int:
    return max(1, round(math.sqrt(image.shape[0] * image.shape[1]) / 500))
