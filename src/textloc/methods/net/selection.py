"""Choosing among the candidates of several looks, so that each word is reported once."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np
import shapely
from numpy.typing import NDArray

from textloc import geometry
from textloc.methods.net.decoding import Candidate

# The heights at which the network outlines best; a candidate loses rank for each factor outside.
_BEST_HEIGHTS, _PENALTY_PER_FACTOR_E = (20.0, 64.0), 0.12
_SAME_WORD_OVERLAP = 0.5  # of the smaller one's area
_LEAST_SHARE_TO_REPLACE = 0.45


def distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates, best first, less those that overlap a better one."""
    heights = np.array([candidate.seen_height for candidate in candidates])
    misfit = np.abs(np.log(heights / heights.clip(*_BEST_HEIGHTS)))
    rank = [candidate.score for candidate in candidates] - _PENALTY_PER_FACTOR_E * misfit
    ranked = [candidates[index] for index in np.argsort(-rank, kind="stable")]
    shapes = geometry.shapes([candidate.polygon for candidate in ranked])
    areas = shapely.area(shapes)
    kept = np.ones(len(ranked), dtype=bool)
    for index, rivals in _better_rivals(shapes, areas).items():
        standing = [rival for rival in rivals if kept[rival]]
        # A closer look may take pieces of a huge word's letters for small words.
        mere_pieces = areas[standing].sum() < _LEAST_SHARE_TO_REPLACE * areas[index]
        kept[standing if mere_pieces else index] = False
    return list(compress(ranked, kept))


def _better_rivals(shapes: NDArray[np.object_], areas: NDArray) -> dict[int, list[int]]:
    """For each shape, in order, the earlier ones that cover the same text."""
    pairs = shapely.STRtree(shapes).query(shapes).T
    pairs = pairs[pairs[:, 0] > pairs[:, 1]]
    common = shapely.area(shapely.intersection(*shapes[pairs.T]))
    rivals = defaultdict(list)
    for worse, better in pairs[common > _SAME_WORD_OVERLAP * areas[pairs].min(axis=1)].tolist():
        rivals[worse].append(better)
    return rivals
