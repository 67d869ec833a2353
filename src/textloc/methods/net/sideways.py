"""Which way text on its side reads.

The detector finds its axis, but often takes up for down. A second, tiny, network reads each steep
word as a level strip, and the words of a line vote together.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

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


def right_way_up(image: Pixels, words: Sequence[Word]) -> list[Word]:
    """The words, with the steep ones that were upside down turned over."""
    settled = list(words)
    falls = np.array([reading_direction(word.polygon)[1] for word in words])
    steep = np.flatnonzero(np.abs(falls) > STEEP).tolist()
    if not steep:
        return settled
    downwards = [words[i].polygon if falls[i] > 0 else _turned(words[i].polygon) for i in steep]
    votes = np.array([_vote(strip(image, polygon)) for polygon in downwards])
    votes += _DETECTOR_VOTE * np.sign(falls[steep])
    for line in chains(downwards):
        own = votes[line].sum()
        falling = own + np.clip((votes.sum() - own) / 2, -_PHOTO_VOTE, _PHOTO_VOTE) > 0
        for link in line:
            polygon = downwards[link] if falling else _turned(downwards[link])
            settled[steep[link]] = replace(words[steep[link]], polygon=polygon)
    return settled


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


def _turned(polygon: Points) -> Points:
    return np.roll(polygon, len(polygon) // 2, axis=0)


@cache
def _compass() -> onnxruntime.InferenceSession:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.enable_mem_pattern = 1, False
    return onnxruntime.InferenceSession(SHIPPED_COMPASS, settings, ["CPUExecutionProvider"])
