import numpy as np
import pytest
from pages import Page

import textloc
from textloc import Word
from textloc.geometry import reading_direction
from textloc.methods.net.sideways import right_way_up, strip


def spine(text, degrees, y=290):
    return Page(640, 640).write(40, y, text, 48).tilt(degrees)


@pytest.mark.parametrize("degrees", [90, -90, 70, -105])
@pytest.mark.parametrize("text", ["The Winter Garden", "EARLY RAILWAY MAPS", "bread and butter"])
def test_a_steep_line_is_put_right_whichever_words_were_upside_down(text, degrees):
    page = spine(text, degrees)
    for wrong in ((), (1,), (0, 1, 2)):
        words = [Word(np.roll(p, 2 * (i in wrong), axis=0)) for i, p in enumerate(page.words)]
        settled = right_way_up(np.asarray(page.image), words)
        assert np.allclose([word.polygon for word in settled], page.words)


def test_a_spine_far_down_an_image_too_long_for_opencv_4_to_warp():
    page, image = spine("The Winter Garden", 90), np.full((33_000, 640, 3), 255, np.uint8)
    image[32_000:32_640] = page.image
    right = np.add(page.words, [0, 32_000])
    settled = right_way_up(image, [Word(np.roll(polygon, 2, axis=0)) for polygon in right])
    assert np.allclose([word.polygon for word in settled], right)


def test_spines_on_one_shelf_may_run_opposite_ways():
    rising, falling = spine("The Winter Garden", 90, 100), spine("Early Railway Maps", -90, 100)
    found = textloc.detect(np.minimum(rising.image, falling.image))
    left, right = sorted(found.lines, key=lambda line: line.box[0])
    assert rising.read_in_order(left.words) and falling.read_in_order(right.words)
    assert reading_direction(left.polygon)[1] < -0.98 < 0.98 < reading_direction(right.polygon)[1]


def test_a_curved_word_is_shown_to_the_compass_straight():
    spokes = np.exp(1j * np.radians(np.linspace(120, 240, 9)))
    ribbon = np.concatenate([200 * spokes, 160 * spokes[::-1]]) + 250 + 250j
    y, x = np.mgrid[:500, :500]
    outer_half = np.abs(x + 1j * y - 250 - 250j) > 180
    seen = strip(
        np.dstack([255 * outer_half.astype(np.uint8)] * 3), ribbon.view(float).reshape(-1, 2)
    )
    assert (seen[:13] > 0.9).all() and (seen[-13:] < -0.9).all()
