import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from textloc.methods.classical import regions as module
from textloc.methods.classical.binarisation import (
    adaptive_binarisation,
    averaging_filter,
    global_binarisation,
)
from textloc.methods.classical.regions import connected_components, extremal_regions


def test_mser_finds_dark_and_bright_shapes_pixel_for_pixel():
    grey = np.full((60, 120), 128, np.uint8)
    grey[10:40, 10:16] = grey[34:40, 10:35] = 0
    grey[20:45, 70:90] = 255
    found = extremal_regions(grey, area=(80, 1000))
    assert set(map(tuple, found.boxes.tolist())) == {(10, 10, 35, 40), (70, 20, 90, 45)}
    assert np.array_equal(found.paint(grey.shape), grey != 128)


@pytest.mark.parametrize(
    ("height", "width", "kept"), [(8, 10, True), (7, 11, False), (80, 100, True), (81, 99, False)]
)
def test_the_thesis_area_range_is_inclusive(height, width, kept):
    grey = np.full((200, 200), 255, np.uint8)
    grey[20 : 20 + height, 20 : 20 + width] = 0
    assert bool(len(extremal_regions(grey))) == kept


def test_pruning_keeps_a_few_of_a_blurred_shapes_nested_regions():
    grey = np.full((90, 90), 255, np.uint8)
    grey[20:70, 30:55] = 0
    grey = cv2.GaussianBlur(grey, (0, 0), 2)
    nested, pruned = (extremal_regions(grey, delta=3, area=(80, 3000), prune=p) for p in (0, 1))
    assert 1 <= len(pruned) <= 2 < len(nested)
    assert pruned.support.sum() == len(nested)


@pytest.mark.parametrize("shape", [(1, 1), (2, 50), (100, 100)])
def test_a_blank_or_tiny_image_has_no_regions(shape):
    assert extremal_regions(np.zeros(shape, np.uint8), prune=True).boxes.shape == (0, 4)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_components_agree_with_opencvs_statistics(binary):
    found = connected_components(binary)
    stats = cv2.connectedComponentsWithStats(binary.view(np.uint8))[2][1:]
    expected = [[x, y, x + w, y + h, area] for x, y, w, h, area in stats.tolist()]
    assert sorted(np.column_stack([found.boxes, found.areas]).tolist()) == sorted(expected)
    assert np.array_equal(found.paint(binary.shape), binary)


def test_past_the_limit_the_largest_regions_are_kept(monkeypatch):
    monkeypatch.setattr(module, "MAX_REGIONS", 2)
    row = np.array([[1, 0, 1, 1, 1, 0, 1, 0, 1, 1]], bool)
    assert connected_components(row).areas.tolist() == [3, 2]


def test_averaging_spreads_a_pixel_over_nine():
    grey = np.zeros((5, 5), np.uint8)
    grey[2, 2] = 90
    assert np.array_equal(averaging_filter(grey), np.pad(np.full((3, 3), 10), 1))


def test_adaptive_binarisation_sees_through_a_shadow_that_defeats_the_global_one():
    ink = np.zeros((256, 256), bool)
    ink[100:140, 20:240:20] = True
    grey = (np.linspace(70, 250, 256) * np.where(ink, 0.6, 1)).astype(np.uint8)
    assert np.array_equal(adaptive_binarisation(grey, dark=True), ink)
    assert np.mean(~global_binarisation(grey) == ink) < 0.7


@pytest.mark.parametrize(
    ("level", "dark", "is_ink"), [(111, False, 1), (110, False, 0), (89, True, 1), (90, True, 0)]
)
def test_the_adaptive_threshold_is_a_tenth_from_the_mean(level, dark, is_ink):
    grey = np.full((512, 512), 100, np.uint8)
    grey[200, 200] = level
    assert adaptive_binarisation(grey, dark=dark).sum() == is_ink
