"""A hidden layer whose nodes are drawn at random and never trained."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

# Huang's five additive nodes, and the rectifier.
ADDITIVE: dict[str, Callable[[Floats], Floats]] = {
    "sigmoid": lambda z: 0.5 + 0.5 * np.tanh(0.5 * z),
    "sine": np.sin,
    "hardlim": lambda z: (z >= 0).astype(z.dtype),
    "tribas": lambda z: np.maximum(1 - np.abs(z), 0),
    "radbas": lambda z: np.exp(-np.square(z)),
    "relu": lambda z: np.maximum(z, 0),
}
ACTIVATIONS = (*ADDITIVE, "rbf")
_LEAST_FOR_BLAS = 10_000_000  # multiplications


def product(rows: Floats, weights: Floats) -> Floats:
    """`rows @ weights`. A small one avoids BLAS, whose threads spin on and slow the network's."""
    if len(rows) * weights.size >= _LEAST_FOR_BLAS:
        return rows @ weights
    return np.einsum("ij,j...->i...", rows, weights)


@dataclass(frozen=True, eq=False)
class HiddenLayer:
    """Additive nodes `g(a.x + b)`, or radial ones `exp(-b |x - a|^2)` if `activation` is "rbf".

    Attributes:
        weights: `(inputs, nodes)`; each column is one node's `a`.
        biases: `(nodes,)`; each node's `b`.
    """

    weights: Floats
    biases: Floats
    activation: str

    def __call__(self, inputs: Floats) -> Floats:
        """The `(n, nodes)` outputs for `(n, inputs)` rows."""
        sums = product(inputs, self.weights)
        if self.activation != "rbf":
            sums += self.biases
            return ADDITIVE[self.activation](sums)
        sums *= 2
        sums -= np.square(inputs).sum(axis=1, keepdims=True)
        sums -= np.square(self.weights).sum(axis=0)
        sums *= self.biases
        # Products of numbers much smaller than exp(-30) underflow, which is very slow.
        return np.exp(sums.clip(-30, 0, out=sums), out=sums)
