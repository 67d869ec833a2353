import pytest

from textloc.geometry import bounding_box, box_polygon
from textloc.methods.net.decoding import Candidate
from textloc.methods.net.selection import distinct


def candidate(box, score):
    return Candidate(box_polygon(box), score, 30, None, None)


def boxes(candidates):
    return sorted(bounding_box(one.polygon.round(6)) for one in candidates)


def test_agreeing_looks_are_averaged_and_outvote_a_lone_one():
    twice = [candidate((0, 0, 100, 30), 0.72), candidate((4, 2, 104, 32), 0.72)]
    lone = candidate((0, 100, 100, 130), 0.72)
    assert boxes(distinct([*twice, lone], min_score=0.66, vote=0.1)) == [
        pytest.approx((2, 1, 102, 31))
    ]
    assert len(distinct([*twice, lone], min_score=0.66)) == 2


def test_two_good_words_beat_their_weaker_union():
    words = [candidate((0, 0, 50, 30), 0.9), candidate((60, 0, 110, 30), 0.9)]
    assert boxes(distinct([candidate((0, 0, 110, 30), 0.8), *words])) == boxes(words)


def test_a_huge_word_beats_a_piece_of_itself():
    huge = candidate((0, 0, 900, 300), 0.8)
    assert boxes(distinct([candidate((10, 10, 60, 40), 0.95), huge])) == [
        pytest.approx((0, 0, 900, 300))
    ]


def test_nothing():
    assert distinct([], vote=0.1) == []
