"""Reading labelled photos."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from textloc.detections import Detections, Word
from textloc.errors import LabelError
from textloc.files import StrPath
from textloc.images import Pixels, load_image


@dataclass(frozen=True)
class LabelledPhoto:
    """A photo and its words, in upright pixels."""

    image: Path
    words: tuple[Word, ...] = ()

    def load(self) -> Pixels:
        """The photo's upright pixels."""
        return load_image(self.image)


def read_labels(path: StrPath, *, images: StrPath | None = None) -> list[LabelledPhoto]:
    """The photos in a PaddleOCR Label.txt or a JSON Lines file."""
    path = Path(path, "Label.txt") if Path(path).is_dir() else Path(path)
    photos = []
    for line in filter(str.strip, path.read_text(encoding="utf-8-sig").split("\n")):
        if line.startswith("{"):
            record = json.loads(line)
            name, words = record["image"], Detections.from_dict(record).words
        else:
            name, items = line.split("\t", 1)
            words = tuple(
                Word(
                    i["points"],
                    1,
                    i["transcription"] or None,
                    i.get("script"),
                    i["transcription"] in ("###", "*"),
                )
                for i in json.loads(items)
            )
        photos.append(
            LabelledPhoto(Path(images, Path(name).name) if images else path.parent / name, words)
        )
    return photos


def split_validation(
    photos: Sequence[LabelledPhoto], share: float = 0.1
) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    """Training and validation photos, decided by a hash of each file's name alone."""
    if len(photos) < 2:
        raise LabelError("at least two photos are needed, so that one can be held out")
    digests = (hashlib.sha256(photo.image.name.encode()).digest() for photo in photos)
    draws = [int.from_bytes(digest[:4]) / 2**32 for digest in digests]
    held = [draw < share for draw in draws]
    if not any(held):
        held[draws.index(min(draws))] = True
    if all(held):
        held[draws.index(max(draws))] = False
    pairs = list(zip(photos, held, strict=True))
    return [photo for photo, out in pairs if not out], [photo for photo, out in pairs if out]
