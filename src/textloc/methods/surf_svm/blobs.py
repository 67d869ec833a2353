"""The paper's seven features of the blob around each point."""

from functools import lru_cache

import cv2
import numpy as np

from textloc.methods.classical.regions import Grey, Mask
from textloc.methods.classical.sampling import Floats
from textloc.methods.surf_svm.surf import Points

FEATURE_NAMES = (
    "contrast",
    "homogeneity",
    "entropy",
    "kurtosis",
    "skewness",
    "area",
    "compactness",
)
_LEVELS = 8
_INK, _OUTLINE = 64, 128


def blob_features(grey: Grey, ink: Mask, points: Points) -> Floats:
    """`(n, 7)` features of the disc of radius `6 s` around each point, as in `FEATURE_NAMES`.

    Five are `glcm_statistics` of the grey image. Area is the pixels of `ink` in the disc, and
    compactness is `4 pi area / perimeter^2`, with the perimeter counted in ink pixels.
    """
    # One byte says all that is counted about a pixel, so each blob takes one histogram.
    levels, marks = grey // (256 // _LEVELS), ink.view(np.uint8)
    codes = levels * _LEVELS + np.hstack([levels[:, 1:], levels[:, -1:]])
    inner = cv2.erode(marks, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    codes += marks * _INK + (marks - inner) * _OUTLINE
    counts = np.zeros((len(points), 256))
    circles = np.column_stack([points.centres, points.radii]).round().astype(int).tolist()
    for row, (x, y, radius) in zip(counts, circles, strict=True):
        window, disc = disc_window(x, y, radius, grey.shape)
        row[:] = cv2.calcHist([codes[window]], [0], disc, [256], [0, 256]).ravel()
    by_kind = counts.reshape(-1, 4, _LEVELS, _LEVELS)
    area, perimeter = by_kind[:, 1:].sum(axis=(1, 2, 3)), by_kind[:, 3].sum(axis=(1, 2))
    compactness = 4 * np.pi * area / np.maximum(perimeter, 1) ** 2
    return np.column_stack([glcm_statistics(by_kind.sum(axis=1)), area, compactness])


def glcm_statistics(counts: Floats) -> Floats:
    """Contrast, homogeneity, entropy, kurtosis and skewness of `(n, levels, levels)` matrices.

    A matrix counts how often each level has each other as its right-hand neighbour. Homogeneity
    is MATLAB's, with weights `1 / (1 + |i - j|)`. Entropy is in bits. Kurtosis and skewness are
    those of the first pixel's level, and 0 for a flat patch.
    """
    shares = counts / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
    levels = np.arange(counts.shape[1])
    apart, marginal = np.abs(levels[:, None] - levels), shares.sum(axis=2)
    centred = levels - (marginal @ levels)[:, None]
    variance, third, fourth = (np.vecdot(marginal, centred**power) for power in (2, 3, 4))
    variance = np.where(variance > 1e-12, variance, np.inf)
    terms = apart**2, 1 / (1 + apart), -np.log2(np.where(shares > 0, shares, 1))
    sums = [(shares * term).sum(axis=(1, 2)) for term in terms]
    return np.column_stack([*sums, fourth / variance**2, third / variance**1.5])


def evened(features: Floats) -> Floats:
    """The seven features with their long tails drawn in, so that an SVM can weigh them alike."""
    return np.arcsinh(features * [10, 1, 1, 1, 1, 1, 30])


def disc_window(
    x: int, y: int, radius: int, shape: tuple[int, ...]
) -> tuple[tuple[slice, slice], Grey]:
    """Where a disc falls in an image of this shape, and that part of the disc as 0 and 1."""
    x0, x1 = max(x - radius, 0), min(x + radius + 1, shape[1])
    y0, y1 = max(y - radius, 0), min(y + radius + 1, shape[0])
    disc = _disc(radius)[y0 - y + radius : y1 - y + radius, x0 - x + radius : x1 - x + radius]
    return (slice(y0, y1), slice(x0, x1)), disc


@lru_cache(maxsize=256)
def _disc(radius: int) -> Grey:
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return (x * x + y * y <= radius * radius).view(np.uint8)
