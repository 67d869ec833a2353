import numpy as np
import pytest
from scipy import stats

from textloc.methods.classical.regions import connected_components
from textloc.methods.surf_svm.blobs import blob_features, glcm_statistics
from textloc.methods.surf_svm.components import (
    eccentricity,
    enclosing_boxes,
    filter_by_geometry,
    group_alike,
)
from textloc.methods.surf_svm.surf import Points


def blob(x, y, radius):
    return Points(np.array([[x, y]], float), np.array([radius / 6]), np.ones(1), np.ones(1, bool))


def test_glcm_statistics_of_a_known_matrix():
    counts = np.array([[2, 1, 0], [0, 0, 0], [1, 0, 0]])
    levels = [0, 0, 0, 2]
    expected = [1.25, (2 + 1 / 2 + 1 / 3) / 4, 1.5, stats.kurtosis(levels) + 3, stats.skew(levels)]
    np.testing.assert_allclose(glcm_statistics(counts[None])[0], expected)


def test_a_flat_blob_has_no_texture_and_its_ink_is_measured():
    ink = np.zeros((60, 60), bool)
    ink[25:35, 25:35] = ink[:5, :5] = True
    features = blob_features(np.full((60, 60), 90, np.uint8), ink, blob(30, 30, 12))
    np.testing.assert_allclose(features[0], [0, 1, 0, 0, 0, 100, 4 * np.pi * 100 / 36**2])


def test_the_glcm_pairs_right_hand_neighbours_over_eight_levels():
    stripes = np.tile(np.uint8([0, 255]), (40, 20))
    for grey, contrast in ((stripes, 49), (stripes.T.copy(), 0)):
        assert blob_features(grey, grey > 0, blob(2, 2, 12))[0, 0] == contrast


def test_eccentricity_is_matlabs():
    assert eccentricity(np.ones((1, 10), bool)) == pytest.approx(0.995, abs=1e-3)
    assert eccentricity(np.ones((9, 9), bool)) == 0


@pytest.mark.parametrize(
    ("shape", "kept"), [((9, 5), True), ((11, 4), False), ((9, 9), False), ((3, 60), False)]
)
def test_specks_squares_and_rules_are_filtered_out(shape, kept):
    assert len(filter_by_geometry(connected_components(np.ones(shape, bool)))) == kept


def test_only_like_neighbours_are_boxed_together():
    alike, small, far = [[0, 0, 10, 20], [15, 2, 25, 22]], [30, 8, 35, 14], [90, 0, 100, 20]
    boxes = np.array([*alike, small, far])
    assert enclosing_boxes(boxes, group_alike(boxes)).tolist() == [[0, 0, 25, 22]]
