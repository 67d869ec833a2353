import shutil
from pathlib import Path

import numpy as np
import pytest
from pages import Page, two_lines

import textloc
from textloc import Word
from textloc.geometry import box_polygon
from textloc.images import load_image
from textloc.methods.net.loupe import Loupe
from textloc.methods.net.method import NetMethod
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.rivalry import Field, survey
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.methods.net.search import PLANS
from textloc.methods.net.selection import distinct


@pytest.fixture(scope="module")
def reconsidered():
    """The words left once the loupe has seen these outlines, each proposed with this `score`."""
    pixels = np.asarray(two_lines().image)
    typical = survey(Network(SHIPPED_NETWORK), Pyramid(pixels), PLANS["balanced"]).candidates[0]

    def run(page, *outlines, score=0.5):
        proposed = [typical._replace(polygon=outline, score=0.7) for outline in outlines]
        field = Field([((0, 0, *page.image.size), 1.0, proposed)])
        pyramid = Pyramid(np.asarray(page.image))
        field, scores = Loupe.shipped().reconsider(pyramid, field, np.full(len(outlines), score))
        return [Word(polygon) for polygon in distinct(field, scores, 0.5).values()]

    return run


@pytest.mark.parametrize("degrees", [0, 35, -80])
def test_the_loupe_parts_words_that_were_run_together(reconsidered, degrees):
    page = Page(640, 640).write(110, 290, "NORTH GATE", 60).tilt(degrees)
    first, last = page.words
    together = np.array([first[0], last[1], last[2], first[3]])
    assert sorted(page.matches(reconsidered(page, together), iou=0.65)) == [0, 1]


def test_the_loupe_keeps_a_word_and_drops_a_false_alarm(reconsidered):
    page = two_lines()
    kept = reconsidered(page, page.words[0], box_polygon((300, 250, 400, 290)))
    assert page.matches(kept, iou=0.65) == [0]


def test_a_word_beyond_doubt_is_not_looked_at_again(reconsidered):
    page, blank = two_lines(), box_polygon((300, 250, 400, 290))
    assert len(reconsidered(page, blank, score=0.9)) == 0
    assert len(reconsidered(page, blank, score=0.99)) == 1


def test_words_past_the_loupes_limit_are_still_found():
    page = Page(1100, 800)
    for row in range(15):
        page.write(30, 20 + 50 * row, "north gate closed until further notice from today", 30)
    assert page.read_in_order(textloc.detect(page.image))


def test_only_the_shipped_network_is_helped_by_the_loupe(tmp_path):
    def scores(words):
        return sorted(word.score for word in words)

    example = load_image(Path(textloc.__file__).with_name("web") / "example.jpg")
    pixels = example[::5, ::5].copy()  # Coarse enough to leave some words in doubt.
    alone = scores(NetMethod(Network(SHIPPED_NETWORK)).find_words(pixels))
    model = shutil.copy(SHIPPED_NETWORK, tmp_path / "copy.onnx")
    helped = scores(textloc.detect(pixels))
    assert scores(textloc.detect(pixels, model=model)) == helped != pytest.approx(alone)
    with model.open("ab") as file:
        file.write(b"\x32\x04mine")  # ONNX's doc string: another file, with the same weights.
    assert scores(textloc.detect(pixels, model=model)) == pytest.approx(alone)
