"""Telling when and where an image holds text too fine for the usual scan to so much as suspect."""

from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.images import Pixels
from textloc.methods.net.decoding import decode
from textloc.methods.net.pyramid import Window
from textloc.methods.net.runtime import Network
from textloc.methods.net.windows import separate_windows

_ZOOM, _LEAST_PROBE_SCALE = 2.2, 0.6
_ROW_STEP, _RUN = 6, 32  # pixels; a run is counted as the bits of one uint32
_EDGE, _STROKE_EDGE = 16, 32  # grey levels
_LARGEST_SCREEN, _SMALLEST_PAGE = 21_000_000, 2_000_000
_PROBE_SIDE, _LEAST_EDGE_SHARE = 192, 0.08
_LEAST_WORDS, _LEAST_SCORE, _TALLEST_WORD = 6, 0.65, 20
_FEWEST_PIXELS_FOR_SPOTS = 1_300_000
_LEAST_STROKE_EDGES = 8  # in a run
_GROUND_WITHIN, _SPOT = 4, (9, 5)  # rows; rows and runs


class FinePrint:
    """What the steps from pixel to pixel, along every sixth row of an image, give away."""

    def __init__(self, image: Pixels) -> None:
        self._image, self._pixels = image, image.shape[0] * image.shape[1]
        green = cv2.extractChannel(image[::_ROW_STEP], 1)
        to_the_left = cv2.copyMakeBorder(green, 0, 0, 1, 0, cv2.BORDER_REPLICATE)[:, :-1]
        self._steps = cv2.absdiff(green, to_the_left)

    def scale(self, network: Network, usual: float) -> float | None:
        """A closer scale than `usual`, for a screenshot or a page that looks like texture."""
        closer = min(_ZOOM * usual, 1)
        if self._pixels <= _LARGEST_SCREEN and self._looks_rendered():
            return closer
        closer = max(closer, _LEAST_PROBE_SCALE)
        side = round(_PROBE_SIDE / closer)
        if self._pixels < _SMALLEST_PAGE or (patch := self._busiest_patch(side)) is None:
            return None
        probe = cv2.resize(patch, (_PROBE_SIDE, _PROBE_SIDE), interpolation=cv2.INTER_AREA)
        words = decode(network(probe))
        small = sum(w.score > _LEAST_SCORE and w.seen_height < _TALLEST_WORD for w in words)
        return closer if small >= _LEAST_WORDS else None

    def spots(self) -> list[Window]:
        """Where crisp strokes crowd, with plain ground above and below; the likeliest first."""
        if self._pixels < _FEWEST_PIXELS_FOR_SPOTS or self._edges.max() < _LEAST_STROKE_EDGES:
            return []
        plain = (self._edges == 0).view(np.uint8)
        column = np.ones((_GROUND_WITHIN + 1, 1), np.uint8)
        above, below = (cv2.dilate(plain, column, anchor=(0, y)) for y in (_GROUND_WITHIN, 0))
        strokes = self._counts(_STROKE_EDGE) * above * below
        crowded = (strokes >= _LEAST_STROKE_EDGES).view(np.uint8)
        wanted = cv2.dilate(crowded, np.ones(_SPOT, np.uint8))
        height, width = self._image.shape[:2]

        def likeness(window: Window) -> float:
            x0, y0, x1, y1 = window
            return strokes[y0 // _ROW_STEP : y1 // _ROW_STEP, x0 // _RUN : x1 // _RUN].mean()

        windows = sorted(separate_windows(wanted, (_RUN, _ROW_STEP)), key=likeness, reverse=True)
        return [(x0, y0, min(x1, width), min(y1, height)) for x0, y0, x1, y1 in windows]

    @cached_property
    def _edges(self) -> NDArray[np.uint8]:
        return self._counts(_EDGE)

    def _counts(self, least: int) -> NDArray[np.uint8]:
        """How many steps are greater than `least`, in each run of each row."""
        bits = np.packbits(self._steps > least, axis=1)
        whole_runs = np.pad(bits, ((0, 0), (0, -bits.shape[1] % (_RUN // 8))))
        return np.bitwise_count(whole_runs.view(np.uint32))

    def _looks_rendered(self) -> bool:
        """Flat colour and hard edges. Where a photo is flat, most of its steps are gentle."""
        changes, size = cv2.countNonZero(self._steps), self._steps.size
        hard = changes < 0.4 * size and self._edges.sum() > 0.3 * changes
        return changes <= 0.15 * size or bool(hard)

    def _busiest_patch(self, side: int) -> Pixels | None:
        """The square with the most edges, if it has enough to be print."""
        tall, wide = side // _ROW_STEP, side // _RUN
        rows, columns = len(self._edges) // tall, self._edges.shape[1] // wide
        squares = self._edges[: rows * tall, : columns * wide].reshape(rows, tall, columns, wide)
        counts = squares.sum(axis=1).sum(axis=2)
        if counts.max(initial=0) < _LEAST_EDGE_SHARE * tall * wide * _RUN:
            return None
        row, column = divmod(int(counts.argmax()), columns)
        return self._image[row * tall * _ROW_STEP :, column * wide * _RUN :][:side, :side]
