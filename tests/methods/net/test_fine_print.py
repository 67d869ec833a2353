import numpy as np
import pytest
import shapely
from pages import Page

import textloc
from textloc.methods.net.fine_print import FinePrint
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.search import search


@pytest.mark.parametrize("y", range(600, 606))
@pytest.mark.parametrize("x", [0, 700, 1890])
def test_a_spot_holds_its_words_whole_and_stays_in_the_image(x, y):
    page = Page(2001, 1000).write(x, y, "summer season", 14)
    [spot] = FinePrint(np.asarray(page.image)).spots()
    window = shapely.box(*spot)
    assert all(window.covers(shapely.Polygon(word)) for word in page.words)
    assert shapely.box(0, 0, 2001, 1000).covers(window) and window.area < 30_000


def test_texture_and_large_letters_are_not_spots():
    texture = np.random.default_rng(0).integers(0, 256, (1000, 2000, 3), np.uint8)
    heading = np.asarray(Page(2000, 1000).write(100, 100, "SALE", 400).image)
    assert FinePrint(texture).spots() == FinePrint(heading).spots() == []


def test_spots_that_hold_no_words_cost_less_than_the_scan():
    random = np.random.default_rng(0)
    image = random.integers(200, 206, (3000, 4000, 1), np.uint8).repeat(3, axis=2)
    for y in range(100, 3000, 200):
        for x in range(100, 3900, 400):
            image[y : y + 9, x : x + 64 : 4] = 40  # a fence
    method = textloc.Detector().method
    scan, *others = search(method.network, Pyramid(image), method.plan)
    closer = [look.maps.core.size for look in others if look.scale == 1]
    assert len(FinePrint(image).spots()) > 100
    assert 0 < sum(closer) < scan.maps.core.size


@pytest.mark.parametrize("shape", [(1, 1), (1, 2_000_000), (2_000_000, 1), (7, 300_000)])
def test_an_image_of_any_shape_is_examined(shape):
    image = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    fine_print = FinePrint(image)
    assert fine_print.spots() == []
    assert fine_print.scale(textloc.Detector().method.network, 1) in (None, 1)
