"""Nayak and Nirmala's method: binarisation, SURF, GLCM features, an SVM, component filtering.

`paper` runs the steps as published. `default` keeps each, and learns the component filter and the
grouping in place of fixed rules: see `textloc.methods.classical`.
"""

from textloc.methods import Method
from textloc.methods.classical.cascade import CLASSIFIERS
from textloc.methods.classical.method import load_stored
from textloc.methods.surf_svm.default import SurfSvm
from textloc.methods.surf_svm.paper import PaperSurfSvm
from textloc.options import Options

PRESETS = {"default": SurfSvm, "paper": PaperSurfSvm}


def load(options: Options) -> Method:
    """The preset that the model was trained for."""
    model = load_stored(options, {"default": ["blobs", *CLASSIFIERS], "paper": ["blobs"]})
    return PRESETS[model.settings["preset"]](model)
