import numpy as np
import pytest

from textloc.geometry import bounding_box, box_polygon
from textloc.methods.net.decoding import Candidate
from textloc.methods.net.rivalry import Field
from textloc.methods.net.selection import complete, covering, distinct

WHOLE = (0, 0, 1000, 1000)


def look(*boxes, window=WHOLE, scale=1.0):
    return window, scale, [Candidate(box_polygon(b), 0.9, 30 * scale, [], None) for b in boxes]


def chosen(scores, select=distinct):
    outlines = select(Field([look(*scores)]), np.array([*scores.values()]), 0.5).values()
    return sorted(bounding_box(outline.round(6)) for outline in outlines)


def test_allies_are_averaged_even_if_one_is_below_the_threshold():
    scores = {(0, 0, 100, 30): 0.8, (4, 2, 104, 32): 0.3, (0, 100, 100, 130): 0.4}
    assert chosen(scores) == [(2, 1, 102, 31)]


def test_two_good_words_beat_their_weaker_union():
    words = {(0, 0, 50, 30): 0.9, (60, 0, 110, 30): 0.9}
    assert chosen({(0, 0, 110, 30): 0.8, **words}) == [*words]


def test_a_huge_word_beats_a_piece_of_itself():
    assert chosen({(10, 10, 60, 40): 0.95, (0, 0, 900, 300): 0.8}) == [(0, 0, 900, 300)]


def test_the_rest_of_a_run_is_kept_once_when_its_start_wins():
    start, rest, twin = (0, 0, 200, 30), (205, 0, 300, 30), (207, 0, 300, 30)
    scores = {start: 0.9, (0, 0, 300, 30): 0.4, twin: 0.15, rest: 0.2}
    assert len(chosen(scores)) == 1
    assert chosen(scores, complete) == [start, rest]


@pytest.mark.parametrize(
    "others",
    [
        {(205, 0, 300, 30): 0.4},
        {(205, 0, 300, 30): 0.2, (0, 0, 400, 30): 0.2},
        {(205, 0, 235, 30): 0.2, (0, 0, 400, 30): 0.4},
    ],
    ids=["never joined to the word", "too unlikely either way", "a stub"],
)
def test_a_weak_neighbour_is_no_leftover(others):
    assert chosen({(0, 0, 200, 30): 0.9, **others}, complete) == [(0, 0, 200, 30)]


def test_a_piece_that_runs_across_the_longer_outline_is_no_leftover():
    window, scale, (start, rest, whole) = look((0, 0, 200, 30), (220, 0, 300, 30), (0, 0, 300, 30))
    for roll, count in (0, 2), (1, 1):
        piece = rest._replace(polygon=np.roll(rest.polygon, roll, axis=0))
        field = Field([(window, scale, [start, piece, whole])])
        assert len(complete(field, np.array([0.9, 0.3, 0.4]), 0.5)) == count


def test_a_hole_between_the_winning_pieces_of_a_long_run_is_filled_once():
    start, end = (0, 0, 120, 30), (240, 0, 400, 30)
    scores = {start: 0.9, end: 0.9, (0, 0, 400, 30): 0.7, (2, 0, 398, 30): 0.6}
    assert chosen(scores, complete) == [start, (120, 0, 240, 30), end]


@pytest.mark.parametrize(("second", "run"), [(150, 0.7), (240, 0.4)], ids=["space", "doubtful"])
def test_other_gaps_between_words_stay_open(second, run):
    words = {(0, 0, 120, 30): 0.9, (second, 0, second + 160, 30): 0.9}
    assert chosen({**words, (0, 0, second + 160, 30): run}, complete) == [*words]


def test_covering_keeps_a_loser_only_where_it_adds_area():
    scores = {(0, 0, 100, 30): 0.9, (2, 1, 102, 31): 0.8, (0, 0, 130, 30): 0.7}
    assert chosen(scores, covering) == [(0, 0, 100, 30), (0, 0, 130, 30)]


def test_only_looks_that_could_have_seen_a_word_count_against_it():
    confirmed, lone = (0, 0, 100, 30), (0, 500, 100, 530)
    elsewhere, too_far = look(window=(500, 0, 900, 400), scale=2), look(scale=0.1)
    field = Field([look(confirmed, lone), look(confirmed, scale=2), elsewhere, too_far])
    support, witnesses = field.evidence[:, :2].T
    assert support == pytest.approx([0.8, 0.4, 0.8])
    assert witnesses == pytest.approx([2, 2, 2])
