"""The windows on a photo that are worth another look."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from textloc.geometry import bounding_box
from textloc.images import Pixels
from textloc.methods.net import maps
from textloc.methods.net.looking import Look
from textloc.methods.net.pyramid import Window

_LOWEST_WORD, _CONTEXT = 9, 24  # in the pixels of a smaller view
_LEAST_SCORE_TO_LOOK_CLOSER = 0.6


def around_words(looks: Iterable[Look], scale: float, whole: Window) -> Window | None:
    """The box around the candidates that a view at `scale` could make out, if there are any."""
    corners = []
    for look in looks:
        for word in look.candidates:
            height = word.seen_height / look.scale
            if height * scale > _LOWEST_WORD:
                margin = _CONTEXT / scale + height / 2
                inside = word.polygon.clip(0, whole[2:])  # It may lie in a view's padding.
                corners += [inside - margin, inside + margin]
    if not corners:
        return None
    x0, y0, x1, y1 = map(int, bounding_box(np.vstack(corners).clip(0, whole[2:])))
    return x0, y0, x1, y1


def around_small_text(look: Look, hint_logit: float, low: float) -> list[Window]:
    """Boxes, in the photo's pixels and apart from each other, around the small text of a look."""
    hints = look.maps.shape[..., maps.SMALL_TEXT] * maps.SMALL_TEXT_GAIN
    wanted = (hints > hint_logit).astype(np.uint8)
    origin = np.array(look.window[:2])
    cell = (look.window[2:] - origin) / wanted.shape[::-1]
    for word in look.candidates:
        if word.seen_height < low and word.score > _LEAST_SCORE_TO_LOOK_CLOSER:
            cv2.fillPoly(wanted, [((word.polygon - origin) / cell).astype(np.int32)], 1)
    if not wanted.any():
        return []
    return separate_windows(cv2.dilate(wanted, np.ones((3, 5), np.uint8)), cell, origin)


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
