"""How long the labels of many photos take to load, in each format.

    python benchmarks/labels.py [--photos 100000] [--words 5] [--formats paddle coco ...]

The set is made up in a temporary folder. Each load includes finding every photo and reading its
header.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from textloc.detections import Word
from textloc.geometry import box_polygon
from textloc.labels import LabelledPhoto, read_labels, write_labels

SIZE = (1280, 720)
OUTPUTS = {
    "paddle": "Label.txt",
    "coco": "coco.json",
    "jsonl": "labels.jsonl",
    "icdar2015": "gt.zip",
    "yolo": "labels",
    "voc": "voc",
    "labelme": "labelme",
}
# File systems limit the hard links to one file.
LINKS_PER_FILE = 10_000


def made_up_set(folder: Path, count: int, words: int) -> list[LabelledPhoto]:
    folder.mkdir()
    starts = np.random.default_rng(0).integers(0, 600, (words, 2))
    labels = tuple(Word(box_polygon([x, y, x + 120, y + 30]), text="Open") for x, y in starts)
    photos = [LabelledPhoto(folder / f"img_{n}.jpg", labels, size=SIZE) for n in range(count)]
    for number, photo in enumerate(photos):
        if behind := number % LINKS_PER_FILE:
            photo.image.hardlink_to(photos[number - behind].image)
        else:
            Image.new("RGB", SIZE).save(photo.image)
    return photos


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--words", type=int, default=5, help="words in each photo")
    parser.add_argument("--formats", nargs="+", choices=OUTPUTS, default=list(OUTPUTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        photos = made_up_set(Path(scratch, "images"), arguments.photos, arguments.words)
        for format in arguments.formats:
            path = Path(scratch, OUTPUTS[format])
            write_labels(photos, path, format)
            start = time.process_time()
            count = sum(len(photo.words) for photo in read_labels(path))
            seconds = time.process_time() - start
            print(f"{format:10} {len(photos)} photos, {count} words: {seconds:.1f} s of CPU")


if __name__ == "__main__":
    main()
