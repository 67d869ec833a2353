import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textloc.detections import Word
from textloc.errors import OptionError
from textloc.evaluation import Overlaps, score
from textloc.geometry import box_polygon

PROTOCOLS = ("iou", "deteval", "icdar2013")
WORD, LEFT, RIGHT = (0, 0, 99, 19), (0, 0, 39, 19), (60, 0, 99, 19)


def boxes(*sides, **rest):
    return [Word(box_polygon(box), **rest) for box in sides]


@pytest.mark.parametrize(
    ("truth", "found", "recall_and_precision"),
    [
        ([WORD], [(0, 0, 49, 19), (50, 0, 99, 19)], [(0, 0), (0.8, 0.8), (0.8, 0.8)]),
        ([LEFT, RIGHT], [WORD], [(0, 0), (1, 1), (0.4, 0.8)]),
        ([WORD], [WORD, WORD], [(1, 0.5), (0.8, 0.8), (0.8, 0.8)]),
        ([WORD], [(0, 0, 99, 44)], [(0, 0), (1, 1), (1, 1)]),
        ([WORD], [(0, 0, 69, 19)], [(1, 1), (0, 0), (0, 0)]),
        ([WORD], [], [(0, 0)] * 3),
        ([], [WORD], [(0, 0)] * 3),
    ],
)
def test_check_values_of_the_competitions_scripts(truth, found, recall_and_precision):
    scores = [score([boxes(*truth)], [boxes(*found)], protocol) for protocol in PROTOCOLS]
    np.testing.assert_allclose([(s.recall, s.precision) for s in scores], recall_and_precision)


def test_iou_must_exceed_a_half_once_rounded():
    truth = [boxes((0, 0, 100, 20))]
    assert [score(truth, [boxes((0, 0, x, 20))]).f for x in (50, 50.4, 50.6)] == [0, 0, 1]


def test_iou_takes_the_first_free_detection_not_the_best():
    truth, found = boxes((0, 0, 100, 20), (40, 0, 140, 20)), boxes((20, 0, 120, 20), WORD)
    assert [score([truth], [order]).recall for order in (found, found[::-1])] == [0.5, 1]


@pytest.mark.parametrize(("protocol", "detected"), [("iou", 1), ("deteval", 0), ("icdar2013", 0)])
def test_detections_within_dont_care_regions_are_set_aside(protocol, detected):
    result = score([boxes((0, 0, 45, 19), ignore=True)], [boxes(LEFT, WORD)], protocol)
    assert (result.labelled, result.detected) == (0, detected)


def test_totals_are_pooled_not_averaged():
    result = score([boxes(WORD), boxes(LEFT, RIGHT, (0, 50, 9, 59))], [boxes(WORD), []])
    assert (result.precision, result.recall, result.f) == (1, 0.25, 0.4)


def test_crossed_and_flat_outlines_are_scored():
    odd = [Word([[0, 0], [99, 19], [99, 0], [0, 19]]), Word([[5, 5]] * 3)]
    assert score([odd], [odd]).f == 0.5


def test_mistaken_arguments_are_refused():
    with pytest.raises(OptionError, match="labels for 1 photos, but detections for 0"):
        score([[]], [])
    with pytest.raises(OptionError, match="iou, deteval, icdar2013"):
        score([[]], [[]], "pascal")


crowded = st.builds(
    lambda x, width, confidence: Word(box_polygon([x, 0, x + width, 9]), confidence),
    st.integers(0, 40),
    st.integers(1, 30),
    st.sampled_from([0.2, 0.5, 0.9]),
)


@given(st.lists(crowded, max_size=5), st.lists(crowded, max_size=5), st.sampled_from(PROTOCOLS))
def test_a_threshold_is_the_same_as_dropping_detections(truth, found, protocol):
    result = Overlaps(truth, found, protocol).credits(0.5).score
    assert result == score([truth], [[word for word in found if word.score >= 0.5]], protocol)
    assert 0 <= result.f <= 1
