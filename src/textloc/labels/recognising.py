"""Telling which format a path holds, and reading it."""

import codecs
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from textloc.errors import LabelError
from textloc.labels.documents import Document, open_documents
from textloc.labels.entries import Entry
from textloc.labels.formats import (
    coco,
    icdar,
    jsonl,
    labelme,
    paddle,
    svt,
    td500,
    totaltext,
    voc,
    yolo,
)


class Reader(NamedTuple):
    """A format: the pattern that marks its files, and whether each holds one photo or a set."""

    title: str
    signature: re.Pattern[bytes]
    read: Callable[[Document], Iterable[Entry]]
    per_photo: bool


_PADDLE = Reader("PaddleOCR", paddle.SIGNATURE, paddle.read, per_photo=False)
_TD500 = Reader("MSRA-TD500", td500.SIGNATURE, td500.read, per_photo=True)
_ICDAR = Reader("ICDAR", icdar.SIGNATURE, icdar.Dialect().read, per_photo=True)
# The more particular signatures come first.
_READERS = (
    Reader("JSON Lines", jsonl.SIGNATURE, jsonl.read, per_photo=False),
    Reader("LabelMe", labelme.SIGNATURE, labelme.read, per_photo=True),
    Reader("COCO", coco.SIGNATURE, coco.read, per_photo=False),
    Reader("Pascal VOC", voc.SIGNATURE, voc.read, per_photo=True),
    Reader("SVT", svt.SIGNATURE, svt.read, per_photo=False),
    _PADDLE,
    Reader("Total-Text", totaltext.SIGNATURE, totaltext.read, per_photo=True),
    Reader("YOLO", yolo.SIGNATURE, yolo.read, per_photo=True),
    _TD500,
    _ICDAR,
)
# Files that tools leave among the labels.
_COMPANION = re.compile(
    r"(^|/)(classes|labels|notes|licen[cs]e|readme[^/]*|train|trainval|val|valid|test)$", re.I
)


def read_entries(path: Path) -> list[Entry]:
    """What a file, folder or zip says about each of its photos; never an empty list."""
    entries: list[Entry] = []
    with open_documents(path) as documents:
        reader, documents = _choose(path, documents)
        read = icdar.Dialect.of(documents).read if reader is _ICDAR else reader.read
        for document in documents:
            with document.parsing():
                entries += read(document)
    if not entries:
        raise LabelError(f"{path}: it lists no photos")
    return entries


def _choose(path: Path, documents: Sequence[Document]) -> tuple[Reader, list[Document]]:
    """The one format among `documents`, and those of them that are in it."""
    by_suffix = defaultdict(list)
    for document in documents:
        if document.name.lower() == "label.txt":
            return _recognise(document) or _PADDLE, [document]
        if not _COMPANION.search(document.stem) or _recognise(document):
            by_suffix[document.suffix].append(document)

    kinds: list[tuple[Reader, list[Document]]] = []
    for group in by_suffix.values():
        if (reader := next(filter(None, map(_recognise, group)), None)) and reader.per_photo:
            kinds.append((reader, group))
        elif reader:
            kinds += [(kind, [one]) for one in group if (kind := _recognise(one))]
    if len(kinds) > 1:
        first, second = (f"{kind.title} ({group[0].name})" for kind, group in kinds[:2])
        raise LabelError(f"{path}: it holds several sets of labels, {first} and {second}; give one")
    if kinds:
        return kinds[0]

    texts = by_suffix[".txt"]
    if len(texts) > 1 and not any(document.read().strip() for document in texts):
        return _ICDAR, texts
    raise LabelError(_why_unknown(path, documents))


def _recognise(document: Document) -> Reader | None:
    if document.suffix == ".gt":
        return _TD500
    content = document.read()
    known = next((reader for reader in _READERS if reader.signature.search(content)), None)
    return known or (_ICDAR if icdar.is_named_so(document) else None)


def _why_unknown(path: Path, documents: Sequence[Document]) -> str:
    if not documents:
        return f"{path}: no label files here"
    content = documents[0].read()
    if not content.strip():
        return f"{documents[0].path}: it is empty"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return f"{documents[0].path}: this is not UTF-8 text; save the file as UTF-8"
    titles = ", ".join(sorted(reader.title for reader in _READERS))
    return f"{documents[0].path}: line 1 does not begin labels in a known format ({titles})"
