"""From outlines to usable text: stroke masks, crops, reading and redaction."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from textloc.extraction.cropping import crop as crop
    from textloc.extraction.cropping import crops as crops
    from textloc.extraction.markup import hocr as hocr
    from textloc.extraction.masks import stroke_mask as stroke_mask
    from textloc.extraction.reading import Reader as Reader
    from textloc.extraction.reading import read_text as read_text
    from textloc.extraction.redacting import redact_photo as redact_photo
    from textloc.extraction.redaction import redact as redact
    from textloc.extraction.redaction import redaction_mask as redaction_mask
    from textloc.extraction.tesseract import Tesseract as Tesseract
    from textloc.extraction.thorough import thorough_detector as thorough_detector

# Imported on first use, so that the command line can take `names` without loading NumPy.
_HOMES = {
    "Reader": "reading",
    "Tesseract": "tesseract",
    "crop": "cropping",
    "crops": "cropping",
    "hocr": "markup",
    "read_text": "reading",
    "redact": "redaction",
    "redact_photo": "redacting",
    "redaction_mask": "redaction",
    "stroke_mask": "masks",
    "thorough_detector": "thorough",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
