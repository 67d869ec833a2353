"""Classifiers, and the files that they are kept in.

- `elm.ELMClassifier`: the Extreme Learning Machine, as a scikit-learn estimator.
- `fitting.fit_elm` and `fitting.fit_svm`: from features and labels to a `Classifier`.
- `Classifier`: a fitted two-class model that predicts with NumPy alone.
- `write_model` and `read_model`: versioned `.npz` files.

Only `elm`, `svm` and `fitting` import scikit-learn.
"""

from textloc.learning.classifier import Classifier
from textloc.learning.model_files import StoredModel, read_model, write_model
from textloc.learning.nodes import HiddenLayer

__all__ = ["Classifier", "HiddenLayer", "StoredModel", "read_model", "write_model"]
