import numpy as np
import pytest

from textloc.geometry import box_polygon
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.strips import HEIGHT, WORD_HEIGHT, Strip


def random_word(random):
    """A rectangle at any angle, and from 8 to 200 pixels high, near the middle of 1000x1000."""
    height = 8 * 25 ** random.random()
    corners = box_polygon((-2 * height, -height / 2, 2 * height, height / 2)) @ [1, 1j]
    turned = corners * np.exp(2j * np.pi * random.random()) + random.uniform(450, 550, 2) @ [1, 1j]
    return np.column_stack([turned.real, turned.imag])


@pytest.mark.parametrize("seed", range(12))
def test_a_strip_shows_any_word_level_at_one_height_and_maps_back(seed):
    quad = random_word(np.random.default_rng(seed))
    strip = Strip.along(quad)
    matrix = strip.matrix(strip.width)
    shown = quad @ matrix[:, :2].T + matrix[:, 2]
    middle = np.array([strip.width, HEIGHT]) / 2
    level = middle + WORD_HEIGHT * box_polygon((-2, -0.5, 2, 0.5))
    assert shown == pytest.approx(level)
    assert strip.in_photo(shown) == pytest.approx(quad)


@pytest.mark.parametrize("seed", range(12))
def test_a_warp_shows_each_point_where_its_matrix_puts_it(seed):
    strip = Strip.along(random_word(np.random.default_rng(seed)))
    y, x = np.mgrid[:1000, :1000] + 0.5
    spot = 255 * np.exp(-(np.abs((x + 1j * y - strip.centre) / strip.step - 10) ** 2) / 50)
    image = np.dstack([spot.round().astype(np.uint8)] * 3)
    seen = Pyramid(image).warped(strip.matrix(96), (96, HEIGHT))[..., 0]
    centre = (np.indices(seen.shape) * seen).sum(axis=(1, 2)) / seen.sum() + 0.5
    assert centre == pytest.approx([HEIGHT / 2, 58], abs=0.1)


def test_a_reducing_warp_does_not_alias():
    stripes = np.zeros((400, 400, 3), np.uint8)
    stripes[:, ::2] = 200
    assert (Pyramid(stripes).warped(np.eye(2, 3) / 5, (80, 80)) == 100).all()


def test_beyond_the_photo_is_its_edge_or_a_given_colour():
    pyramid, away = (
        Pyramid(np.full((5, 40_000, 3), 9, np.uint8)),
        np.array([[1.0, 0, 99], [0, 1, 0]]),
    )
    assert (pyramid.warped(away, (8, 8)) == 9).all()
    assert (pyramid.warped(away, (8, 8), [1, 2, 3]) == [1, 2, 3]).all()
