"""The Extreme Learning Machine (Huang, Zhu and Siew 2006; Huang et al. 2012)."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, gen_batches
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from textloc.errors import OptionError
from textloc.learning.nodes import ACTIVATIONS, Floats, HiddenLayer

_FLOATS = [np.float64, np.float32]


class ELMClassifier(ClassifierMixin, BaseEstimator):
    """A classifier with one random hidden layer, whose output weights are solved in closed form.

    With `H` the hidden outputs and `T` a column of +1 and -1 for each class, the weights are
    `pinv(H) T`, or with `C`, `(I/C + H'H)^-1 H'T`. With fewer samples than nodes the latter is
    found as `H' (I/C + HH')^-1 T`, which is equal and cheaper. Scale the inputs to about -1 to 1.

    Args:
        n_nodes: the number of hidden nodes.
        activation: "sigmoid", "sine", "hardlim", "tribas", "radbas" or "relu" for additive nodes,
            with weights uniform in -1 to 1 and biases in 0 to 1. "rbf" for radial nodes, centred
            on random training samples, with impact factors around 1 / (the samples' variance).
        C: the inverse strength of regularisation, or None for the pseudo-inverse.
        gain: multiplies the additive nodes' weights, or the radial nodes' impact factors.
        class_weight: None, "balanced", or a weight for each class label.
        chunk_size: the rows of `H` that exist at once, which bounds the memory used.
        random_state: seeds the hidden layer.

    Attributes:
        classes_: the class labels, sorted.
        hidden_layer_: the random nodes.
        output_weights_: `(n_nodes, n_classes)`, or `(n_nodes,)` for two classes.
    """

    def __init__(
        self,
        n_nodes: int = 180,
        *,
        activation: str = "sigmoid",
        C: float | None = 1.0,
        gain: float = 1.0,
        class_weight: str | dict[Any, float] | None = None,
        chunk_size: int = 4096,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_nodes = n_nodes
        self.activation = activation
        self.C = C
        self.gain = gain
        self.class_weight = class_weight
        self.chunk_size = chunk_size
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Draw the hidden layer and solve for the output weights."""
        self._check_parameters()
        inputs, labels = validate_data(self, X, y, dtype=_FLOATS)
        check_classification_targets(labels)
        self.classes_, indices = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise OptionError("an ELM needs two or more classes, but y holds only one class")
        weights = self._row_weights(labels, indices, sample_weight)
        targets = np.where(indices[:, None] == np.arange(len(self.classes_)), 1.0, -1.0)
        targets = targets[:, 1:] if len(self.classes_) == 2 else targets
        self.hidden_layer_ = self._draw_nodes(inputs)
        chunks = self._weighted_chunks(inputs, targets, weights)
        if self.C is None:
            solution = _pseudo_inverse_solution(chunks, self.n_nodes)
        elif len(inputs) < self.n_nodes:
            solution = _sample_space_solution(chunks, self.C)
        else:
            solution = _node_space_solution(chunks, self.C)
        self.output_weights_ = solution[:, 0] if len(self.classes_) == 2 else solution
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """An output for each class; for two classes one output, positive for the second."""
        check_is_fitted(self)
        inputs = validate_data(self, X, dtype=_FLOATS, reset=False)
        chunks = gen_batches(len(inputs), self.chunk_size)
        return np.concatenate(
            [self.hidden_layer_(inputs[c]) @ self.output_weights_ for c in chunks]
        )

    def predict(self, X: ArrayLike) -> NDArray:
        """The class with the largest output."""
        outputs = self.decision_function(X)
        return self.classes_[(outputs > 0).astype(int) if outputs.ndim == 1 else outputs.argmax(1)]

    def _check_parameters(self) -> None:
        if self.activation not in ACTIVATIONS:
            known = ", ".join(ACTIVATIONS)
            raise OptionError(f"activation must be one of {known}, not {self.activation!r}")
        kinds = {"n_nodes": Integral, "chunk_size": Integral, "gain": Real, "C": Real}
        for name, kind in kinds.items():
            value = getattr(self, name)
            if not (
                (isinstance(value, kind) and float(value) > 0) or (name == "C" and value is None)
            ):
                whole = "whole " if kind is Integral else ""
                raise OptionError(f"{name} must be a positive {whole}number, not {value!r}")

    def _row_weights(self, labels: NDArray, indices: NDArray, given: ArrayLike | None) -> Floats:
        weights = np.ones(len(labels))
        if given is not None:
            weights = check_array(given, ensure_2d=False, dtype=float, input_name="sample_weight")
            check_consistent_length(weights, labels)
            if weights.ndim != 1 or weights.min() < 0 or not weights.any():
                raise OptionError("each sample needs one weight, none negative and not all zero")
        if self.class_weight == "balanced":
            totals = np.bincount(indices, weights)
            return weights * totals.mean() / np.maximum(totals, 1e-12)[indices]
        by_class = compute_class_weight(self.class_weight, classes=self.classes_, y=labels)
        return weights * by_class[indices]

    def _draw_nodes(self, inputs: Floats) -> HiddenLayer:
        random = check_random_state(self.random_state)
        if self.activation == "rbf":
            return radial_nodes(inputs, self.n_nodes, self.gain, random)
        weights = self.gain * random.uniform(-1, 1, (inputs.shape[1], self.n_nodes))
        return _layer(weights, random.uniform(0, 1, self.n_nodes), self.activation)

    def _weighted_chunks(
        self, inputs: Floats, targets: Floats, weights: Floats
    ) -> Iterator[tuple[Floats, Floats]]:
        for chunk in gen_batches(len(inputs), self.chunk_size):
            roots = np.sqrt(weights[chunk, None])
            yield self.hidden_layer_(inputs[chunk]) * roots, targets[chunk] * roots


def radial_nodes(
    inputs: Floats, count: int, gain: float, random: np.random.RandomState
) -> HiddenLayer:
    """Gaussian nodes on random rows of `inputs`, about as wide as the rows are spread."""
    centres = inputs[random.choice(len(inputs), count, replace=count > len(inputs))]
    impact = gain / (centres.var(axis=0).sum() or 1) * random.uniform(0.5, 1.5, count)
    return _layer(centres.T, impact, "rbf")


def _layer(weights: Floats, biases: Floats, activation: str) -> HiddenLayer:
    """Random weights lose nothing by having 4 significant bits, and then pack into small files."""
    mantissas, exponents = np.frexp(weights)
    coarse = np.ldexp(np.round(mantissas * 16) / 16, exponents)
    return HiddenLayer(coarse.astype(np.float32), biases.astype(np.float32), activation)


def _pseudo_inverse_solution(chunks: Iterator[tuple[Floats, Floats]], nodes: int) -> Floats:
    """Folds each chunk into a QR factor; forming H'H would square the condition number."""
    factor: list[Any] = []
    for hidden, targets in chunks:
        factor = [np.linalg.qr(np.vstack([*factor, np.hstack([hidden, targets])]), mode="r")]
    return np.linalg.lstsq(factor[0][:, :nodes], factor[0][:, nodes:], rcond=1e-7)[0]


def _node_space_solution(chunks: Iterator[tuple[Floats, Floats]], C: float) -> Floats:
    gram: Any = 0
    moments: Any = 0
    for hidden, targets in chunks:
        gram += hidden.T @ hidden
        moments += hidden.T @ targets
    return solve_ridge(gram, moments, C)


def _sample_space_solution(chunks: Iterator[tuple[Floats, Floats]], C: float) -> Floats:
    hidden, targets = map(np.vstack, zip(*chunks, strict=True))
    return hidden.T @ solve_ridge(hidden @ hidden.T, targets, C)


def solve_ridge(gram: Floats, right: Floats, C: float) -> Floats:
    """`(I/C + gram)^-1 right`."""
    return linalg.lu_solve(linalg.lu_factor(gram + np.eye(len(gram)) / C), right)
