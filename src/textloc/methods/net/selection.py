"""Choosing among the candidates of several looks, so that each word is reported once."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from textloc import geometry
from textloc.methods.net.decoding import Candidate

# The heights at which the network outlines best; a candidate loses rank for each factor outside.
_BEST_HEIGHTS, _PENALTY_PER_FACTOR_E = (20.0, 64.0), 0.12
_SAME_WORD_OVERLAP = 0.5  # of the smaller one's area


def distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates, best first, less those that overlap a better one."""
    heights = np.array([candidate.seen_height for candidate in candidates])
    misfit = np.abs(np.log(heights / heights.clip(*_BEST_HEIGHTS)))
    rank = [candidate.score for candidate in candidates] - _PENALTY_PER_FACTOR_E * misfit
    ranked = [candidates[index] for index in np.argsort(-rank, kind="stable")]
    dropped = set()
    for better, worse in _rivals([candidate.polygon for candidate in ranked]).tolist():
        if better not in dropped:
            dropped.add(worse)
    return [candidate for index, candidate in enumerate(ranked) if index not in dropped]


def _rivals(polygons: Sequence[geometry.Points]) -> NDArray[np.intp]:
    """Sorted pairs of indices, the lower first, of polygons that cover the same text."""
    shapes = geometry.shapes(polygons)
    pairs = shapely.STRtree(shapes).query(shapes).T
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    common = shapely.area(shapely.intersection(*shapes[pairs.T]))
    return pairs[common > _SAME_WORD_OVERLAP * shapely.area(shapes)[pairs].min(axis=1)]
