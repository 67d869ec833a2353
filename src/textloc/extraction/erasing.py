"""What lies behind a word's strokes."""

import math

import cv2
import numpy as np

from textloc.extraction.patches import Mask
from textloc.images import Pixels

_INPAINTED_HEIGHT = 32  # pixels


def widened(strokes: Mask, reach: float) -> Mask:
    """The pixels within `reach` of the strokes."""
    return cv2.distanceTransform((~strokes).view(np.uint8), cv2.DIST_L2, 3) <= reach


def ground_behind(pixels: Pixels, hole: Mask, text_height: float) -> Pixels:
    """A soft copy of the pixels, with the `hole` painted in from its edges."""
    # Inpainting is slow, and what it makes is smooth, so large text is done at a smaller size.
    size = hole.shape[::-1]
    few = [math.ceil(side * min(1, _INPAINTED_HEIGHT / max(text_height, 1))) for side in size]
    small, small_hole = (
        cv2.resize(picture, few, interpolation=cv2.INTER_AREA)
        for picture in (pixels, hole * np.uint8(255))
    )
    small_hole[0, 0] *= not small_hole.all()  # With nothing to paint from, the text would stay.
    return cv2.resize(cv2.inpaint(small, small_hole, 3, cv2.INPAINT_TELEA), size)
