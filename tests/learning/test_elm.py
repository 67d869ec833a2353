import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_moons
from sklearn.utils.estimator_checks import check_estimator

from textloc.errors import OptionError
from textloc.learning.elm import ELMClassifier
from textloc.learning.nodes import ACTIVATIONS

MOONS = make_moons(400, noise=0.1, random_state=0)


@pytest.mark.parametrize("options", [{}, {"n_nodes": 15, "C": None}])
def test_passes_scikit_learns_checks(options):
    check_estimator(ELMClassifier(**options), on_skip=None)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_each_kind_of_node_separates_two_moons(activation):
    X, y = MOONS
    elm = ELMClassifier(80, activation=activation, C=1e5, gain=2, random_state=0)
    assert elm.fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.93


def test_without_c_the_solution_is_the_pseudo_inverse():
    X, y = make_blobs(200, n_features=20, centers=3, center_box=(-1, 1), random_state=0)
    elm = ELMClassifier(30, C=None, chunk_size=17, random_state=0).fit(X, y)
    hidden = 1 / (1 + np.exp(-(X @ elm.hidden_layer_.weights + elm.hidden_layer_.biases)))
    expected = np.linalg.pinv(hidden) @ (2 * np.eye(3)[y] - 1)
    np.testing.assert_allclose(elm.output_weights_, expected, atol=1e-8)


@pytest.mark.parametrize("samples", [20, 300])
def test_both_regularised_forms_give_equation_15(samples):
    X, y = MOONS[0][:samples], MOONS[1][:samples]
    elm = ELMClassifier(50, C=4.0, chunk_size=7, random_state=0).fit(X, y)
    hidden = elm.hidden_layer_(X)
    expected = hidden.T @ np.linalg.inv(np.eye(samples) / 4 + hidden @ hidden.T) @ (2 * y - 1)
    np.testing.assert_allclose(elm.output_weights_, expected, atol=1e-8)


def test_balanced_weights_find_the_rare_class():
    X, y = make_blobs([950, 50], centers=[[0, 0], [1, 1]], random_state=0)
    plain, balanced = (
        ELMClassifier(20, C=1.0, class_weight=weight, random_state=0).fit(X, y).predict(X[y == 1])
        for weight in (None, "balanced")
    )
    assert plain.mean() < 0.3 < 0.6 < balanced.mean()


@pytest.mark.parametrize("C", [None, 1.0])
def test_fitting_never_holds_the_whole_hidden_matrix(C):
    X, y = make_moons(40_000, noise=0.1, random_state=0)
    tracemalloc.start()
    ELMClassifier(100, C=C, chunk_size=500, random_state=0).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 100 * 8 / 4


@pytest.mark.parametrize("options", [{"activation": "step"}, {"n_nodes": 0}, {"C": -1}])
def test_bad_parameters_are_named(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        ELMClassifier(**options).fit(*MOONS)
