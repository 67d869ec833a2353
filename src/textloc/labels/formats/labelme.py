"""LabelMe JSON, one file for each photo. A shape's label is its transcription."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from textloc.detections import Word
from textloc.labels.documents import Document
from textloc.labels.entries import (
    DONT_CARE,
    Entry,
    corners,
    make_word,
    photo_names,
    rounded,
    stated_size,
)
from textloc.labels.photo import LabelledPhoto

SIGNATURE = re.compile(rb'"shapes"\s*:\s*\[')
# LabelMe needs a label, so this one stands for text that was not transcribed.
_UNREAD = "text"
_CIRCLE_POINTS = 16


def read(document: Document) -> Iterator[Entry]:
    content = document.json()
    words = [_word(shape) for shape in document.each(content["shapes"], "shape")]
    size = stated_size(content.get("imageWidth"), content.get("imageHeight"))
    yield Entry.at(document, photo_names(document, content.get("imagePath")), words, size=size)


def write(photo: LabelledPhoto) -> str:
    width, height = photo.size or (0, 0)
    content: dict[str, Any] = {
        "version": "5.0.0",
        "flags": {},
        "shapes": [_shape(word) for word in photo.words],
        "imagePath": photo.image.as_posix(),
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
    }
    return json.dumps(content, ensure_ascii=False, indent=2) + "\n"


def _word(shape: dict[str, Any]) -> Word:
    text = None if (label := shape.get("label")) == _UNREAD else label
    score = 1.0 if shape.get("score") is None else shape["score"]
    return make_word(_outline(shape), text, shape.get("script"), score=score)


def _outline(shape: dict[str, Any]) -> Any:
    points = shape["points"]
    match kind := shape.get("shape_type") or "polygon":
        case "rectangle" | "mask" if len(points) >= 2:
            xs, ys = zip(*((float(x), float(y)) for x, y in points), strict=True)
            return corners(min(xs), min(ys), max(xs), max(ys))
        case "circle":
            centre, rim = points
            angles = np.linspace(-np.pi, np.pi, _CIRCLE_POINTS, endpoint=False)
            ring = np.column_stack([np.cos(angles), np.sin(angles)])
            return centre + math.dist(centre, rim) * ring
        case "point" | "points" | "line" | "linestrip":
            raise ValueError(f"a {kind} encloses no text; draw a rectangle or a polygon")
    return points


def _shape(word: Word) -> dict[str, Any]:
    text = word.text if word.text and word.text != DONT_CARE else _UNREAD
    shape = {
        "label": DONT_CARE if word.ignore else text,
        "points": rounded(word.polygon),
        "group_id": None,
        "shape_type": "polygon",
        "flags": {},
    }
    if word.script:
        shape["script"] = word.script
    return shape
