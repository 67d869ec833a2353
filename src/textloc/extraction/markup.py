"""Text and its places as hOCR 1.2, which PDF tools and viewers take."""

import math
import re
from collections.abc import Iterable, Iterator
from html import escape
from importlib.metadata import version
from pathlib import Path

import numpy as np

from textloc.detections import Detections, Region
from textloc.files import StrPath
from textloc.geometry import reading_direction

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<title>Text read by textloc</title>
<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
<meta name="ocr-system" content="textloc {version}"/>
<meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_poly"/>
</head>
<body>
"""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def hocr(pages: Iterable[tuple[StrPath, Detections]]) -> Iterator[str]:
    """The pieces of one document, with a page for each photo's name and the words read in it."""
    yield _HEAD.format(version=version("textloc"))
    for number, (image, found) in enumerate(pages):
        yield from _page(number, Path(image).as_posix(), found)
    yield "</body>\n</html>\n"


def _page(number: int, image: str, found: Detections) -> Iterator[str]:
    quoted = image.replace("\\", "\\\\").replace('"', '\\"')
    title = f'image "{quoted}"; bbox 0 0 {found.width} {found.height}; ppageno {number}'
    yield f'<div class="ocr_page" id="page_{number + 1}" title="{_markup(title)}">\n'
    for line in found.lines:
        if not line.text:
            continue
        box, poly = _place(line, found)
        x, y = reading_direction(line.polygon)
        angle = round(math.degrees(math.atan2(-y, x))) % 360
        # Signs have no paragraphs, but some readers look for lines only inside one.
        yield f'<div class="ocr_carea" title="{box}"><p class="ocr_par" title="{box}">\n'
        yield f'<span class="ocr_line" title="{box}; {poly}; textangle {angle}">\n'
        for word in line.words:
            if word.text:
                title = "; ".join([*_place(word, found), f"x_wconf {round(word.score * 100)}"])
                yield f'<span class="ocrx_word" title="{title}">{_markup(word.text)}</span>\n'
        yield "</span></p></div>\n"
    yield "</div>\n"


def _place(region: Region, found: Detections) -> tuple[str, str]:
    points = region.polygon.clip(0, (found.width, found.height))
    box = np.concatenate([np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))])
    return f"bbox {_integers(box)}", f"poly {_integers(points)}"


def _integers(numbers: np.ndarray) -> str:
    return " ".join(str(round(number)) for number in numbers.flat)


def _markup(text: str) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", text))
