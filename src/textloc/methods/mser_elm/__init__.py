"""Konar's method (2018): MSER, stroke width variation, merging, HOG, an Extreme Learning Machine.

`paper` runs the thesis's steps as published. `default` keeps MSER, HOG and the ELM, and adds what
later work found: see `textloc.methods.classical`.
"""

from textloc.methods import Method
from textloc.methods.classical.method import load_preset
from textloc.methods.mser_elm.default import MserElm
from textloc.methods.mser_elm.paper import PaperMserElm
from textloc.options import Options


def load(options: Options) -> Method:
    """The preset that the model was trained for."""
    return load_preset(options, {"default": MserElm, "paper": PaperMserElm})
