"""The pixels of the letters themselves."""

import cv2
import numpy as np

from textloc.detections import Detections
from textloc.extraction.ink import ink_strength, own_ink, square
from textloc.extraction.patches import Mask, Window, pixels_of, upright_patch, window_around
from textloc.geometry import Points, text_height
from textloc.images import ImageSource, Pixels

_EDGE = 77  # Three tenths of the ink's strength: a mask takes in the strokes' blurred rims.
_MARGIN = 0.35  # of the text's height
_TALLEST = 80  # Taller text is studied at this height, in pixels.


def stroke_mask(image: ImageSource, found: Detections) -> Mask:
    """`(height, width)` bool: the pixels of the letters of the words in `found`."""
    pixels = pixels_of(image, found)
    mask = np.zeros(pixels.shape[:2], dtype=bool)
    for word in found:
        window, strokes = word_strokes(pixels, word.polygon)
        mask[window] |= strokes
    return mask


def word_strokes(image: Pixels, polygon: Points) -> tuple[Window, Mask]:
    """A window around one word, and the pixels of its letters there."""
    window = window_around(polygon, _MARGIN * text_height(polygon) + 2, image.shape)
    shape = image[window].shape[:2]
    if 0 in shape or not (patch := upright_patch(image, polygon, window, _TALLEST)).inside.any():
        return window, np.zeros(shape, dtype=bool)
    strength = ink_strength(patch)
    strokes = own_ink(strength, patch, _EDGE)
    if strokes.shape == shape:
        return window, strokes
    # Enlarging the strength, not the mask, keeps the strokes' edges smooth.
    fringe = (strength <= _EDGE) & cv2.dilate(strokes.view(np.uint8), square(3)).view(bool)
    return window, cv2.resize(strength * (strokes | fringe), shape[::-1]) > _EDGE
