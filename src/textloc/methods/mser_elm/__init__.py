"""Konar's method (2018): MSER, stroke width variation, merging, HOG, an Extreme Learning Machine.

`paper` runs the thesis's steps as published. `default` keeps MSER, HOG and the ELM, and adds what
later work found: see `textloc.methods.classical`.
"""

from textloc.methods import Method
from textloc.methods.classical.cascade import CLASSIFIERS
from textloc.methods.classical.method import load_stored
from textloc.methods.mser_elm.default import MserElm
from textloc.methods.mser_elm.paper import PaperMserElm
from textloc.options import Options

PRESETS = {"default": MserElm, "paper": PaperMserElm}


def load(options: Options) -> Method:
    """The preset that the model was trained for."""
    model = load_stored(options, {"default": CLASSIFIERS, "paper": ["boxes"]})
    return PRESETS[model.settings["preset"]](model)
