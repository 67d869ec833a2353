"""How fast scenes are made on one core, what they hold, and how they look beside real photos.

    python benchmarks/synthesis.py [DATA] [--sheet sheet.png]

Backgrounds are the text-free photos in DATA/train/no_text. Times are CPU time, and include the
labels and the stroke mask.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image

from textloc.detections import Word
from textloc.geometry import reading_direction
from textloc.images import Pixels, load_image
from textloc.labels import read_labels
from textloc.synthesis import Reletterer, SceneGenerator

SIDE, COLUMNS = 256, 7
REAL_SETS = ("icdar2013", "icdar2015", "totaltext", "au_mstr", "hindi_signs")


def timed(title: str, generator: SceneGenerator | Reletterer, indices: Sequence[int]) -> list[Word]:
    """Print the rate at which these scenes are made, and return their words."""
    words: list[Word] = []
    start = time.process_time()
    for scene in map(generator.scene, indices):
        scene.mask.any()
        words += scene.truth.words
    rate = len(indices) / (time.process_time() - start)
    print(f"{title}: {rate:.0f} scenes a second, {len(words) / len(indices):.1f} words each")
    return words


def describe(words: list[Word]) -> None:
    heights = np.array([word.height for word in words])
    level = [reading_direction(word.polygon)[0] > np.cos(np.radians(15)) for word in words]
    print("  height percentiles 1, 50, 99:", np.percentile(heights, [1, 50, 99]).round())
    print(f"  10 to 48 px high: {np.mean((heights >= 10) & (heights <= 48)):.0%}")
    print(f"  within 15 degrees of level: {np.mean(level):.0%}")
    print(f"  curved: {np.mean([len(word.polygon) > 4 for word in words]):.1%}")
    print(f"  ignored: {np.mean([word.ignore for word in words]):.1%}")
    scripts = Counter(word.script for word in words).most_common()
    print("  " + ", ".join(f"{name} {count / len(words):.0%}" for name, count in scripts))


def time_relettering(train: Path, count: int = 100) -> None:
    """Print the rate on each real set, and how much of its scenes' text is new."""
    for name in REAL_SETS:
        reletterer = Reletterer(read_labels(train / name / "Label.txt"), scripts=["tamil"])
        words = timed(f"relettered {name}", reletterer, range(count))
        print(
            f"  new: {np.mean([word.script == 'tamil' for word in words if not word.ignore]):.0%}"
        )


def real_crops(folder: Path, count: int) -> Iterator[Pixels]:
    """Crops around the first labelled word of random photos."""
    lines = (folder / "Label.txt").read_text(encoding="utf-8").splitlines()
    labelled = [(name, json.loads(words)) for name, words in (line.split("\t") for line in lines)]
    for name, words in Random(0).sample([pair for pair in labelled if pair[1]], count):
        centre, sides, _ = cv2.minAreaRect(np.array(words[0]["points"], np.float32))
        photo = load_image(folder / name)
        side = int(min(max(9 * min(sides), 170), *photo.shape[:2]))
        corner = np.clip(np.subtract(centre, side / 2), 0, np.subtract(photo.shape[1::-1], side))
        x, y = corner.astype(int)
        yield cv2.resize(photo[y : y + side, x : x + side], (SIDE, SIDE))


def save_sheet(generator: SceneGenerator, train: Path, path: Path) -> None:
    """Rows of real crops, each followed by a row of synthetic ones."""
    rows = []
    for number, name in enumerate(REAL_SETS):
        made = [generator.scene(number * COLUMNS + column).image for column in range(COLUMNS)]
        rows += [np.hstack(list(real_crops(train / name, COLUMNS))), np.hstack(made)]
    Image.fromarray(np.vstack(rows)).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--sheet", type=Path, help="also save a contact sheet here")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    train = arguments.data / "train"

    start = time.process_time()
    crops = SceneGenerator((SIDE, SIDE), backgrounds=train / "no_text")
    print(f"start-up: {time.process_time() - start:.1f} s")
    for name, shelf in crops.fonts.items():
        print(f"  {name}: {len({face.family for face in shelf.faces})} font families")
    timed("256x256, the first 1000", crops, range(1000))
    describe(timed("256x256, the next 5000", crops, range(1000, 6000)))
    timed("256x256, 500 random indices", crops, Random(0).sample(range(10**8), 500))
    large = SceneGenerator((1024, 768), backgrounds=train / "no_text")
    timed("1024x768, the first 100", large, range(100))
    time_relettering(train)
    if arguments.sheet:
        save_sheet(crops, train, arguments.sheet)


if __name__ == "__main__":
    main()
