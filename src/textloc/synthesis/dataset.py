"""Writing scenes to a folder."""

import json
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from textloc.errors import OutputError
from textloc.files import StrPath, atomic_path
from textloc.synthesis.generator import Scene


def write_scenes(scenes: Iterable[Scene], folder: StrPath) -> Path:
    """Write `images/`, `masks/` and `labels.jsonl`, and return the path of the labels.

    A folder that already has any of these is refused. The labels appear last, once all is written.
    """
    folder = Path(folder)
    labels = folder / "labels.jsonl"
    for taken in (labels, folder / "images", folder / "masks"):
        if taken.is_file() or any(taken.glob("*")):
            raise OutputError(f"{taken}: already there; remove it, or choose another folder")
    with atomic_path(labels) as scratch, scratch.open("w", encoding="utf-8", newline="") as lines:
        for number, scene in enumerate(scenes):
            name = f"images/{number:06d}.jpg"
            with atomic_path(folder / name) as path:
                Image.fromarray(scene.image).save(path, quality=95, subsampling=0)
            with atomic_path(folder / f"masks/{number:06d}.png") as path:
                Image.fromarray(scene.mask).save(path)
            record = {"image": name, **scene.truth.to_dict()}
            print(json.dumps(record, ensure_ascii=False), file=lines)
    return labels
