import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textloc import Word
from textloc.geometry import box_polygon
from textloc.layout import arrange


def row(x, y, count, length=60, height=20, gap=10):
    starts = x + np.arange(count) * (length + gap)
    return [box_polygon((start, y, start + length, y + height)) for start in starts]


def turn(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def is_recovered(lines, degrees=0, scale=1):
    """Whether shuffled words come back as these lines, in this order."""
    expected = [tuple(Word(scale * p @ turn(degrees)) for p in line) for line in lines]
    words = [word for line in expected for word in line]
    random.Random(0).shuffle(words)
    return [line.words for line in arrange(words, 1000, 1000).lines] == expected


@given(st.floats(-180, 180), st.floats(0.2, 20))
def test_a_paragraph_at_any_angle_and_size(degrees, scale):
    assert is_recovered([row(0, 24 * line, 8 - line % 3) for line in range(6)], degrees, scale)


@given(st.floats(-10, 10))
def test_columns_are_read_in_turn_between_heading_and_footer(degrees):
    columns = [row(x, 60 + 26 * line, 4) for x in (0, 320) for line in range(5)]
    assert is_recovered([row(100, 0, 3, 120, 36), *columns, row(0, 220, 8)], degrees)


def test_a_short_last_line_stays_in_its_column():
    left = [row(0, 60, 4), row(0, 86, 1), row(0, 112, 4), row(0, 138, 4), row(0, 164, 4)]
    assert is_recovered([row(100, 0, 3, 120, 36), *left, *(row(320, y, 4) for y in (60, 86, 112))])


def test_a_table_is_read_by_rows():
    assert is_recovered([row(x, y, 1) for y in (0, 30, 60) for x in (0, 150, 300)])


@given(st.floats(-10, 10), st.lists(st.integers(2, 5), min_size=2, max_size=9))
def test_a_receipt_with_wide_prices_is_read_by_rows(degrees, counts):
    items = [(row(0, 60 + 30 * i, n), row(400, 60 + 30 * i, 2)) for i, n in enumerate(counts)]
    assert is_recovered([row(50, 0, 6), *(cell for pair in items for cell in pair)], degrees)


def test_a_table_of_long_cells_is_read_by_rows():
    assert is_recovered([row(x, y, 2) for y in (0, 30, 60) for x in (0, 260, 520)])


def test_two_distant_signs_are_read_in_turn():
    left, right = [row(0, y, 2) for y in (0, 30, 60)], [row(600, y, 2) for y in (15, 45, 75)]
    assert is_recovered(left + right)


def test_a_narrow_column_of_prose_beside_a_wide_one_is_read_in_turn():
    assert is_recovered([row(x, y, n) for x, n in ((0, 4), (320, 9)) for y in (0, 26, 52)])


def test_unlike_neighbours_stay_apart():
    upright = box_polygon((70, 0, 90, 100))[[1, 2, 3, 0]]
    for other in (upright, box_polygon((70, -20, 200, 40)), box_polygon((70, 18, 130, 38))):
        assert len(arrange([Word(row(0, 0, 1)[0]), Word(other)], 300, 300).lines) == 2


def test_words_round_a_full_circle_are_all_kept():
    words = [Word(box_polygon((-20, -120, 20, -100)) @ turn(24 * step)) for step in range(15)]
    assert [len(line.words) for line in arrange(words, 300, 300).lines] == [15]


def test_two_curved_words_round_a_tight_arc_make_one_line():
    def arc(*degrees):
        spokes = np.column_stack([np.sin(np.radians(degrees)), -np.cos(np.radians(degrees))])
        return np.concatenate([140 * spokes, 100 * spokes[::-1]]) + 150

    left, right = arc(-95, -60, -40, -6), arc(6, 40, 60, 95)
    (line,) = arrange([Word(right), Word(left)], 300, 300).lines
    assert np.allclose([word.polygon for word in line.words], [left, right])


@given(st.floats(-180, 180), st.floats(36, 70))
def test_straight_outlines_along_an_arc_make_one_line(degrees, bend):
    radius = 36 / np.tan(np.radians(bend / 2))
    word = box_polygon((-30, -radius - 10, 30, -radius + 10))
    assert is_recovered([[word @ turn(bend * step) for step in range(3)]], degrees)


def test_words_at_a_sharp_angle_stay_apart_unless_they_meet():
    slanted = box_polygon((0, -10, 60, 10)) @ turn(60)
    for gap, lines in (8, 1), (26, 2):
        words = [Word(box_polygon((-60, -10, 0, 10))), Word(slanted + (gap, 0) @ turn(30))]
        assert len(arrange(words, 300, 300).lines) == lines


def test_no_words():
    assert arrange([], 1, 1).lines == ()
