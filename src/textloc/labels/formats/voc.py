"""Pascal VOC XML, one file for each photo. Its boxes count from 1 and include both ends."""

import re
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from textloc.detections import Word
from textloc.labels.documents import Document
from textloc.labels.entries import Entry, corners, make_word, one_line, photo_names, stated_size
from textloc.labels.photo import LabelledPhoto

SIGNATURE = re.compile(rb"<annotation[\s>]")
_SIDES = ("xmin", "ymin", "xmax", "ymax")


def read(document: Document) -> Iterator[Entry]:
    root = document.xml()
    words = [_word(item) for item in document.each(root.iterfind("object"), "object")]
    names = photo_names(document, root.findtext("path"), root.findtext("filename"))
    size = stated_size(root.findtext("size/width"), root.findtext("size/height"))
    yield Entry.at(document, names, words, size=size)


def write(photo: LabelledPhoto) -> str:
    width, height = photo.size or (0, 0)
    root = Element("annotation")
    _fill(root, {"filename": photo.image.name, "path": photo.image.as_posix()})
    _fill(SubElement(root, "size"), {"width": width, "height": height, "depth": 3})
    for word in photo.words:
        item = SubElement(root, "object")
        _fill(item, {"name": "text", "truncated": 0, "difficult": int(word.ignore)})
        _fill(item, {"text": word.text, "script": word.script})
        x0, y0, x1, y1 = (round(side) for side in word.box)
        left, top = min(max(x0, 0) + 1, width), min(max(y0, 0) + 1, height)
        box = left, top, min(max(x1, left), width), min(max(y1, top), height)
        _fill(SubElement(item, "bndbox"), dict(zip(_SIDES, box, strict=True)))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _word(item: Element) -> Word:
    box = {side.tag: side.text or "" for side in item.iterfind("bndbox/*")}
    x0, y0, x1, y1 = (float(box[side]) for side in _SIDES)
    # Tools that count from 0 write a 0, which must not fall off the photo.
    points = corners(x0 - 1 if x0 >= 1 else x0, y0 - 1 if y0 >= 1 else y0, x1, y1)
    ignore = item.findtext("difficult", "").strip().lower() in ("1", "true")
    return make_word(points, item.findtext("text"), item.findtext("script"), ignore=ignore)


def _fill(parent: Element, children: Mapping[str, object]) -> None:
    for tag, value in children.items():
        if value is not None:
            SubElement(parent, tag).text = one_line(str(value))
