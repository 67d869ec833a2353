import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from textloc import Detections, Line, TextlocError, Word
from textloc.geometry import box_polygon


@pytest.fixture
def found():
    first = [Word(box_polygon((x, 10, x + 30, 20)), score) for x, score in ((0, 0.9), (40, 0.5))]
    second = [Word(box_polygon((0, 40, 30, 50)), 0.7, text="ಹೌದು")]
    return Detections((Line.of(first), Line.of(second)), 100, 60)


def test_words_and_lines_are_linked(found):
    assert found.words == found.lines[0].words + found.lines[1].words
    assert found.lines[0].box == (0, 10, 70, 20)
    assert found.lines[0].score == pytest.approx(0.7)
    assert [line.text for line in found.lines] == [None, "ಹೌದು"]


def test_selecting_words_refits_the_lines(found):
    confident = found.filter(lambda word: word.score > 0.6)
    for chosen in (confident, found[::2], found[[0, 2]], found[np.array([True, False, True])]):
        assert [line.box for line in chosen.lines] == [(0, 10, 30, 20), (0, 40, 30, 50)]
    assert found[-1] is found.words[-1]
    assert found[:0].lines == found[[]].lines == ()


def test_json_round_trip(found):
    record = json.loads(json.dumps(found.to_dict()))
    assert [word["line"] for word in record["words"]] == [0, 0, 1]
    assert Detections.from_dict(record).to_dict() == record


@pytest.mark.parametrize(
    ("polygon", "score"),
    [([[0, 0], [1, 1]], 1), ([[0, 0], [1, 0], [1, np.nan]], 1), ("abc", 1), (np.eye(3, 2), 2)],
)
def test_a_word_is_checked_when_built(polygon, score):
    with pytest.raises(TextlocError):
        Word(polygon, score)


def test_drawing_marks_outlines_on_a_copy(found):
    image = np.zeros((60, 100, 3), np.uint8)
    drawn = np.asarray(found.draw(image))
    assert drawn[10, 15, 1] > 100 and not drawn[30].any() and not image.any()
    shown = Image.open(io.BytesIO(replace(found, source=image)._repr_png_()))
    assert np.array_equal(shown, drawn)
