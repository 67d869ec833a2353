"""The two papers' methods: localization, speed, patches and classifiers, as in docs/papers.md."""

import argparse
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from detection import percent
from sklearn.metrics import precision_recall_curve, precision_recall_fscore_support
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tables import table
from threadpoolctl import threadpool_limits

import textloc
from textloc.evaluation import score
from textloc.labels import read_labels, split_validation
from textloc.learning.fitting import fit_elm, fit_svm
from textloc.methods.classical.method import box_corners, working_image
from textloc.methods.classical.sampling import Pyramid, scale_between
from textloc.methods.mser_elm.default import find_candidates
from textloc.methods.mser_elm.paper import PaperMserElm, box_features, grey_image
from textloc.methods.surf_svm.paper import PaperSurfSvm
from textloc.methods.surf_svm.search import BlobSearch
from textloc.synthesis import SceneGenerator, write_scenes
from textloc.training.classical import targets, train
from textloc.training.classical.examples import Examples
from textloc.training.classical.mser_elm import merged_box_examples

PRESETS = [
    (method, preset) for method in ("mser-elm", "surf-svm") for preset in ("paper", "default")
]
SETS = ("icdar2013", "dravidian")
DRAVIDIAN = {"kannada", "telugu", "tamil", "malayalam"}


def shipped():
    return {f"{m}, {preset}": textloc.Detector(m, preset=preset) for m, preset in PRESETS}


def three(precision, recall, f, *_):
    return " / ".join(map(percent, (precision, recall, f)))


def deteval(photos, found):
    result = score([photo.words for photo in photos], found, "deteval")
    return result.precision, result.recall, result.f


def cpu_timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def bare_mser(image):
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return cv2.MSER_create(10, 80, 8000, 0.25, min_diversity=0).detectRegions(grey)


def localization(data):
    """The shipped models on whole photos, and their time beside OpenCV's MSER alone."""
    detectors, cells, seconds = shipped(), defaultdict(list), defaultdict(list)
    for set_name in SETS:
        photos, found = read_labels(data / "test" / set_name), defaultdict(list)
        for image in (photo.load() for photo in photos):
            for name, detect in {"bare": bare_mser, **detectors}.items():
                result, took = cpu_timed(detect, image)
                seconds[name, set_name].append(took)
                found[name].append(getattr(result, "words", None))
        for name in detectors:
            iou = score([photo.words for photo in photos], found[name], "iou").f
            cells[name] += [three(*deteval(photos, found[name])), percent(iou)]
    table(
        ["", *(f"{s} {what}" for s in SETS for what in ("DetEval P / R / F", "IoU F"))],
        [[name, *row] for name, row in cells.items()],
    )
    ms = {name: 1000 * np.mean(seconds[name, "icdar2013"]) for name in ("bare", *detectors)}
    table(
        ["", "ms a photo", "Times bare MSER"],
        [[name, f"{took:.0f}", f"{took / ms['bare']:.1f}"] for name, took in ms.items()],
    )


def patch_scores(method, image, boxes):
    """How much like text a method finds each of the boxes."""
    if isinstance(method, PaperMserElm):
        grey = grey_image(image)
        return method.elm.probability(
            box_features(grey, boxes * np.tile(scale_between(image, grey), 2))
        )
    if isinstance(method, PaperSurfSvm):
        blobs = method.search(image)
        centres = (blobs.points.centres + 0.5) * scale_between(blobs.grey, image)
        inside = ((centres > boxes[:, None, :2]) & (centres < boxes[:, None, 2:])).all(axis=2)
        return inside @ method.svm.probability(blobs.features) / (inside.sum(axis=1) + 1)
    trace = method.trace(working := working_image(image))
    letters = paint(working, box_corners(trace.letters.boxes), trace.letters.scores)
    evidence = (letters + paint(working, trace.lines.polygons, trace.line_scores)) / 2
    scaled = (boxes * np.tile(scale_between(image, evidence), 2)).astype(int).clip(0)
    return [cv2.mean(evidence[y0 : y1 + 1, x0 : x1 + 1])[0] for x0, y0, x1, y1 in scaled]


def paint(image, polygons, scores):
    canvas = np.zeros(image.shape[:2], np.float32)
    for index in np.argsort(scores):
        cv2.fillConvexPoly(canvas, polygons[index].round().astype(np.int32), float(scores[index]))
    return canvas


def judge_patches(method, photos):
    """Each labelled word, and a text-free patch of its size: labels, scores and even weights."""
    random, labels, scores = np.random.default_rng(0), [], []
    for photo in photos:
        image = photo.load()
        truth = targets.Truth.of(photo.words, image, np.ones(2))
        truth = replace(truth, usable=np.array([not word.ignore for word in photo.words], bool))
        words, others = targets.word_patches(truth, image.shape, random)
        labels += [True] * len(words) + [False] * len(others)
        scores += list(patch_scores(method, image, np.vstack([words, others])))
    examples = Examples(np.array(scores), np.array(labels))
    return examples.labels, examples.features, examples.balancing_weights


def patch_classifier(method, data):
    """A function from photos to patch precision, recall and F, at the best validation threshold."""
    sets = (read_labels(data / "train" / name) for name in ("icdar2013", "au_mstr"))
    labels, scores, weights = judge_patches(
        method, [p for s in sets for p in split_validation(s)[1]]
    )
    precision, recall, thresholds = precision_recall_curve(labels, scores, sample_weight=weights)
    threshold = thresholds[np.argmax(precision * recall / (precision + recall + 1e-9))]

    def measure(photos):
        labels, scores, weights = judge_patches(method, photos)
        return precision_recall_fscore_support(
            labels, scores >= threshold, average="binary", sample_weight=weights
        )

    return measure


def patches(data):
    """The shipped models as classifiers of patches."""
    rows = []
    for name, detector in shipped().items():
        measure = patch_classifier(detector.method, data)
        rows.append([name, *(three(*measure(read_labels(data / "test" / s))) for s in SETS)])
    table(["Patches", *(f"{name} P / R / F" for name in SETS)], rows)


def only_dravidian(photo):
    words = (
        replace(word, ignore=word.ignore or str(word.script).lower() not in DRAVIDIAN)
        for word in photo.words
    )
    return replace(photo, words=tuple(words))


def variants(data):
    """Nayak and Nirmala's Table 1. All four models are fitted here, to the same photos."""
    mixed = read_labels(data / "test" / "dravidian")
    groups = {
        "English": read_labels(data / "test" / "icdar2013"),
        "Dravidian": [only_dravidian(photo) for photo in mixed],
        "Multilingual": mixed,
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        generator = SceneGenerator((640, 480), scripts=sorted(DRAVIDIAN), font_share="train")
        scenes = read_labels(write_scenes(map(generator.scene, range(120)), Path(folder, "scenes")))
        training = split_validation(read_labels(data / "train" / "icdar2013"))[0] + scenes
        for preset in ("paper", "default"):
            for variant in ("grey", "binary"):
                model = Path(folder, "model.npz")
                train("surf-svm", training, [], model, preset=preset, variant=variant, report=len)
                detector = textloc.Detector("surf-svm", model=model)
                measure, detect = patch_classifier(detector.method, data), cache(detector)
                for group, photos in groups.items():
                    found = [detect(photo.image).words for photo in photos]
                    figures = three(*measure(photos)), three(*deteval(photos, found))
                    rows.append([group, preset, variant, *figures])
    table(["Text", "Preset", "SURF on", "Patch P / R / F", "DetEval P / R / F"], sorted(rows))


def blob_examples(photo, random):
    blobs = BlobSearch()(image := photo.load())
    truth = targets.Truth.of(photo.words, blobs.grey, scale_between(image, blobs.grey))
    return blobs.features, targets.point_targets(blobs.points.centres, blobs.points.radii, truth)


def character_examples(photo, random):
    working = working_image(image := photo.load())
    truth = targets.Truth.of(photo.words, working, scale_between(image, working))
    found = find_candidates(working, Pyramid(working))
    return found.features, targets.letter_targets(targets.character_owners(found, truth))


def classifiers(data):
    """ELMs against SVMs on the same rows: balanced accuracy, and the time to fit."""

    def exact_svm(features, labels, weights):
        model = make_pipeline(StandardScaler(), SVC()).fit(
            features, labels, svc__sample_weight=weights
        )
        return model.decision_function

    def ours(fit, **options):
        return lambda *rows, weights: fit(*rows, weights=weights, **options).decision

    learners = {
        "ELM, 180 sigmoid nodes": ours(fit_elm, n_nodes=180, C=None),
        "ELM, 600 radial nodes": ours(fit_elm, n_nodes=600, activation="rbf", C=30, gain=0.5),
        "SVM, linear": ours(fit_svm),
        "SVM, 600 kernels": ours(fit_svm, n_nodes=600, C=30, gain=0.5),
        "SVM, every kernel (scikit-learn)": exact_svm,
    }
    kinds = {
        "HOG of boxes": merged_box_examples,
        "Seven blob features": blob_examples,
        "Character features": character_examples,
    }
    random, header, cells = np.random.default_rng(0), [""], defaultdict(list)
    for kind, examples_of in kinds.items():
        training, test = (
            Examples.gather((examples_of(p, random) for p in photos), random, (40, 40))
            for photos in (read_labels(data / part / "icdar2013") for part in ("train", "test"))
        )
        header.append(f"{kind}, {len(training.labels)} rows")
        for name, learn in learners.items():
            decide, took = cpu_timed(partial(learn, weights=training.balancing_weights), *training)
            right = (decide(test.features) > 0) == test.labels
            accuracy = np.average(right, weights=test.balancing_weights)
            cells[name].append(f"{percent(accuracy)}% in {took:.2f} s")
    table(header, [[name, *row] for name, row in cells.items()])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (localization, patches, variants, classifiers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for part in arguments.only or parts:
            parts[part](arguments.data)
