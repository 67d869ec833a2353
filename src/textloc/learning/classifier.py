"""A fitted two-class model, ELM or SVM, that predicts with NumPy alone."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from textloc.errors import ModelError
from textloc.learning.nodes import ACTIVATIONS, Floats, HiddenLayer, product

_CHUNK = 2048
_MOST_DEVIATIONS = 5


@dataclass(frozen=True, eq=False)
class Classifier:
    """Standardise, apply the hidden layer, and weigh its outputs.

    Attributes:
        mean, deviation: of each feature in training.
        layer: an ELM's random nodes, or an SVM's kernel functions; None for a linear model.
        weights, offset: give the log odds of the positive class.
    """

    mean: Floats
    deviation: Floats
    layer: HiddenLayer | None
    weights: Floats
    offset: float = 0.0

    def inputs(self, features: ArrayLike) -> Floats:
        """What the hidden layer sees of `(n, features)` rows."""
        rows = np.asarray(features, dtype=np.float32)
        if rows.ndim != 2 or rows.shape[1] != len(self.mean):
            raise ModelError(
                f"the model takes rows of {len(self.mean)} features, not an array of {rows.shape}"
            )
        return ((rows - self.mean) / self.deviation).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)

    def decision(self, features: Floats) -> Floats:
        """The log odds of the positive class for each row."""
        chunks = map(self.inputs, np.array_split(features, len(features) // _CHUNK + 1))
        hidden = chunks if self.layer is None else map(self.layer, chunks)
        return np.concatenate([product(outputs, self.weights) for outputs in hidden]) + self.offset

    def probability(self, features: Floats) -> Floats:
        """The probability of the positive class for each row."""
        return 0.5 + 0.5 * np.tanh(0.5 * self.decision(features))

    def to_arrays(self) -> dict[str, NDArray]:
        """The model as named arrays, for a model file."""
        arrays = {"mean": self.mean, "deviation": self.deviation, "weights": self.weights}
        arrays["offset"] = np.array(self.offset)
        if self.layer is not None:
            # Nodes are drawn with few significant bits, so half precision holds them.
            arrays["node_weights"] = self.layer.weights.astype(np.float16)
            arrays["node_biases"] = self.layer.biases
            arrays["activation"] = np.array(self.layer.activation)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Classifier:
        """The inverse of `to_arrays`. Raises KeyError or ValueError if they do not fit together."""
        layer = None
        if "activation" in arrays:
            if (activation := str(arrays["activation"])) not in ACTIVATIONS:
                raise ValueError(f"unknown activation {activation!r}")
            layer = HiddenLayer(
                arrays["node_weights"].astype(np.float32), arrays["node_biases"], activation
            )
        mean, deviation, weights = arrays["mean"], arrays["deviation"], arrays["weights"]
        model = cls(mean, deviation, layer, weights, float(arrays["offset"]))
        with np.errstate(all="ignore"):
            trial = model.decision(mean[None])
        if trial.shape != (1,) or not np.isfinite(trial).all():
            raise ValueError("a classifier does not give one finite score")
        return model
