"""Two teaching tasks, each scored on photos that it was not taught on."""

import argparse
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tables import table

import textloc
from textloc.evaluation import score
from textloc.labels import read_labels

TAUGHT_PHOTOS = 50


def latin_on_hindi_signs(data, shuffle):
    photos = [
        replace(photo, words=tuple(word for word in photo.words if word.script == "Latin"))
        for photo in read_labels(data / "train" / "hindi_signs")
    ]
    shuffle(photos)
    return photos[:TAUGHT_PHOTOS], photos[TAUGHT_PHOTOS:]


def bengali_on_unseen_photos(data, shuffle):
    """AU-MSTR's file names give each photo's script; its Latin photos hold nothing wanted."""
    training, test = (
        [
            photo if photo.image.name.startswith("bengali") else replace(photo, words=())
            for photo in read_labels(data / split / "au_mstr")
            if photo.image.name.startswith(("bengali", "latin"))
        ]
        for split in ("train", "test")
    )
    shuffle(training)
    return training[:TAUGHT_PHOTOS], test


def run(taught_on, others):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        textloc.teach(taught_on, model := Path(folder, "taught.npz"))
        teaching = time.perf_counter() - started
        detectors = textloc.Detector(), textloc.Detector(model=model)
    found, seconds = ([], []), [0, 0]
    for photo in others:
        pixels = photo.load()
        for index in random.sample(range(2), 2):
            started = time.perf_counter()
            found[index].append(detectors[index](pixels).words)
            seconds[index] += time.perf_counter() - started
    before, after = (100 * score([p.words for p in others], words, "iou").f for words in found)
    return before, after, teaching, 100 * (seconds[1] / seconds[0] - 1)


def row(name, task, data):
    draws = [run(*task(data, random.Random(seed).shuffle)) for seed in range(3)]
    before, after, teaching, extra = zip(*draws, strict=True)
    scores = f"{sum(before) / 3:.1f}", ", ".join(f"{f:.1f}" for f in after)
    return [name, *scores, f"{max(teaching):.1f}", f"{sum(extra) / 3:.0f}%"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    tasks = {"Latin": latin_on_hindi_signs, "Bengali": bengali_on_unseen_photos}
    table(
        ["Keep", "F untaught", "F taught, three draws", "Seconds to teach", "Extra time to detect"],
        (row(name, task, data) for name, task in tasks.items()),
    )
