import numpy as np
import pytest

from textloc.geometry import box_polygon
from textloc.synthesis import SCRIPTS
from textloc.synthesis.blocks import SOLID, Block, SetWord, Stamp
from textloc.synthesis.labelling import Evidence, label
from textloc.synthesis.placement import Placement

FRAME = (0, 0, 200, 200)


def labelled(x, y, *, contrast=200, hidden=0, blur=0.0, stacked=False, bend=0.0, slope=0.0):
    """A word of five bars, 100 by 20, moved by (x, y): its labels and its ink."""
    bars = [Stamp(SOLID, (left, 0, left + 8, 20)) for left in range(0, 100, 23)]
    word = SetWord("IIIII", SCRIPTS["latin"], (0, 0, 100, 20), bars, stacked)
    shift = np.array([[1.0, 0, x], [slope, 1, y], [0, 0, 1]])
    block = Block(100, 20, 20, [[word]], bend=bend)
    placement = Placement(block, shift, word.box, np.float32(box_polygon(word.box)))
    ink = placement.render(bars, FRAME)
    image = np.dstack([ink * (contrast / 255)] * 3).astype(np.uint8)
    obstacles = np.zeros_like(ink)
    obstacles[:, :hidden] = 255
    return label([placement], Evidence(image, ink, obstacles, blur)).words, ink


def test_a_plain_word_is_outlined_exactly():
    (word,), ink = labelled(30, 40)
    assert (word.text, word.script, word.ignore) == ("IIIII", "latin", False)
    assert word.polygon.tolist() == [[30, 40], [130, 40], [130, 60], [30, 60]]
    rows, columns = np.nonzero(ink > 127)
    assert (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) == (30, 40, 130, 60)


def test_a_stacked_word_starts_at_its_top_right_and_reads_down():
    (word,), _ = labelled(30, 40, stacked=True)
    assert word.polygon.tolist() == [[130, 40], [130, 60], [30, 60], [30, 40]]


@pytest.mark.parametrize("bend", [2.0, -2.0])
def test_a_curved_word_and_its_outline_lie_on_the_same_ring(bend):
    (word,), ink = labelled(100, 100, bend=bend)
    top, bottom = np.split(np.hypot(*(word.polygon - 100).T), 2)
    assert len(top) > 4
    assert top == pytest.approx(50 + 5 * bend) and bottom == pytest.approx(50 - 5 * bend)
    assert word.polygon[0, 0] < 100
    radii = np.hypot(*(np.argwhere(ink > 127) + 0.5 - 100).T)
    assert (radii.min(), radii.max()) == pytest.approx((40, 60), abs=0.7)


def test_a_word_cut_short_is_trimmed_and_loses_its_text():
    (word,), _ = labelled(-40, 40)
    assert word.box == pytest.approx((0, 40, 60, 60), abs=1.6)
    assert (word.text, word.ignore) == (None, False)


@pytest.mark.parametrize(
    "trouble",
    [{"x": -85}, {"y": -9}, {"contrast": 6}, {"hidden": 80}, {"blur": 5.0}],
    ids=["a stub", "halved", "faint", "hidden", "blurred"],
)
def test_a_word_that_cannot_be_read_is_ignored(trouble):
    (word,), _ = labelled(**{"x": 30, "y": 40, **trouble})
    assert word.ignore


def test_a_word_that_the_frame_grazes_is_ignored_along_all_that_shows():
    (word,), ink = labelled(50, -15, slope=0.1)
    assert word.ignore
    assert word.box == pytest.approx((50, 0, 150, 15), abs=0.1)
    assert ink[:, 50:58].any()


def test_a_word_outside_the_frame_is_not_labelled():
    assert labelled(-150, 40)[0] == ()
