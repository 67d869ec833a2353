"""From a coarse mask of the places that are worth another look, to windows on the photo."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from textloc.images import Pixels
from textloc.methods.net.pyramid import Window


def separate_windows(mask: Pixels, cell: ArrayLike, origin: ArrayLike = (0, 0)) -> list[Window]:
    """Boxes around the mask's patches, merged until no two touch. Each `cell` is that large."""
    while True:
        stats = cv2.connectedComponentsWithStats(mask)[2][1:]
        boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
        if (stats[:, 2] * stats[:, 3] == stats[:, 4]).all():
            break
        for x0, y0, x1, y1 in boxes.tolist():
            mask[y0:y1, x0:x1] = 1
    corners = (boxes.reshape(-1, 2, 2) * cell + origin).round().astype(int)
    return [tuple(window) for window in corners.reshape(-1, 4).tolist()]
