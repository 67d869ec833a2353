"""What a background tells a sign maker: its light, how its walls run, and where it is calm."""

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.images import Pixels, halved
from textloc.synthesis.colours import Colour, brightness

_MOST_SKETCH_PIXELS = 90 * 90
_STEEPEST = 0.6  # An edge further than this from level or upright is neither.
_LEAST_EXPOSURE, _TINT = 0.6, 0.25


class Surfaces:
    """Measured on a small sketch of the picture.

    Attributes:
        light: the share of red, green and blue that white paint would give back here.
        slope: how far the nearly level edges fall for each pixel to the right.
        lean: how far the nearly upright ones move right for each pixel down.
    """

    def __init__(self, image: Pixels) -> None:
        sketch, self._step = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), 1
        while sketch.size > _MOST_SKETCH_PIXELS:
            sketch, self._step = halved(sketch), 2 * self._step
        across, down = (cv2.Scharr(sketch, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
        # Not `cv2.magnitude`, whose rounding varies from run to run and would move boards.
        edges = np.abs(across) + np.abs(down)
        self._excess = cv2.integral(edges - cv2.mean(edges)[0])
        self.slope, self.lean = _drift(across, down), _drift(down, across)
        self.light = _light(cv2.mean(image[::8]), float(sketch.max()))

    def unrest(self, outline: NDArray[np.float32]) -> float:
        """How much stronger than usual the edges are, in the box around `outline`.

        What is out of the frame counts as usual, or boards would crowd to the edges.
        """
        x, y, width, height = cv2.boundingRect(outline / self._step)
        rows, columns = self._excess.shape
        left, right = (min(max(edge, 0), columns - 1) for edge in (x, x + width))
        top, bottom = (min(max(edge, 0), rows - 1) for edge in (y, y + height))
        up_to = self._excess.item
        inside = up_to(bottom, right) - up_to(bottom, left) - up_to(top, right) + up_to(top, left)
        return inside / (width * height)


def _drift(along: NDArray, athwart: NDArray) -> float:
    """The slope of the edges that run nearly `along`, given the gradients in both directions."""
    strong = athwart * (np.abs(along) < _STEEPEST * np.abs(athwart))
    return -float((strong * along).sum() / ((strong * strong).sum() + 1))


def _light(mean: tuple[float, ...], highlight: float) -> Colour:
    """As bright as the highlights, with a little of the picture's own cast."""
    exposure, level = max(highlight / 255, _LEAST_EXPOSURE), brightness(mean) + 30
    red, green, blue = (min(exposure * ((c + 30) / level) ** _TINT, 1) for c in mean[:3])
    return red, green, blue
