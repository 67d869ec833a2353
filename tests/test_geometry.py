import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from textloc import geometry
from textloc.geometry import box_polygon

angles = st.floats(-np.pi, np.pi)
sides = st.floats(2, 300)


def turned(points, angle):
    cos, sin = np.cos(angle), np.sin(angle)
    return points @ np.array([[cos, sin], [-sin, cos]]) + 500


@given(sides, sides, angles)
def test_measures_of_a_turned_rectangle(length, height, angle):
    quad = turned(box_polygon((0, 0, length, height)), angle)
    assert geometry.signed_area(quad) == pytest.approx(length * height)
    assert geometry.signed_area(quad[::-1]) == pytest.approx(-length * height)
    assert geometry.text_height(quad) == pytest.approx(height)
    direction = geometry.reading_direction(quad)
    assert direction == pytest.approx([np.cos(angle), np.sin(angle)], abs=1e-9)
    assert geometry.oriented_box(quad, direction) == pytest.approx(quad)


@given(angles)
def test_the_quad_of_a_ribbon_starts_where_it_does(angle):
    top = np.array([[0, 5], [50, 0], [100, 5]])
    polygon = turned(geometry.ribbon(top, top + np.array([0, 20])), angle)
    expected = turned(box_polygon((0, 0, 100, 25)), angle)
    assert geometry.best_quad(polygon) == pytest.approx(expected, abs=0.05)


@given(angles)
def test_a_straight_line_is_enclosed_by_a_rectangle(angle):
    words = [turned(box_polygon((x, 0, x + 40, 10)), angle) for x in (0, 50, 100)]
    for order in (words, words[::-1]):
        assert geometry.enclose(order) == pytest.approx(turned(box_polygon((0, 0, 140, 10)), angle))


def test_a_bent_line_is_followed():
    words = [turned(box_polygon((-20, -100, 20, -90)), angle) for angle in (-0.6, 0, 0.6)]
    line = geometry.enclose(words)
    assert len(line) == 12 and geometry.text_height(line) == pytest.approx(10)


def test_iou_of_known_pairs():
    bow_tie = np.array([[0, 0], [10, 10], [10, 0], [0, 10]], float)
    others = [box_polygon((5, 0, 15, 10)), box_polygon((20, 0, 30, 10)), bow_tie, np.zeros((4, 2))]
    iou = geometry.iou_matrix([box_polygon((0, 0, 10, 10))], others)
    assert iou[0] == pytest.approx([1 / 3, 0, 0.5, 0])
    assert geometry.iou_matrix([], others).shape == (0, 4)


def test_parallelograms_overlap_by_as_much_as_their_shapes():
    random = np.random.default_rng(0)
    # Whole coordinates give many shared corners and edges.
    corner, along, down = random.integers(-4, 5, (3, 4000, 2)).astype(float)
    quads = np.stack([corner, corner + along, corner + along + down, corner + down], axis=1)
    quads = quads[along[:, 0] * down[:, 1] != along[:, 1] * down[:, 0]]
    for others in (quads, quads[::-1], quads[::-1] + random.normal(0, 1, (len(quads), 1, 2))):
        exact = shapely.area(shapely.intersection(*map(shapely.polygons, (quads, others))))
        quick = geometry.parallelogram_overlaps(quads, others)
        assert quick == pytest.approx(exact, abs=1e-9)
        assert (quick[exact == 0] == 0).all()
