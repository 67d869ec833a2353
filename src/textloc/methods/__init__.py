"""The contract that every method fulfils.

A method is a package here whose `load(options)` returns a `Method`.
"""

from importlib import import_module
from typing import Protocol

from textloc.detections import Word
from textloc.drawing import Stage
from textloc.images import Pixels
from textloc.options import Options


class Method(Protocol):
    """Takes upright RGB pixels of any size from 1x1, leaves them unchanged, and is thread-safe."""

    def find_words(self, image: Pixels) -> list[Word]:
        """The words, in any order, each a ribbon (see `geometry`) in the image's pixels."""

    def explain(self, image: Pixels) -> list[Stage]:
        """A picture of each step between the photo and its words."""


def load_method(options: Options) -> Method:
    """Import only the method that is asked for, and load its model."""
    package = import_module(f"{__name__}.{options.method.replace('-', '_')}")
    return package.load(options)
