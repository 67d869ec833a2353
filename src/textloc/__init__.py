"""Find the text in photos and video, in any script, on an ordinary CPU."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from textloc.errors import TextlocError as TextlocError

if TYPE_CHECKING:
    from textloc.detections import Detections as Detections
    from textloc.detections import Line as Line
    from textloc.detections import Word as Word
    from textloc.detector import Detector as Detector
    from textloc.detector import detect as detect
    from textloc.extraction import stroke_mask as stroke_mask
    from textloc.training.teaching import teach as teach

# Otherwise onnxruntime, once imported, writes a device id under the home folder and reports to
# Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that `textloc --help` loads neither NumPy nor OpenCV.
_HOMES = {
    "Detections": "detections",
    "Detector": "detector",
    "Line": "detections",
    "Word": "detections",
    "detect": "detector",
    "stroke_mask": "extraction",
    "teach": "training.teaching",
}
__all__ = ["TextlocError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'textloc' has no attribute {name!r}")
    return getattr(import_module(f"textloc.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
