"""Telling when an image holds text too fine for the usual scan to so much as suspect it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.images import Pixels
from textloc.methods.net.decoding import decode
from textloc.methods.net.runtime import Network

_ZOOM, _LEAST_PROBE_SCALE = 2.2, 0.6
_ROW_STEP, _EDGE = 11, 16  # pixels; grey levels
_LARGEST_SCREEN, _SMALLEST_PAGE = 21_000_000, 2_000_000
_PROBE_SIDE, _LEAST_EDGE_SHARE = 192, 0.08
_LEAST_WORDS, _LEAST_SCORE, _TALLEST_WORD = 6, 0.65, 20


def scale_for_fine_print(network: Network, image: Pixels, usual: float) -> float | None:
    """A closer scale than the `usual` one, for a screenshot or a page that looks like texture."""
    green, pixels = cv2.extractChannel(image[::_ROW_STEP], 1), image.shape[0] * image.shape[1]
    left, right = green[:, :-1], green[:, 1:]
    steps = np.maximum(left, right) - np.minimum(left, right)
    edges, closer = steps > _EDGE, min(_ZOOM * usual, 1)
    if pixels <= _LARGEST_SCREEN and _looks_rendered(steps, edges):
        return closer
    closer = max(closer, _LEAST_PROBE_SCALE)
    side = round(_PROBE_SIDE / closer)
    if pixels < _SMALLEST_PAGE or (patch := _busiest_patch(image, edges, side)) is None:
        return None
    probe = cv2.resize(patch, (_PROBE_SIDE, _PROBE_SIDE), interpolation=cv2.INTER_AREA)
    words = decode(network(probe))
    small = sum(word.score > _LEAST_SCORE and word.seen_height < _TALLEST_WORD for word in words)
    return closer if small >= _LEAST_WORDS else None


def _looks_rendered(steps: Pixels, edges: NDArray[np.bool_]) -> bool:
    """Flat colour and hard edges. Where a photo is flat, most of its steps are gentle."""
    changes, hard = int(np.count_nonzero(steps)), int(np.count_nonzero(edges))
    return changes <= 0.15 * steps.size or (changes < 0.4 * steps.size and hard > 0.3 * changes)


def _busiest_patch(image: Pixels, edges: NDArray[np.bool_], side: int) -> Pixels | None:
    """The square with the most edges, if it has enough to be print."""
    tall = side // _ROW_STEP
    rows, columns = len(edges) // tall, edges.shape[1] // side
    squares = edges[: rows * tall, : columns * side].reshape(rows, tall, columns, side)
    counts = squares.view(np.uint8).sum(axis=1, dtype=np.uint8).sum(axis=2)
    if counts.max(initial=0) < _LEAST_EDGE_SHARE * tall * side:
        return None
    row, column = divmod(int(counts.argmax()), columns)
    return image[row * tall * _ROW_STEP :, column * side :][:side, :side]
