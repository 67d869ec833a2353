"""Choosing among the candidates of several looks, so that each word is reported once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from textloc import geometry
from textloc.methods.net.decoding import Candidate

# The heights at which the network outlines best; a candidate loses rank for each factor outside.
_BEST_HEIGHTS, _PENALTY_PER_FACTOR_E = (20.0, 64.0), 0.12
_RIVAL_OVERLAP = 0.5  # of the smaller one's area
_AGREEING_IOU = 0.58
_LEAST_SHARE_TO_REPLACE = 0.45
_LEAST_SCORE_TO_VOTE = 0.6


def distinct(
    candidates: Sequence[Candidate], *, min_score: float = 0.0, vote: float = 0.0
) -> list[Candidate]:
    """The best candidate for each word, its outline averaged with those that agree with it.

    A candidate that no other look confirms loses `vote` from its score; a well confirmed one gains.
    """
    candidates = [c for c in candidates if c.score >= min(min_score, _LEAST_SCORE_TO_VOTE)]
    areas, rivals, allies = _relations(candidates)
    support = [sum(candidates[ally].score - 0.5 for ally in others) for others in allies]
    scores = [c.score for c in candidates] + vote * (2 * np.minimum(support, 0.7) - 1)
    scores = scores.clip(0, 1)
    heights = np.array([candidate.seen_height for candidate in candidates])
    rank = scores - _PENALTY_PER_FACTOR_E * np.abs(np.log(heights / heights.clip(*_BEST_HEIGHTS)))

    kept: dict[int, None] = {}
    for index in np.argsort(-rank, kind="stable").tolist():
        standing = [rival for rival in rivals[index] if rival in kept]
        # A closer look may take pieces of a huge word's letters for small words.
        mere_pieces = (
            sum(areas[rival] for rival in standing) < _LEAST_SHARE_TO_REPLACE * areas[index]
        )
        if mere_pieces and scores[index] >= min_score:
            kept[index] = None
            for piece in standing:
                del kept[piece]
    return [
        _averaged(candidates[index], [candidates[ally] for ally in allies[index]], scores[index])
        for index in kept
    ]


def _relations(
    candidates: Sequence[Candidate],
) -> tuple[list[float], list[list[int]], list[list[int]]]:
    """For each candidate: its area, those that cover the same text, and those that agree."""
    shapes = geometry.shapes([candidate.polygon for candidate in candidates])
    areas = shapely.area(shapes)
    pairs = shapely.STRtree(shapes).query(shapes).T
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    common = shapely.area(shapely.intersection(*shapes[pairs.T]))

    def neighbours(related: np.ndarray) -> list[list[int]]:
        lists: list[list[int]] = [[] for _ in candidates]
        for first, second in pairs[related].tolist():
            lists[first].append(second)
            lists[second].append(first)
        return lists

    rivals = neighbours(common > _RIVAL_OVERLAP * areas[pairs].min(axis=1))
    allies = neighbours(common > _AGREEING_IOU * (areas[pairs].sum(axis=1) - common))
    return areas.tolist(), rivals, allies


def _averaged(winner: Candidate, allies: Sequence[Candidate], score: float) -> Candidate:
    total, weights = np.zeros_like(winner.polygon), 0.0
    reach = geometry.text_height(winner.polygon) if allies else 0
    for member in (winner, *allies):
        alike = member.polygon.shape == total.shape
        if alike and np.abs(member.polygon - winner.polygon).max() <= reach:
            weight = (member.score - 0.4) ** 2
            total, weights = total + weight * member.polygon, weights + weight
    return replace(winner, polygon=total / weights, score=float(score))
