import cv2
import numpy as np
import pytest

from textloc.methods.surf_svm.descriptor import descriptors, orientations
from textloc.methods.surf_svm.selection import select_strongest, select_uniform
from textloc.methods.surf_svm.surf import Points, detect_points, filter_sides, hessian_response

NOISE = np.random.default_rng(0).random((161, 161))
TEXTURE = cv2.normalize(
    cv2.GaussianBlur(NOISE, (0, 0), 4), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U
)


def disc(radius, level=255, centre=(100, 90)):
    y, x = np.ogrid[:200, :220]
    return np.uint8(level) * (np.hypot(x - centre[0], y - centre[1]) <= radius)


def points_at(centres, strengths=1.0):
    ones = np.ones(len(centres))
    return Points(np.array(centres, float), 3 * ones, strengths * ones, ones > 0)


def test_filter_sides_are_matlabs():
    expected = [[9, 15, 21, 27], [15, 27, 39, 51], [27, 51, 75, 99], [51, 99, 147, 195]]
    assert [filter_sides(octave, 4) for octave in range(4)] == expected


@pytest.mark.parametrize(("side", "expected"), [(15, 100_700), (21, 102_000)])
def test_a_disc_of_radius_5_gives_the_known_response(side, expected):
    response, _ = hessian_response(cv2.integral(disc(5)), side)
    assert response[90, 100] == pytest.approx(expected, rel=1e-3)


def test_the_response_is_that_of_the_box_filters_at_any_step():
    dyy, dxy = np.zeros((2, 9, 9))
    dyy[:, 2:7] = np.repeat([1, -2, 1], 3)[:, None] / 15
    dxy[1:8, 1:8] = np.outer(*[[1, 1, 1, 0, -1, -1, -1]] * 2) / 9
    xx, yy, xy = (cv2.filter2D(TEXTURE, cv2.CV_64F, kernel) for kernel in (dyy.T, dyy, dxy))
    expected = np.pad((xx * yy - (0.9 * xy) ** 2)[4:-4, 4:-4], 4)
    for step in (1, 2, 8):
        found, _ = hessian_response(cv2.integral(TEXTURE), 9, step)
        np.testing.assert_allclose(found, expected[::step, ::step], atol=0.01)


@pytest.mark.parametrize("radius", [5, 9, 18])
@pytest.mark.parametrize("dark", [False, True])
def test_a_disc_is_found_at_its_centre_and_scale(radius, dark):
    image = disc(radius, centre=(100.3, 90.2))
    point = select_strongest(detect_points(255 - image if dark else image), 1)
    np.testing.assert_allclose(point.centres[0], (100.3, 90.2), atol=0.5)
    assert point.scales[0] == pytest.approx(0.48 * radius, rel=0.15)
    assert point.dark[0] == dark


def test_a_threshold_of_1000_is_about_25_grey_levels():
    assert [len(detect_points(disc(5, level), threshold=1000)) for level in (24, 27)] == [0, 1]


@pytest.mark.parametrize("shape", [(1, 1), (12, 300), (64, 64)])
def test_a_blank_image_has_no_points(shape):
    blank = np.zeros(shape, np.uint8)
    points = detect_points(blank)
    assert descriptors(blank, points, orientations(blank, points)).shape == (0, 64)


def test_uniform_selection_reaches_the_weak_corners():
    crowd = [(10 + i, 10) for i in range(6)]
    points = points_at([*crowd, (90, 10), (10, 90), (90, 90)], np.arange(9.0, 0, -1))
    assert select_strongest(points, 4).strengths.tolist() == [9, 8, 7, 6]
    assert select_uniform(points, 5, (100, 100)).strengths.tolist() == [9, 3, 2, 1, 8]


@pytest.mark.parametrize("degrees", [0, 40, 135, -90])
def test_orientation_follows_the_gradient(degrees):
    y, x = np.ogrid[-40:41, -40:41]
    ramp = 128 + 2 * (x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees)))
    angle = orientations(ramp.astype(np.uint8), points_at([(40, 40)]))
    assert np.degrees(angle[0]) == pytest.approx(degrees, abs=2)


def test_the_oriented_descriptor_survives_rotation_and_dimming():
    turn = cv2.getRotationMatrix2D((80, 80), 35, 1)
    turned, centre = cv2.warpAffine(TEXTURE, turn, (161, 161)) // 2, points_at([(80, 80)])
    first, second = (descriptors(g, centre, orientations(g, centre))[0] for g in (TEXTURE, turned))
    assert np.linalg.norm(first) == pytest.approx(1)
    assert first @ second > 0.95
    assert descriptors(TEXTURE, centre)[0] @ descriptors(turned, centre)[0] < 0.9
