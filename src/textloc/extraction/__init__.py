"""From outlines to usable text: stroke masks, crops, reading and redaction."""

from textloc.extraction.cropping import crop, crops
from textloc.extraction.markup import hocr
from textloc.extraction.masks import stroke_mask
from textloc.extraction.reading import Reader, read_text
from textloc.extraction.redacting import redact_photo
from textloc.extraction.redaction import redact, redaction_mask
from textloc.extraction.tesseract import Tesseract
from textloc.extraction.thorough import thorough_detector

__all__ = [
    "Reader",
    "Tesseract",
    "crop",
    "crops",
    "hocr",
    "read_text",
    "redact",
    "redact_photo",
    "redaction_mask",
    "stroke_mask",
    "thorough_detector",
]
