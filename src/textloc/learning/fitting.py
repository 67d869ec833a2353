"""From features and labels to a `Classifier`: scaling, fitting and calibration."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from textloc.errors import ModelError
from textloc.learning.classifier import Classifier
from textloc.learning.elm import ELMClassifier, radial_nodes
from textloc.learning.nodes import Floats
from textloc.learning.svm import solve_svm

Labels = NDArray[np.bool_]
_CALIBRATION_ROWS = 20_000


def fit_elm(
    features: Floats,
    labels: Labels,
    *,
    weights: Floats | None = None,
    seed: int = 0,
    **options: Any,
) -> Classifier:
    """An ELM on standardised features, with outputs calibrated as log odds.

    Args:
        features: `(n, features)`.
        labels: `(n,)`, true for the positive class.
        weights: how much each row counts.
        options: for `ELMClassifier`. Additive nodes are scaled so that a `gain` of 1 suits any
            number of features; unscaled, most of them would saturate.
    """
    model = _standardiser(features, labels)
    elm = ELMClassifier(**options, random_state=seed)
    if elm.activation != "rbf":
        elm.gain *= np.sqrt(3 / len(model.mean))
    elm.fit(model.inputs(features), labels, weights)
    model = replace(model, layer=elm.hidden_layer_, weights=elm.output_weights_)
    return _calibrated(model, features, labels, weights)


def fit_svm(
    features: Floats,
    labels: Labels,
    *,
    weights: Floats | None = None,
    seed: int = 0,
    n_nodes: int | None = None,
    C: float = 1.0,
    gain: float = 1.0,
) -> Classifier:
    """An SVM: linear, or with Gaussian kernels on `n_nodes` random rows. See `fit_elm`."""
    model = _standardiser(features, labels)
    inputs = model.inputs(features)
    if n_nodes is not None:
        layer = radial_nodes(inputs, n_nodes, gain, np.random.RandomState(seed))
        model, inputs = replace(model, layer=layer), layer(inputs)
    normal, offset = solve_svm(
        inputs, labels, np.ones(len(labels)) if weights is None else weights, C
    )
    return _calibrated(replace(model, weights=normal, offset=offset), features, labels, weights)


def _standardiser(features: Floats, labels: Labels) -> Classifier:
    if labels.all() or not labels.any():
        raise ModelError("a classifier needs both positive and negative examples")
    mean, deviation = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    deviation[deviation < 1e-4] = 1
    return Classifier(mean.astype(np.float32), deviation.astype(np.float32), None, np.zeros(0))


def _calibrated(
    model: Classifier, features: Floats, labels: Labels, weights: Floats | None
) -> Classifier:
    """Platt's scaling, folded into the output weights."""
    rows = np.random.default_rng(0).permutation(len(labels))[:_CALIBRATION_ROWS]
    rows = np.union1d(rows, [labels.argmin(), labels.argmax()])
    outputs = replace(model, weights=model.weights.astype(np.float32)).decision(features[rows])
    platt = LogisticRegression().fit(
        outputs[:, None], labels[rows], None if weights is None else weights[rows]
    )
    slope, shift = platt.coef_.item(), platt.intercept_.item()
    scaled = (model.weights * slope).astype(np.float32)
    return replace(model, weights=scaled, offset=model.offset * slope + shift)
