"""From the network's maps to word outlines: each patch of core is grown back into its word."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from textloc.geometry import Points
from textloc.methods.net import maps
from textloc.methods.net.curves import curved_outline
from textloc.methods.net.maps import CORE_STRIDE, SHAPE_STRIDE, Maps

Floats = NDArray[np.float64]

CORE_LOGIT, FAINT_CORE_LOGIT = -0.2, -1.2
_LEAST_CORE_PIXELS = 3
_LEAST_BEND = 0.11  # deviation of a core from straight, in heights, that a rectangle cannot follow
# Where a core is sampled, as shares of its length and of its pixels.
_ALONG, _SCATTERED = np.linspace(0.1, 0.9, 24), (np.arange(24) * 0.618034 + 0.5) % 1


class Candidate(NamedTuple):
    """A possible word. `seen_height` is its height in the pixels that the network saw."""

    polygon: Points
    score: float
    seen_height: float
    evidence: Floats  # how clean its core and shape are
    features: NDArray[np.float32]  # the network's own, averaged over the core


class _Patches:
    """The pixels of the connected patches of a mask, grouped so that all are measured at once."""

    def __init__(self, mask: NDArray[np.bool_]) -> None:
        labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1].ravel()
        pixels = np.flatnonzero(mask)
        labels = labels[pixels]
        sizes = np.bincount(labels)
        order = np.argsort(labels, kind="stable")
        large = sizes >= _LEAST_CORE_PIXELS
        order = order[np.repeat(large, sizes)]
        self.pixels, self.sizes = pixels[order], sizes[large]
        self.starts = np.cumsum(self.sizes) - self.sizes

    def mean(self, values: NDArray) -> Floats:
        return (np.add.reduceat(values, self.starts).T / self.sizes).T

    def spread(self, values: NDArray) -> NDArray:
        return np.repeat(values, self.sizes, axis=0)


def decode(found: Maps, core_logit: float = CORE_LOGIT) -> list[Candidate]:
    """Every patch of core as a candidate, in the pixels of the image that the network saw.

    Points and directions are complex numbers here: x + iy, so that turning is multiplying.
    """
    patches = _Patches(found.core > core_logit)
    if not len(patches.sizes):
        return []
    rows, columns = np.divmod(patches.pixels, found.core.shape[1])
    step = SHAPE_STRIDE // CORE_STRIDE
    cells = rows // step * found.shape.shape[1] + columns // step
    shape = found.shape.reshape(-1, maps.SHAPE_CHANNELS).take(cells, axis=0)
    mean_shape = patches.mean(shape)
    logits = found.core.take(patches.pixels)
    scores = patches.mean(1 / (1 + np.exp(-logits)))

    points = (columns + 0.5 + 1j * (rows + 0.5)) * CORE_STRIDE
    centres = patches.mean(points)
    offsets = points - patches.spread(centres)
    directions = _directions(patches, offsets, mean_shape)
    local = offsets * patches.spread(directions.conj())
    along, across = local.real, local.imag
    first = np.minimum.reduceat(along, patches.starts) - CORE_STRIDE / 2
    last = np.maximum.reduceat(along, patches.starts) + CORE_STRIDE / 2
    lengths = last - first
    thickness = patches.sizes * CORE_STRIDE**2 / lengths
    log_heights = mean_shape[:, maps.LOG_HEIGHT]
    heights = maps.UNIT_HEIGHT * np.exp(log_heights)
    # The core's thickness is a second, noisier, estimate of the height.
    fullness = maps.height_from_core(thickness) / heights
    heights *= fullness.clip(0.7, 1.4) ** 0.25

    margin = maps.end_margin(lengths, heights) + maps.end_room(lengths, heights)
    ends = np.array([first - margin, last + margin]).T.take([0, 1, 1, 0], axis=1)
    rise = heights[:, None] * [-0.5, -0.5, 0.5, 0.5]
    corners = ends + 1j * maps.ROOMY_HEIGHT * rise
    outlines = list(centres[:, None] + directions[:, None] * corners)

    bend = np.sqrt(np.maximum(patches.mean(across**2) - thickness**2 / 12, 0))
    for index in np.flatnonzero((bend > _LEAST_BEND * heights) & (lengths > 1.5 * heights)):
        own = slice(patches.starts[index], patches.starts[index] + patches.sizes[index])
        outlines[index] = curved_outline(points[own], shape[own], directions[index])

    evidence = [
        scores,
        np.maximum.reduceat(logits, patches.starts),
        patches.mean(logits),
        log_heights,
        np.log(lengths / heights),
        np.log(fullness),
        bend / heights,
        patches.mean(np.abs(shape[:, maps.LOG_HEIGHT] - patches.spread(log_heights))),
        np.hypot(*mean_shape[:, maps.AXIS].T),
        np.hypot(*mean_shape[:, maps.HEADING].T),
        directions.real,
        mean_shape[:, maps.SMALL_TEXT],
        *_probes(found.core, centres, directions, first, last, heights),
    ]
    features = _pooled(found.features, cells, patches)
    return [
        Candidate(outline.view(np.float64).reshape(-1, 2), *rest)
        for outline, *rest in zip(
            outlines,
            scores.tolist(),
            heights.tolist(),
            np.array(evidence).T,
            features,
            strict=True,
        )
    ]


def _directions(patches: _Patches, offsets: NDArray, shape: Floats) -> NDArray[np.complex128]:
    """The network's reading direction, refined by the patch's own axis where that is long."""
    axis, heading = shape[:, maps.AXIS] @ [1, 1j], shape[:, maps.HEADING] @ [1, 1j]
    own_axis = patches.mean(offsets**2) / patches.mean(np.abs(offsets) ** 2)
    agrees = (own_axis * axis.conj()).real > 0
    directions = np.exp(0.5j * np.angle(axis + 1.5 * agrees * own_axis * np.abs(own_axis) ** 8))
    # Text is seldom upside down, so level text needs strong evidence to be turned over.
    return np.where(((heading + 0.6) * directions.conj()).real < 0, -directions, directions)


def _pooled(
    features: NDArray[np.float32], cells: NDArray, patches: _Patches
) -> NDArray[np.float32]:
    """Each patch's mean features, from an even sample so that large words cost no more."""
    sample = patches.starts[:, None] + (patches.sizes[:, None] * _SCATTERED).astype(np.intp)
    return features.reshape(-1, features.shape[2]).take(cells[sample], axis=0).mean(axis=1)


def _probes(
    core: NDArray[np.float32],
    centres: NDArray,
    directions: NDArray,
    first: Floats,
    last: Floats,
    heights: Floats,
) -> list[Floats]:
    """Signs of a word cut short, or of two joined: core just past its ends, and dips along it."""
    beyond = heights[:, None] * [0.15, 0.3]
    within = first[:, None] + (last - first)[:, None] * _ALONG
    along = np.concatenate([first[:, None] - beyond, last[:, None] + beyond, within], axis=1)
    spots = (centres[:, None] + directions[:, None] * along) / CORE_STRIDE
    places = spots.imag.astype(np.intp), spots.real.astype(np.intp)
    logits = core.take(np.ravel_multi_index(places, core.shape, mode="clip"))
    return [logits[:, 0:4:2].max(axis=1), logits[:, 1:4:2].max(axis=1), logits[:, 4:].min(axis=1)]
