"""Smoothing a grey image, and splitting it into ink and ground."""

import cv2
import numpy as np

from textloc.methods.classical.regions import Grey, Mask


def averaging_filter(grey: Grey, *, size: int = 3) -> Grey:
    """Each pixel as the mean of the `size` x `size` square around it."""
    return cv2.blur(grey, (size, size), borderType=cv2.BORDER_REPLICATE)


def global_binarisation(grey: Grey) -> Mask:
    """The pixels above Otsu's threshold, which suits an image that holds only text."""
    return cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1].view(bool)


def adaptive_binarisation(
    grey: Grey,
    *,
    dark: bool = False,
    window: int | None = None,
    sensitivity: float = 0.5,
    offset: float = 0.0,
) -> Mask:
    """The pixels that stand out from their local mean, whatever the shadows (Bradley and Roth).

    Args:
        grey: `(height, width)` uint8.
        dark: look for dark ink, below `0.4 + sensitivity` times the mean, in place of bright
            ink, above `1.6 - sensitivity` times the mean.
        window: the side of the square that is averaged; by default an eighth of each axis.
            Strokes wider than this come out hollow.
        sensitivity: from 0 to 1; more takes in fainter ink. At 0.6 the mean is the threshold.
        offset: grey levels by which ink must also clear the threshold.
    """
    sides = (window, window) if window else tuple(2 * (n // 16) + 1 for n in grey.shape[::-1])
    mean = cv2.blur(grey, sides, borderType=cv2.BORDER_REPLICATE)
    levels = np.arange(256)
    if dark:
        thresholds = np.ceil(levels * (0.4 + sensitivity) - offset - 1e-6)
        return grey < cv2.LUT(mean, thresholds.clip(0, 255).astype(np.uint8))
    thresholds = np.floor(levels * (1.6 - sensitivity) + offset + 1e-6)
    return grey > cv2.LUT(mean, thresholds.clip(0, 255).astype(np.uint8))
