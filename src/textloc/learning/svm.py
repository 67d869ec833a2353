"""A support vector machine whose size does not grow with its training set."""

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import gen_batches

from textloc.learning.elm import solve_ridge
from textloc.learning.nodes import Floats

_CHUNK = 4096


def solve_svm(
    features: Floats, labels: NDArray[np.bool_], weights: Floats, C: float
) -> tuple[Floats, float]:
    """The `w` and `b` that minimise `|w|^2 + b^2 + C sum(weights max(0, 1 - y (w.x + b))^2)`.

    On the outputs of kernel functions this is Lee and Mangasarian's reduced SVM. It is solved by
    Keerthi and DeCoste's Newton method: least squares on the samples inside the margin, until they
    stay the same. That takes seconds on 100,000 dense rows, where liblinear takes minutes.
    """
    signs = np.where(labels, 1.0, -1.0)
    size = features.shape[1] + 1
    gram, moments, solution = np.zeros((size, size)), np.zeros(size), np.zeros(size)
    inside, margins = np.zeros(len(labels), dtype=bool), np.zeros(len(labels))
    for _ in range(30):
        entering, leaving = (margins < 1) & ~inside, (margins >= 1) & inside
        for rows, change in ((np.flatnonzero(entering), 1), (np.flatnonzero(leaving), -1)):
            for chunk in gen_batches(len(rows), _CHUNK) if len(rows) else ():
                samples = rows[chunk]
                roots, block = np.sqrt(weights[samples]), features[samples]
                block = np.column_stack([block, np.ones(len(roots))])
                block *= roots[:, None]
                gram += change * (block.T @ block)
                moments += change * (signs[samples] * roots) @ block
        inside = margins < 1
        step = solve_ridge(gram, moments, C) - solution
        gains = signs * (features @ step[:-1].astype(features.dtype) + step[-1])
        lengths = 0.5 ** np.arange(8)
        costs = [
            np.square(solution + t * step).sum() / C
            + weights @ (1 - margins - t * gains).clip(0) ** 2
            for t in lengths
        ]
        length = lengths[np.argmin(costs)]
        solution, margins = solution + length * step, margins + length * gains
        if length == 1 and np.count_nonzero(inside != (margins < 1)) <= len(labels) // 2000:
            break
    return solution[:-1], float(solution[-1])
