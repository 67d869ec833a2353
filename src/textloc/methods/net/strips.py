"""Level strips of a photo, each along one word, which all show their text at the same height."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textloc.geometry import Points, text_height
from textloc.methods.net.maps import SIDE_MULTIPLE
from textloc.methods.net.pyramid import Affine

HEIGHT, WORD_HEIGHT = 64, 27
NARROWEST, _MARGIN = 96, 24
_LEAST_TEXT_HEIGHT = 4


class Strip(NamedTuple):
    """Points are complex numbers, x + iy. One pixel along the strip is `step` in the photo."""

    centre: complex
    step: complex
    length: float  # of its text, in the strip's pixels

    @classmethod
    def along(cls, quad: Points) -> Strip:
        corners = (quad @ [1, 1j]).tolist()
        run = (corners[1] + corners[2] - corners[0] - corners[3]) / 2 or 1
        unit = max(text_height(quad), _LEAST_TEXT_HEIGHT) / WORD_HEIGHT
        return cls(sum(corners) / 4, unit * run / abs(run), abs(run) / unit)

    @property
    def width(self) -> int:
        """With room at both ends, to see whether the word goes on."""
        return max(
            NARROWEST, SIDE_MULTIPLE * math.ceil((self.length + 2 * _MARGIN) / SIDE_MULTIPLE)
        )

    def places(self, points: Points) -> NDArray[np.float64]:
        """How far along from the strip's centre each of the photo's `points` lies."""
        return ((points @ [1, 1j] - self.centre) / self.step).real

    def in_photo(self, points: Points) -> Points:
        """Points in the strip's own picture, as points in the photo."""
        moved = (points @ [1, 1j] - complex(self.width, HEIGHT) / 2) * self.step + self.centre
        return moved.view(np.float64).reshape(-1, 2)

    def reaching(self, points: Points) -> Strip:
        """This strip, from the first of the `points` along it to the last."""
        places = self.places(points)
        first, last = places.min(), places.max()
        return Strip(self.centre + self.step * (first + last) / 2, self.step, last - first)

    def matrix(self, width: int) -> Affine:
        """From the photo to a picture of the strip's middle, this wide."""
        turn = 1 / self.step
        shift = complex(width, HEIGHT) / 2 - turn * self.centre
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
