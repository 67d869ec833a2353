import numpy as np
import pytest
from sklearn.svm import LinearSVC

from textloc.errors import ModelError
from textloc.learning.fitting import fit_elm, fit_svm
from textloc.learning.svm import solve_svm


def ring(count, seed):
    """Inside or outside a circle, by two features on very different scales."""
    features = np.random.default_rng(seed).normal(size=(count, 2))
    return features * [100, 0.01] + [500, 0], np.hypot(*features.T) < 1.2


def test_the_svm_solver_agrees_with_liblinear():
    random = np.random.default_rng(0)
    features, weights = random.normal(size=(500, 6)), random.uniform(0.5, 2, 500)
    labels = features[:, 0] + 0.5 * random.normal(size=500) > 0.4
    expected = LinearSVC(C=2 / 2, tol=1e-10).fit(features, labels, weights)
    normal, offset = solve_svm(features, labels, weights, C=2)
    np.testing.assert_allclose([*normal, offset], [*expected.coef_[0], *expected.intercept_], 1e-4)


@pytest.mark.parametrize(
    ("fit", "options"), [(fit_elm, {}), (fit_elm, {"activation": "rbf"}), (fit_svm, {})]
)
def test_a_curved_boundary_is_learned_whatever_the_scales(fit, options):
    model = fit(*ring(1000, seed=0), n_nodes=60, C=100.0, **options)
    features, labels = ring(500, seed=1)
    assert np.mean((model.probability(features) > 0.5) == labels) > 0.95


def test_probabilities_are_calibrated():
    random = np.random.default_rng(0)
    features = random.normal(size=(5000, 1))
    labels = random.random(5000) < 1 / (1 + np.exp(-2 * features[:, 0]))
    found = fit_svm(features, labels).probability(np.array([[-1.0], [0.0], [1.0]]))
    np.testing.assert_allclose(found, [0.12, 0.5, 0.88], atol=0.03)


def test_one_class_is_refused():
    with pytest.raises(ModelError, match="both positive and negative"):
        fit_elm(np.ones((5, 2)), np.ones(5, bool))
