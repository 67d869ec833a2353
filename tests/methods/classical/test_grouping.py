import numpy as np
import pytest

from textloc.methods.classical.characters import Characters, describe_characters
from textloc.methods.classical.gradients import direction_histograms, gradients
from textloc.methods.classical.lines import chain_characters, choose_lines
from textloc.methods.classical.links import best_of_duplicates, nearby_pairs
from textloc.methods.classical.regions import connected_components
from textloc.methods.classical.sampling import Pyramid, fit_pixels
from textloc.methods.classical.words import Words, find_gaps, find_marks


def characters(boxes, scores=0.9):
    count = len(boxes)
    return Characters(
        boxes=np.array(boxes, np.float32),
        ink=np.zeros((count, 3)),
        ground=np.full((count, 3), 255.0),
        strokes=np.full(count, 3.0),
        slopes=np.zeros(count),
        features=np.zeros((count, 110)),
        scores=np.ones(count) * scores,
    )


def row(xs, slope=0.0):
    return [(x, 100 + slope * x, x + 10, 120 + slope * x) for x in xs]


def one_line(letters):
    pairs = nearby_pairs(letters)
    return chain_characters(letters, pairs, np.ones(len(pairs)))


@pytest.mark.parametrize("size", [10, 200])
def test_patches_of_any_size_come_from_the_right_place(size):
    y, x = np.indices((250, 250), dtype=np.uint8)
    patch = Pyramid(np.dstack([x, y, y])).patches(
        np.array([[20, 30, 20 + size, 30 + size]]), (5, 5)
    )
    centres = (np.arange(5) + 0.5) * size / 5 - 0.5
    np.testing.assert_allclose(patch[0, 0, :, 0], 20 + centres, atol=2.5)
    np.testing.assert_allclose(patch[0, :, 0, 1], 30 + centres, atol=2.5)


@pytest.mark.parametrize(
    ("shape", "fitted"), [((400, 100), (200, 50)), ((10, 10), (20, 20)), ((1, 10**5), (1, 8192))]
)
def test_fitting_pixels_keeps_the_shape_within_bounds(shape, fitted):
    assert fit_pixels(np.zeros(shape, np.uint8), most=10_000, least=5000).shape == fitted


def test_each_of_eight_directions_has_its_own_bin():
    y, x = np.indices((9, 9), dtype=np.float32)
    steps = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
    dx, dy = gradients(np.stack([a * x + b * y for a, b in steps]))
    assert sorted(direction_histograms(dx, dy, (1, 1)).argmax(axis=1)) == list(range(8))


def test_a_ring_is_described_by_its_colours_and_stroke_width():
    y, x = np.ogrid[-50:50, -50:50]
    ring = np.abs(np.hypot(x, y) - 20) < 4
    image = np.where(ring[..., None], [200, 0, 0], [0, 0, 200]).astype(np.uint8)
    found = describe_characters(connected_components(ring), Pyramid(image), np.ones(2))
    assert found.strokes[0] == pytest.approx(8, abs=1)
    np.testing.assert_allclose([found.ink[0], found.ground[0]], [[200, 0, 0], [0, 0, 200]], atol=35)


def test_the_best_of_coinciding_boxes_is_kept():
    found = characters([(0, 0, 10, 20), (0, 0, 10, 21), (0, 0, 30, 20)], [0.5, 0.8, 0.3])
    assert best_of_duplicates(found).tolist() == [1, 2]


def test_only_near_level_and_like_sized_characters_are_paired():
    far, below, huge = (200, 100, 210, 120), (14, 130, 24, 150), (30, 60, 60, 160)
    assert nearby_pairs(characters([*row([14, 0]), far, below, huge])).tolist() == [[1, 0]]


def test_a_doubtful_link_gives_both_readings_and_the_scores_choose():
    letters = characters(row([0, 12, 40, 52]))
    lines = chain_characters(letters, np.array([[0, 1], [1, 2], [2, 3]]), np.array([1, 0.5, 1]))
    assert [members.tolist() for members in lines.members] == [[0, 1, 2, 3], [0, 1], [2, 3]]
    assert choose_lines(lines, np.array([0.9, 0.9, 0.9]), threshold=0.5).tolist() == [0]
    assert choose_lines(lines, np.array([0.55, 0.95, 0.4]), threshold=0.5).tolist() == [1]


def test_a_sloping_line_is_outlined_along_its_slope():
    lines = one_line(characters(row(range(0, 120, 12), slope=0.2)))
    np.testing.assert_allclose(
        lines.polygons[0], [[0, 99], [118, 122], [118, 142], [0, 119]], atol=1
    )


def test_a_region_that_spans_a_gap_closes_it():
    letters = characters([*row([0, 12, 40, 52]), (40, 100, 62, 120)])
    places, features = find_gaps(letters, one_line(letters), 0)
    assert places.tolist() == [1, 2]
    assert features[1, 0] > features[0, 0]


def test_a_word_grows_over_a_subscript_but_is_not_offered_what_is_far():
    everything = characters([*row([0, 12, 24]), (14, 121, 22, 130), (14, 170, 22, 180)])
    words = Words.of(everything, [np.arange(3)], np.zeros(1), np.ones(1))
    owners, marks, _ = find_marks(words, everything)
    assert marks.tolist() == [3]
    assert words.grown_over(everything.boxes[marks], owners).boxes.tolist() == [[0, 100, 34, 130]]
