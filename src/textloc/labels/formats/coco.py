"""COCO JSON: a data set, a bare list of results, or COCO-Text."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely

from textloc import geometry
from textloc.detections import Word
from textloc.labels.documents import Document
from textloc.labels.entries import Entry, corners, make_word, pairs, rounded, stated_size
from textloc.labels.photo import LabelledPhoto

SIGNATURE = re.compile(rb'"(image_id|file_name|annotations)"\s*:')
_TEXT_KEYS = ("text", "transcription", "utf8_string")


def read(document: Document) -> Iterator[Entry]:
    content = document.json()
    if isinstance(content, list):
        for number, words in _words_by_image(document, content).items():
            yield Entry.at(document, (), words, coco_id=number, detected=True)
        return

    if "imgs" in content:
        images, annotations = content["imgs"].values(), content["anns"].values()
    else:
        images, annotations = content["images"], content["annotations"]
    by_image, seen = _words_by_image(document, annotations), set()
    for image in document.each(images, "image"):
        if (number := image["id"]) in seen:
            raise ValueError(f"two images have the id {number!r}")
        seen.add(number)
        size, words = stated_size(image.get("width"), image.get("height")), by_image.pop(number, [])
        yield Entry.at(document, [image["file_name"]], words, size=size, coco_id=number)
    if by_image:
        raise ValueError(f"annotations have image_id {next(iter(by_image))!r}, but no image does")


def write(photos: Sequence[LabelledPhoto]) -> str:
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, photo in enumerate(photos, 1):
        width, height = photo.size or (0, 0)
        name = photo.image.as_posix()
        images.append({"id": number, "file_name": name, "width": width, "height": height})
        for word in photo.words:
            annotations.append({"id": len(annotations) + 1, "image_id": number, **_item(word)})
    content = {
        "info": {},
        "licenses": [],
        "categories": [{"id": 1, "name": "text"}],
        "images": images,
        "annotations": annotations,
    }
    return json.dumps(content, ensure_ascii=False) + "\n"


def _words_by_image(document: Document, annotations: Any) -> dict[Any, list[Word]]:
    words = defaultdict(list)
    for item in document.each(annotations, "annotation"):
        text = next(filter(None, map(item.get, _TEXT_KEYS)), None)
        ignore = item.get("iscrowd") in (1, "1") or item.get("legibility") == "illegible"
        score = item.get("score", 1.0)
        word = make_word(_outline(item), text, item.get("script"), score=score, ignore=ignore)
        words[item["image_id"]].append(word)
    return words


def _outline(item: dict[str, Any]) -> Any:
    """The polygon; the hull of its pieces; or, for a run-length mask or none, the box."""
    pieces = [item["mask"]] if item.get("mask") else item.get("segmentation")
    if isinstance(pieces, list) and (pieces := [piece for piece in pieces if piece]):
        if len(pieces) == 1:
            return pairs(pieces[0])
        points = np.array([point for piece in pieces for point in pairs(piece)], dtype=float)
        return shapely.get_coordinates(shapely.multipoints(points).convex_hull)[:-1]
    x, y, width, height = map(float, item["bbox"])
    return corners(x, y, x + width, y + height)


def _item(word: Word) -> dict[str, Any]:
    x0, y0, x1, y1 = word.box
    optional = {"text": word.text, "script": word.script}
    return {
        "category_id": 1,
        "bbox": rounded([x0, y0, x1 - x0, y1 - y0]),
        "segmentation": [rounded(word.polygon.ravel())],
        "area": round(abs(geometry.signed_area(word.polygon)), 2),
        "iscrowd": int(word.ignore),
        "score": round(word.score, 4),
        **{key: value for key, value in optional.items() if value},
    }
