"""Street View Text's XML: one file for a whole split."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from textloc.detections import Word
from textloc.labels.documents import Document
from textloc.labels.entries import Entry, corners, make_word, stated_size

SIGNATURE = re.compile(rb"<(tagset|imageName)[\s>]")


def read(document: Document) -> Iterator[Entry]:
    for image in document.each(document.xml().iterfind("image"), "image"):
        rectangles = document.each(image.iter("taggedRectangle"), "rectangle")
        words = [_word(rectangle) for rectangle in rectangles]
        resolution = next((item.attrib for item in image.iterfind("Resolution")), {})
        size = stated_size(resolution.get("x"), resolution.get("y"))
        name = image.findtext("imageName", "").strip()
        yield Entry.at(document, [name], words, size=size, frame="stored")


def _word(rectangle: Element) -> Word:
    x, y, width, height = (float(rectangle.attrib[key]) for key in ("x", "y", "width", "height"))
    return make_word(corners(x, y, x + width, y + height), rectangle.findtext("tag", "").strip())
