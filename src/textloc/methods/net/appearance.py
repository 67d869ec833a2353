"""What a taught model knows of a candidate: the network's view, strokes, colour and place."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.geometry import Points, best_quad
from textloc.images import Pixels
from textloc.layout import chains
from textloc.methods.net.decoding import Candidate

Floats = NDArray[np.float32]

GROUPS = ("evidence", "network", "strokes", "colour", "place")
_HEIGHT, _WIDTH = 24, 72
_BANDS, _ORIENTATIONS = 6, 8
_LINE_SHARE = 0.6


def describe(image: Pixels, candidates: Sequence[Candidate]) -> dict[str, Floats]:
    """Groups of features, each with a row for every candidate, of which there is at least one."""
    quads = np.array([best_quad(candidate.polygon) for candidate in candidates])
    crops = np.concatenate([straightened(image, quad, _WIDTH, _HEIGHT) for quad in quads])
    grey = cv2.cvtColor(crops, cv2.COLOR_RGB2GRAY).reshape(-1, _HEIGHT, _WIDTH).astype(np.float32)
    ink = _ink(grey)
    groups = {
        "evidence": np.array([(one.score, *one.evidence) for one in candidates]),
        "network": np.array([candidate.features for candidate in candidates]),
        "strokes": np.hstack([_gradients(grey), _profiles(ink)]),
        "colour": _colours(crops.reshape(len(quads), -1, 3), ink.reshape(len(quads), -1)),
        "place": _places(quads, image.shape[1::-1]),
    }
    # A short word says little about its script or style, but its line says more.
    for line in chains([candidate.polygon for candidate in candidates]):
        for group in (groups["network"], groups["strokes"]) if len(line) > 1 else ():
            group[line] += _LINE_SHARE * (group[line].mean(axis=0) - group[line])
    return {name: group.astype(np.float32) for name, group in groups.items()}


def straightened(image: Pixels, quad: Points, width: int, height: int) -> Pixels:
    """A quick, level, view of what is inside a quadrilateral."""
    # OpenCV 4 cannot warp from an image with a side of 32,767 pixels or more.
    reach = np.vstack([quad, quad[1] + quad[3] - quad[0]]).clip(
        0, np.subtract(image.shape[1::-1], 1)
    )
    (left, top), (right, bottom) = reach.min(axis=0).astype(int), reach.max(axis=0).astype(int) + 2
    image, quad = image[top:bottom, left:right], quad - (left, top)
    # Sampling twice as finely, then halving, keeps large words from aliasing.
    corners = np.array([[0, 0], [2 * width, 0], [0, 2 * height]], np.float32)
    matrix = cv2.getAffineTransform(corners, quad[[0, 1, 3]].astype(np.float32))
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(image, matrix, (2 * width, 2 * height), None, flags, cv2.BORDER_REPLICATE)
    return cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)


def _ink(grey: Floats) -> NDArray[np.bool_]:
    """The side of each crop's mean that its rim is not on."""
    bright = grey > grey.mean(axis=(1, 2), keepdims=True)
    rim = bright[:, [0, -1]].mean(axis=(1, 2)) + bright[:, :, [0, -1]].mean(axis=(1, 2))
    return bright != (rim > 1)[:, None, None]


def _gradients(grey: Floats) -> Floats:
    """HOG in level bands, pooled along the word, so that it tells scripts rather than words."""
    stacked = grey.reshape(-1, _WIDTH)
    strength, angle = cv2.cartToPolar(*(cv2.Sobel(stacked, -1, d, 1 - d, ksize=1) for d in (1, 0)))
    strength[::_HEIGHT] = strength[_HEIGHT - 1 :: _HEIGHT] = 0  # These rows border another crop.
    bins = (angle * (_ORIENTATIONS / np.pi) + 0.5).astype(np.intp) & (_ORIENTATIONS - 1)
    bins += np.arange(len(stacked))[:, None] // (_HEIGHT // _BANDS) * _ORIENTATIONS
    size = _BANDS * _ORIENTATIONS
    votes = np.bincount(bins.ravel(), strength.ravel(), len(grey) * size).reshape(-1, size)
    return np.sqrt(votes / (votes.sum(axis=1, keepdims=True) + 1))


def _profiles(ink: NDArray[np.bool_]) -> Floats:
    """Ink and stroke counts by row and column: headlines, and gaps between letters, show here."""
    rows, columns = ink.mean(axis=2), ink.mean(axis=1)
    crossings = np.sqrt((ink[..., 1:] != ink[..., :-1]).sum(axis=2))
    bands = [profile.reshape(len(ink), _BANDS, -1) for profile in (rows, crossings)]
    extremes = [reduce(band, axis=2) for band in bands for reduce in (np.min, np.max)]
    return np.column_stack([*extremes, rows.max(axis=1), (columns[:, 6:-6] == 0).mean(axis=1)])


def _colours(pixels: Pixels, ink: NDArray[np.bool_]) -> Floats:
    """Brightness and two opponent hues of the ink and of the paper, and their contrast."""
    weights = np.stack([ink, ~ink], axis=1).astype(np.float32)
    means = weights @ pixels.astype(np.float32) / (weights.sum(axis=2, keepdims=True) + 1)
    opponent = means @ np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]]).T
    contrast = opponent[:, 0, 0] - opponent[:, 1, 0]
    return np.column_stack([opponent.reshape(len(ink), -1), np.sign(contrast), np.abs(contrast)])


def _places(quads: NDArray[np.float64], size: Sequence[int]) -> NDArray[np.float64]:
    """Position, size and tilt, relative to the photo."""
    centre = quads.mean(axis=1) / size - 0.5
    run, drop = quads[:, 1] - quads[:, 0], quads[:, 3] - quads[:, 0]
    sides = np.log((np.column_stack([np.hypot(*run.T), np.hypot(*drop.T)]) + 1) / min(size))
    tilt = np.arctan2(*run.T[::-1])
    return np.column_stack([centre, np.abs(centre), sides, np.abs(tilt)])
