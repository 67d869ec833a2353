import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import morphology

from textloc.errors import OptionError
from textloc.methods.mser_elm import stroke_width
from textloc.methods.mser_elm.hog import hog
from textloc.methods.mser_elm.merging import enlarge_boxes, merge_boxes
from textloc.methods.mser_elm.stroke_width import stroke_width_variation, thin


def blotches(seed, shape):
    return cv2.blur(np.random.default_rng(seed).random(shape), (7, 7)) > 0.48


@pytest.mark.parametrize("width", [1, 63, 64, 65, 200])
def test_thinning_is_guo_and_halls(width):
    mask = blotches(width, (50, width))
    assert np.array_equal(thin(mask), morphology.thin(mask))


def test_masks_measured_together_score_as_they_do_alone(monkeypatch):
    monkeypatch.setattr(stroke_width, "_SHEET_PIXELS", 20_000)
    masks = [blotches(seed, (10 + seed % 7 * 5, 15 + 3 * seed)) for seed in range(30)]
    masks.append(blotches(0, (12, 700)))
    expected = []
    for mask in (np.pad(mask, 1) for mask in masks):
        widths = ndimage.distance_transform_edt(mask)[morphology.thin(mask)]
        expected.append(widths.std(ddof=1) / widths.mean())
    np.testing.assert_allclose(stroke_width_variation(masks), expected, atol=1e-5)


def test_even_strokes_pass_and_a_blob_with_a_tail_does_not():
    y, x = np.ogrid[-30:31, -30:90]
    ring = np.abs(np.hypot(x, y) - 20) < 4
    tadpole = (np.hypot(x, y) < 25) | ((np.abs(y) < 2) & (x > 0))
    square, even, uneven = stroke_width_variation([np.ones((21, 21), bool), ring, tadpole])
    assert square == 0
    assert even < 0.4 < uneven


def test_boxes_grow_by_two_percent_of_their_coordinates_within_the_image():
    boxes = np.array([[99, 49, 200, 100], [0, 0, 1000, 500]])
    np.testing.assert_allclose(enlarge_boxes(boxes, (500, 1000)), [[97, 48, 204, 102], boxes[1]])


def test_overlaps_chain_but_touching_does_not():
    boxes = np.array([[0, 0, 10, 10], [18, 0, 30, 10], [9, 2, 19, 12], [30, 0, 40, 10]], float)
    assert merge_boxes(boxes).tolist() == [[0, 0, 30, 12], [30, 0, 40, 10]]
    assert merge_boxes(boxes[:0]).shape == (0, 4)


@pytest.mark.parametrize(("shape", "length"), [((32, 96), 1188), ((32, 64), 756), ((17, 23), 36)])
def test_hog_has_matlabs_length_and_unit_blocks(shape, length):
    features = hog(np.random.default_rng(0).integers(0, 256, (2, *shape)))
    assert features.shape == (2, length)
    blocks = (shape[0] // 8 - 1) * (shape[1] // 8 - 1)
    np.testing.assert_allclose(np.square(features).sum(axis=1), blocks, rtol=1e-4)


@pytest.mark.parametrize("degrees", [10, 50, 90, 170, 190, 310])
def test_hog_bins_are_centred_on_10_to_170_degrees(degrees):
    y, x = np.indices((16, 16))
    ramp = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    expected = 0.5 * (np.arange(9) == degrees % 180 // 20)
    np.testing.assert_allclose(hog(ramp[None]).reshape(4, 9), [expected] * 4, atol=1e-3)


def test_hog_refuses_crops_smaller_than_a_block():
    with pytest.raises(OptionError, match=r"\(1, 8, 40\)"):
        hog(np.zeros((1, 8, 40)))
