"""Pictures of text whose word boxes are known, in the font that Pillow carries."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from textloc.geometry import box_polygon, iou_matrix


class Page:
    def __init__(self, width, height, colour="white", mode="RGB"):
        self.image = Image.new(mode, (width, height), colour)
        self.words = []

    def write(self, x, y, text, size, ink="black", space=0.4):
        """One line with its top left at (x, y); `space` is in font sizes."""
        pen, font = ImageDraw.Draw(self.image), ImageFont.load_default(size)
        style = {"font": font, "stroke_width": size // 40}
        for word in text.split():
            pen.text((x, y), word, ink, **style)
            self.words.append(box_polygon(pen.textbbox((x, y), word, **style)))
            x += font.getlength(word) + space * size
        return self

    def tilt(self, degrees):
        """Turn the page anticlockwise about its centre."""
        width, height = self.image.size
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        colour = self.image.getpixel((0, 0))
        self.image = self.image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=colour)
        self.words = [word @ matrix[:, :2].T + matrix[:, 2] for word in self.words]
        return self

    def matches(self, found, iou=0.5):
        """For each word found, in order, the index of the drawn word that it outlines, or None."""
        overlap = iou_matrix([word.polygon for word in found], self.words)
        return [int(row.argmax()) if row.max() > iou else None for row in overlap]

    def read_in_order(self, found, iou=0.5):
        return self.matches(found, iou) == list(range(len(self.words)))


def two_lines(colour="white", ink="black", mode="RGB"):
    page = Page(640, 300, colour, mode)
    return page.write(50, 60, "FRESH BREAD DAILY", 52, ink).write(
        50, 170, "OPEN UNTIL NINE", 52, ink
    )


def covered(found):
    """The pixels inside the words' polygons."""
    mask = np.zeros((found.height, found.width), np.uint8)
    for word in found:
        cv2.fillPoly(mask, [(word.polygon - 0.5).round().astype(np.int32)], 1)
    return mask.astype(bool)
