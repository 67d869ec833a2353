"""Which way text reads when it is on its side or upside down.

The detector finds its axis, but often takes up for down. A second, tiny, network reads a word as a
level strip, and the words of a line vote together.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, islice

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from textloc.detections import Word
from textloc.geometry import Points, reading_direction, ribbon_edges, text_height
from textloc.images import Pixels
from textloc.layout import chains
from textloc.methods.net.appearance import straightened
from textloc.methods.net.runtime import SHIPPED_NETWORK

SHIPPED_COMPASS = SHIPPED_NETWORK.with_name("net-compass.onnx")
STEEP = 0.85  # the sine of the angle from level
STRIP_HEIGHT, _LONGEST_STRIP = 32, 512
# What the detector's own guess counts for, and the most that the photo's other lines do.
_DETECTOR_VOTE, _PHOTO_VOTE = 0.5, 2.0
# Level text is seldom upside down, so a few words are asked until their sum leaves this range.
_WORDS_ASKED, _UPSIDE_DOWN, _UPRIGHT = 8, -9.0, 1.0


def right_way_up(image: Pixels, words: Sequence[Word]) -> list[Word]:
    """The words, with those that were upside down turned over."""
    directions = np.array([reading_direction(word.polygon) for word in words]).reshape(-1, 2)
    runs, falls = directions.T
    steep = np.abs(falls) > STEEP
    backwards = np.where(steep, falls, runs) < 0
    # These read downwards if they are steep, and otherwise to the right.
    forwards = [_turned(word.polygon, back) for word, back in zip(words, backwards, strict=True)]

    @cache
    def vote(index: int) -> float:
        return _vote(strip(image, forwards[index]))

    groups = [np.flatnonzero(steep)]
    level = np.flatnonzero(~steep)
    if _seems_upside_down(map(vote, sorted(level.tolist(), key=lambda i: -_legibility(words[i])))):
        groups.append(level)
    settled = list(words)
    for group in filter(len, groups):
        votes = np.array([*map(vote, group)]) + _DETECTOR_VOTE * np.where(backwards[group], -1, 1)
        for line in chains([forwards[index] for index in group]):
            own = votes[line].sum()
            back = own + np.clip((votes.sum() - own) / 2, -_PHOTO_VOTE, _PHOTO_VOTE) < 0
            for index in group[line]:
                settled[index] = replace(words[index], polygon=_turned(forwards[index], back))
    return settled


def _seems_upside_down(votes: Iterable[float]) -> bool:
    for total in accumulate(islice(votes, _WORDS_ASKED)):
        if not _UPSIDE_DOWN < total < _UPRIGHT:
            return total < 0
    return False


def _legibility(word: Word) -> float:
    """Greater for a word with more letters, and with more pixels to a letter."""
    return word.score * math.dist(*word.polygon[[0, len(word.polygon) // 2 - 1]].tolist())


def strip(image: Pixels, polygon: Points) -> NDArray[np.float32]:
    """A word as the compass sees it: straight, level, grey and at unit contrast."""
    top, bottom = ribbon_edges(polygon)
    quads = np.stack([top[:-1], top[1:], bottom[1:], bottom[:-1]], axis=1)
    lengths = np.hypot(*(top[1:] - top[:-1]).T) + 1e-6
    width = STRIP_HEIGHT * lengths.sum() / max(text_height(polygon), 1)
    widths = np.ceil(lengths / lengths.sum() * min(max(width, STRIP_HEIGHT / 2), _LONGEST_STRIP))
    pixels = np.hstack(
        [straightened(image, q, int(w), STRIP_HEIGHT) for q, w in zip(quads, widths, strict=True)]
    )
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return (grey - grey.mean()) / (grey.std() + 4)


def _vote(pixels: NDArray[np.float32]) -> float:
    """Roughly the log odds that a strip is upright. Its letters are far from independent."""
    (logits,) = _compass().run(None, {"strip": pixels[None, None]})
    return float(logits.mean() * np.sqrt(pixels.shape[1] / (2 * STRIP_HEIGHT)))


def _turned(polygon: Points, wanted: bool | np.bool) -> Points:
    return np.roll(polygon, len(polygon) // 2, axis=0) if wanted else polygon


@cache
def _compass() -> onnxruntime.InferenceSession:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.enable_mem_pattern = 1, False
    return onnxruntime.InferenceSession(SHIPPED_COMPASS, settings, ["CPUExecutionProvider"])
