import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lettering import outlined
from pages import Page, two_lines

import textloc
from textloc.detections import Detections, Line, Word
from textloc.errors import OptionError
from textloc.extraction import crop, redact


def f_score(mask, truth):
    return 2 * (mask & truth).sum() / (mask.sum() + truth.sum())


def ink_of(page):
    return np.asarray(page.image.convert("L")) < 160


@pytest.mark.parametrize(
    ("ground", "ink"),
    [("white", "black"), ("black", "white"), ((0, 130, 0), (255, 0, 0)), ("#888", "#999")],
    ids=["dark", "light", "equally bright", "faint"],
)
def test_letters_of_any_colour(ground, ink):
    page = two_lines(ground, ink)
    mask = textloc.stroke_mask(page.image, outlined(page))
    assert mask.dtype == bool
    assert f_score(mask, ink_of(two_lines())) > 0.96


@pytest.mark.parametrize(("ground", "ink"), [("white", "#333"), ("#333", "white")])
def test_a_shadow_across_a_word(ground, ink):
    page = two_lines(ground, ink)
    light = np.interp(np.arange(640), [110, 130, 400, 470], [1, 0.35, 0.35, 1])
    shaded = (np.asarray(page.image) * light[:, None]).astype(np.uint8)
    assert f_score(textloc.stroke_mask(shaded, outlined(page)), ink_of(two_lines())) > 0.92


def test_huge_tilted_text_and_nothing_outside_its_words():
    page = Page(1200, 700).write(150, 200, "Big", 300).tilt(20)
    truth = ink_of(page)
    page.image.paste("black", (0, 0, 60, 700))
    assert f_score(textloc.stroke_mask(page.image, outlined(page)), truth) > 0.97


def test_a_strip_whose_ink_touches_its_border():
    page = Page(400, 100, "black").write(10, 10, "minimum", 60, "white")
    strip = np.asarray(page.image.crop(tuple(page.words[0][[0, 2]].ravel())))
    height, width = strip.shape[:2]
    whole = Word([[0, 0], [width, 0], [width, height], [0, height]])
    mask = textloc.stroke_mask(strip, Detections((Line.of([whole]),), width, height))
    assert f_score(mask, strip[..., 0] > 100) > 0.9


def test_detections_of_another_image_are_refused():
    with pytest.raises(OptionError, match="640x300 image, but this one is 64x30"):
        textloc.stroke_mask(np.zeros((30, 64), np.uint8), outlined(two_lines()))


@given(
    st.lists(st.tuples(st.integers(-40, 90), st.integers(-40, 90)), min_size=3, max_size=8),
    st.sampled_from([(1, 1), (2, 50), (40, 50)]),
)
def test_any_polygon_can_be_masked_cropped_and_hidden(points, shape):
    image = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    found = Detections((Line.of([word := Word(points)]),), *shape[::-1])
    assert textloc.stroke_mask(image, found).shape == shape
    for enhance in (False, True):
        assert crop(image, word, enhance=enhance).size > 0
    for cover in ("fill", "blur", "inpaint"):
        assert redact(image, found, cover=cover).shape == image.shape
