"""Making examples of a network's candidates in labelled photos."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Word
from textloc.images import Pixels


def stretched(
    pixels: Pixels, words: Sequence[Word], factors: tuple[float, float]
) -> tuple[Pixels, Sequence[Word]]:
    """A photo and its words, resized by these factors across and down."""
    size = np.ceil(np.multiply(pixels.shape[1::-1], factors)).astype(int).tolist()
    return cv2.resize(pixels, size), [replace(w, polygon=w.polygon * factors) for w in words]


def counted(shapes: NDArray[np.object_], words: Sequence[Word]) -> NDArray[np.bool_]:
    """Which of the candidates' `shapes` do not lie mostly in a don't-care region."""
    dont_care = geometry.shapes([word.polygon for word in words if word.ignore])
    rows, _, common = geometry.overlaps(shapes, dont_care)
    return ~np.isin(np.arange(len(shapes)), rows[common > 0.5 * shapely.area(shapes)[rows]])
