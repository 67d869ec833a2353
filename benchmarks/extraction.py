"""The tables of docs/extraction.md and docs/redaction.md.

    python benchmarks/extraction.py [masks reading photos coverage leaks] [--data ../shared/data]

The slow parts take every nth photo, as their tables say; --all takes every photo.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from tables import table

import textloc
from textloc import geometry
from textloc.detections import Detections, Word
from textloc.extraction import Tesseract, redact, redaction_mask, thorough_detector
from textloc.extraction.cropping import Cutout
from textloc.extraction.patches import fill, window_around
from textloc.extraction.reading import read_cutouts
from textloc.labels import LabelledPhoto, read_labels
from textloc.methods.classical.binarisation import global_binarisation

# Tesseract's page segmentation modes.
DEFAULT_MODE, SPARSE_TEXT_MODE = 3, 11
COVERAGE_STEPS = {"icdar2013": 1, "icdar2015": 10, "au_mstr": 6, "td500_lines": 3, "dravidian": 1}


def cared_for(photo: LabelledPhoto) -> list[Word]:
    return [word for word in photo.words if not word.ignore]


def labelled_area(words: Iterable[Word], shape: tuple[int, ...]) -> np.ndarray:
    area = np.zeros(shape[:2], bool)
    for word in words:
        area |= fill(word.polygon, shape)
    return area


def folded(text: str) -> str:
    """Letter case and the punctuation around a word do not count."""
    return re.sub(r"^\W+|\W+$", "", text.replace("’", "'")).casefold()


def words_right(photo: LabelledPhoto, texts: Iterable[str]) -> int:
    """How many of the photo's words are among the texts, wherever they were read."""
    truth = Counter(filter(None, (folded(word.text or "") for word in cared_for(photo))))
    return (truth & Counter(folded(word) for text in texts for word in text.split())).total()


def tesseract_alone(images: Iterable[np.ndarray], mode: int) -> list[list[str]]:
    return [[text for text, _ in words] for words in Tesseract().words(list(images), mode)]


def otsu_mask(pixels: np.ndarray, words: Iterable[Word]) -> np.ndarray:
    """Otsu's threshold in each box; the class with less of the box's border is the ink."""
    grey, mask = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.zeros(pixels.shape[:2], bool)
    for word in words:
        window = window_around(word.polygon, 0, grey.shape)
        light = global_binarisation(grey[window])
        border = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
        mask[window] |= ~light if border.mean() > 0.5 else light
    return mask


def masks(data: Path, _: bool) -> None:
    folder = data / "train" / "icdar2013"
    truths = {path.stem: path for path in (folder / "masks").glob("*.png")}
    photos = [photo for photo in read_labels(folder / "Label.txt") if photo.image.stem in truths]
    held_out = sorted(photos, key=lambda photo: photo.image.name)[1::2]
    detector, counts = textloc.Detector(), np.zeros((4, 3))
    for photo in held_out:
        pixels, truth = photo.load(), np.array(Image.open(truths[photo.image.stem]), bool)
        boxes = labelled_area(photo.words, pixels.shape)
        labels = Detections(photo.linked(), *pixels.shape[1::-1])
        own = textloc.stroke_mask(pixels, detector(pixels))
        pairs = [
            (otsu_mask(pixels, photo.words) & boxes, truth & boxes),
            (textloc.stroke_mask(pixels, labels) & boxes, truth & boxes),
            (own & boxes, truth & boxes),
            (own, truth),
        ]
        counts += [[(ours & true).sum(), ours.sum(), true.sum()] for ours, true in pairs]
    names = (
        "Otsu's threshold, inside the labelled boxes",
        "`stroke_mask` of the labels, inside their boxes",
        "`stroke_mask` of our own detections, inside the labelled boxes",
        "`stroke_mask` of our own detections, whole photo",
    )
    rows = (
        [name, *(f"{100 * x:.1f}" for x in (both / ours, both / true, 2 * both / (ours + true)))]
        for name, (both, ours, true) in zip(names, counts, strict=True)
    )
    table([f"Pixels of {len(held_out)} photos", "Precision", "Recall", "F"], rows)


def reading(data: Path, _: bool) -> None:
    cutouts, truths = [], []
    for photo in read_labels(data / "test" / "icdar2013" / "Label.txt"):
        pixels, words = photo.load(), [word for word in cared_for(photo) if word.text]
        cutouts += [Cutout(pixels, word.polygon) for word in words]
        truths += [folded(word.text) for word in words]
    tesseract = Tesseract()
    ways = {
        "Plain crops": read_cutouts(cutouts, tesseract, enhance=False),
        "One enhanced crop": read_cutouts(cutouts, lambda c: [text for text, _ in tesseract(c)]),
        "Enhanced, with second looks (`read_text`)": read_cutouts(cutouts, tesseract),
    }
    errors = [
        sum(folded(text) != truth for text, truth in zip(texts, truths, strict=True))
        for texts in ways.values()
    ]
    rows = ([name, n, f"{1 - n / errors[0]:.0%}"] for name, n in zip(ways, errors, strict=True))
    table([f"{len(truths)} labelled words", "Read wrong", "Fewer errors"], rows)


def photos(data: Path, every_photo: bool) -> None:
    chosen = read_labels(data / "test" / "icdar2013" / "Label.txt")[:: 1 if every_photo else 3]
    images, detector = [photo.load() for photo in chosen], textloc.Detector()
    cutouts = [[Cutout(image, word.polygon) for word in detector(image)] for image in images]
    texts = read_cutouts((cutout for own in cutouts for cutout in own), Tesseract())
    ways = {
        "Tesseract on the whole photo": tesseract_alone(images, DEFAULT_MODE),
        "The same, as sparse text (`--psm 11`)": tesseract_alone(images, SPARSE_TEXT_MODE),
        "`textloc read`": [[next(texts) for _ in own] for own in cutouts],
    }
    total = sum(len(cared_for(photo)) for photo in chosen)
    rows = ([name, sum(map(words_right, chosen, read, strict=True))] for name, read in ways.items())
    table([f"{len(chosen)} photos, {total} words", "Words right"], rows)


def coverage(data: Path, every_photo: bool) -> None:
    detector = thorough_detector()

    def row(name: str, step: int) -> list[object]:
        chosen = read_labels(data / "test" / name / "Label.txt")[:: 1 if every_photo else step]
        counts = []
        for photo in chosen:
            pixels, words = photo.load(), cared_for(photo)
            hidden = redaction_mask(detector(pixels))
            text = labelled_area(words, pixels.shape)
            whole = sum(hidden[fill(word.polygon, text.shape)].mean() > 0.9 for word in words)
            rest = ~labelled_area(photo.words, pixels.shape)
            counts.append([(hidden & text).sum(), whole, (hidden & rest).sum()])
            counts[-1] += [text.sum(), len(words), rest.sum()]
        hits, totals = np.sum(counts, axis=0).reshape(2, 3)
        return [name, len(chosen), *(f"{share:.1%}" for share in hits / totals)]

    header = ["Test set", "Photos", "Text area covered", "Words covered", "The rest covered"]
    table(header, (row(name, step) for name, step in COVERAGE_STEPS.items()))


def leaks(data: Path, every_photo: bool) -> None:
    chosen = read_labels(data / "test" / "icdar2013" / "Label.txt")[:: 1 if every_photo else 8]
    originals, detector = [photo.load() for photo in chosen], textloc.Detector()
    results = list(map(thorough_detector(), originals))

    def still_found(photo: LabelledPhoto, image: np.ndarray) -> int:
        labels, found = (
            [w.polygon for w in words] for words in (cared_for(photo), detector(image))
        )
        return int((geometry.iou_matrix(labels, found) > 0.5).any(axis=1).sum())

    def row(cover: str) -> list[object]:
        pairs = zip(originals, results, strict=True)
        images = originals if cover == "none" else [redact(*pair, cover=cover) for pair in pairs]
        read = tesseract_alone(images, SPARSE_TEXT_MODE)
        return [
            cover,
            sum(map(still_found, chosen, images, strict=True)),
            sum(map(words_right, chosen, read, strict=True)),
        ]

    total = sum(len(cared_for(photo)) for photo in chosen)
    header = [f"Cover ({len(chosen)} photos, {total} words)", "Detected", "Read by Tesseract"]
    table(header, map(row, ["none", "fill", "blur", "inpaint"]))


PARTS = {part.__name__: part for part in (masks, reading, photos, coverage, leaks)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.data, arguments.all)


if __name__ == "__main__":
    main()
