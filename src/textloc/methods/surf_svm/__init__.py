"""Nayak and Nirmala's method: binarisation, SURF, GLCM features, an SVM, component filtering.

`paper` runs the steps as published. `default` keeps each, and learns the component filter and the
grouping in place of fixed rules: see `textloc.methods.classical`.
"""

from textloc.methods import Method
from textloc.methods.classical.method import load_preset
from textloc.methods.surf_svm.default import SurfSvm
from textloc.methods.surf_svm.paper import PaperSurfSvm
from textloc.options import Options


def load(options: Options) -> Method:
    """The preset that the model was trained for."""
    return load_preset(options, {"default": SurfSvm, "paper": PaperSurfSvm})
