"""What a background tells a sign maker: its light, how its walls run, and where it is calm."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.images import Pixels
from textloc.synthesis.colours import Colour, brightness, part_around

_SKETCH_SIDE = 64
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
        height, width = image.shape[:2]
        self._step = max(round(math.sqrt(height * width) / _SKETCH_SIDE), 1)
        size = max(width // self._step, 1), max(height // self._step, 1)
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)[: size[1] * self._step]
        sketch = cv2.resize(grey[:, : size[0] * self._step], size, interpolation=cv2.INTER_AREA)
        across, down = (cv2.Scharr(sketch, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
        # Not `cv2.magnitude`, whose rounding varies from run to run and would move boards.
        self._edges = np.abs(across) + np.abs(down)
        self._usual = cv2.mean(self._edges)[0]
        self.slope, self.lean = _drift(across, down), _drift(down, across)
        self.light = _light(cv2.mean(image[::8]), float(sketch.max()))

    def unrest(self, outline: NDArray[np.float32]) -> float:
        """The mean strength of the edges in the box around `outline`."""
        sketched = outline / self._step
        inside, _ = part_around(self._edges, sketched)
        # What is out of the frame counts as average, or boards would crowd to the edges.
        excess = cv2.sumElems(inside)[0] - self._usual * inside.size
        return self._usual + excess / math.prod(cv2.boundingRect(sketched)[2:])


def _drift(along: NDArray, athwart: NDArray) -> float:
    """The slope of the edges that run nearly `along`, given the gradients in both directions."""
    strong = athwart * (np.abs(along) < _STEEPEST * np.abs(athwart))
    return -float((strong * along).sum() / ((strong * strong).sum() + 1))


def _light(mean: tuple[float, ...], highlight: float) -> Colour:
    """As bright as the highlights, with a little of the picture's own cast."""
    exposure, level = max(highlight / 255, _LEAST_EXPOSURE), brightness(mean) + 30
    red, green, blue = (min(exposure * ((c + 30) / level) ** _TINT, 1) for c in mean[:3])
    return red, green, blue
