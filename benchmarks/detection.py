"""textloc beside RapidOCR: accuracy, speed and start-up, as the tables of docs/benchmarks.md."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image
from tables import table

import textloc
from textloc.evaluation import score
from textloc.geometry import iou_matrix, reading_direction
from textloc.labels import read_labels, split_validation
from textloc.synthesis import SCRIPTS, SceneGenerator

HERE = Path(__file__).parent
THREADS = 2
TIMED_SETS = ("icdar2013", "icdar2015")
COLUMNS = [
    *(("icdar2013", protocol) for protocol in ("deteval", "iou")),
    *(("icdar2015", protocol) for protocol in ("deteval", "iou")),
    *((name, protocol) for name in ("au_mstr", "dravidian") for protocol in ("deteval", "iou")),
    ("td500_lines", "iou"),
]
# Contenders take turns in short runs, so that a machine's changing speed touches all alike.
PHOTOS_PER_TURN = 25


class Ours:
    def __init__(self, **options):
        self.detect = textloc.Detector(threads=THREADS, **options)

    def prepare(self, rgb):
        return rgb

    def regions(self, found, lines):
        return found.lines if lines else found.words


class Peer:
    def __init__(self, detect):
        self.detect = detect

    def prepare(self, rgb):
        return np.ascontiguousarray(rgb[..., ::-1])

    def regions(self, quads, lines):
        return [textloc.Word(quad) for quad in quads]


def contenders():
    from peers import default_peer, tuned_peer

    return {
        **{f"textloc {effort}": Ours(effort=effort) for effort in ("fast", "balanced", "best")},
        **{f"textloc {method}": Ours(method=method) for method in ("mser-elm", "surf-svm")},
        "RapidOCR default": Peer(default_peer(THREADS)),
        "RapidOCR tuned": Peer(tuned_peer(THREADS)),
    }


def percent(share):
    return f"{100 * share:.1f}"


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


def compare(data):
    """Every contender on every test set."""
    everyone, truth = contenders(), {}
    found, seconds = defaultdict(list), defaultdict(list)
    for set_name in dict(COLUMNS):
        photos = read_labels(data / "test" / set_name)
        truth[set_name] = [photo.words for photo in photos]
        for start in range(0, len(photos), PHOTOS_PER_TURN):
            decoded = [photo.load() for photo in photos[start : start + PHOTOS_PER_TURN]]
            for name, contender in everyone.items():
                images = [contender.prepare(rgb) for rgb in decoded]
                contender.detect(images[-1])
                for image in images:
                    result, took = timed(contender.detect, image)
                    found[name, set_name].append(contender.regions(result, "lines" in set_name))
                    if set_name in TIMED_SETS:
                        seconds[name].append(took)
                time.sleep(0.1)  # Lets a runtime's spinning threads go to sleep.

    def f(name, set_names, protocol):
        labels = [words for set_name in set_names for words in truth[set_name]]
        results = [regions for set_name in set_names for regions in found[name, set_name]]
        return score(labels, results, protocol).f

    table(
        ["F", *(f"{set_name} {protocol}" for set_name, protocol in COLUMNS)],
        [
            [name, *(percent(f(name, [s], protocol)) for s, protocol in COLUMNS)]
            for name in everyone
        ],
    )
    points = {n: (1000 * np.mean(seconds[n]), f(n, TIMED_SETS, "deteval")) for n in everyone}
    peers = [points[name][0] for name in ("RapidOCR default", "RapidOCR tuned")]
    table(
        ["", "DetEval F", "ms a photo", "Speed over the default peer", "Over the tuned peer"],
        [
            [name, percent(accuracy), f"{ms:.1f}", *(f"{peer / ms:.1f}x" for peer in peers)]
            for name, (ms, accuracy) in points.items()
        ],
    )
    plot(points, HERE.parent / "docs" / "accuracy-time.png")


def plot(points, path):
    from matplotlib.figure import Figure
    from matplotlib.ticker import ScalarFormatter

    figure = Figure((7, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, (ms, accuracy) in points.items():
        axes.plot(ms, 100 * accuracy, "o", color="#0a7d38" if "textloc" in name else "#777777")
        axes.annotate(name, (ms, 100 * accuracy), (6, 4), textcoords="offset points")
    axes.set(xscale="log", xlabel="Milliseconds a photo, two threads", xlim=(4, 2400))
    axes.set(ylabel="DetEval F, ICDAR 2013 and 2015 together", xticks=(10, 30, 100, 300, 1000))
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.margins(y=0.1)
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)


def held_out(data):
    """The default detector on material that no test set covers, none of it trained on."""
    detect = textloc.Detector(threads=THREADS)
    curved, blank = (
        split_validation(read_labels(data / "train" / name))[1] for name in ("totaltext", "no_text")
    )
    f = score([photo.words for photo in curved], [detect(p.image).words for p in curved], "iou").f
    boxed = sum(bool(detect(photo.image)) for photo in blank)
    rows = [
        [f"Total-Text, {len(curved)} validation photos", f"IoU F {percent(f)}"],
        [f"Text-free, {len(blank)} validation photos", f"{boxed} with a box"],
    ]
    for script in ("kannada", "telugu", "tamil", "malayalam"):
        backgrounds = [photo.image for photo in blank]
        generator = SceneGenerator(
            (640, 480), scripts=[script], backgrounds=backgrounds, font_share="held-out", seed=77
        )
        scenes = [generator.scene(index) for index in range(150)]
        f = score([s.truth.words for s in scenes], [detect(s.image).words for s in scenes], "iou").f
        rows.append([f"150 synthetic {script.title()} scenes, unseen fonts", f"IoU F {percent(f)}"])
    table(["Material", "Result"], rows)


def other_scripts(data):
    """The default detector on the scripts that default scenes leave out."""
    detect, rows = textloc.Detector(threads=THREADS), []
    blank = [photo.image for photo in split_validation(read_labels(data / "train" / "no_text"))[1]]
    for name in (name for name, script in SCRIPTS.items() if not script.weight):
        generator = SceneGenerator((640, 480), scripts=[name], backgrounds=blank, seed=77)
        scenes = [generator.scene(index) for index in range(80)]
        truth, found = [scene.truth for scene in scenes], [detect(scene.image) for scene in scenes]
        words = [one.words for one in truth], [one.words for one in found]
        rows.append([name.title(), *(percent(score(*words, p).f) for p in ("iou", "deteval"))])
    table(["Script", "IoU F", "DetEval F"], rows)


def turned(data):
    """How often a word's direction is right, once its photo is turned by some quarters."""
    detect, rows = textloc.Detector(threads=THREADS), []
    for set_name in ("icdar2013", "au_mstr", "dravidian"):
        right = defaultdict(list)
        for photo, turns in product(read_labels(data / "test" / set_name), range(-1, 3)):
            pixels, turn = photo.load(), np.linalg.matrix_power([[0, -1], [1, 0]], turns)
            after = np.rot90(pixels, turns)
            old, new = (np.divide(image.shape[1::-1], 2) for image in (pixels, after))
            level = [w.polygon for w in photo.words if reading_direction(w.polygon)[0] > 0.9]
            labels = [(polygon - old) @ turn + new for polygon in level]
            found = [word.polygon for word in detect(after)]
            for one, label in np.argwhere(iou_matrix(found, labels) > 0.5):
                agreement = reading_direction(found[one]) @ reading_direction(labels[label])
                right[abs(turns)].append(agreement > 0.7)
        rows.append([set_name, *(percent(np.mean(right[turns])) for turns in range(3))])
    table(["Percent the right way up", "Upright", "On its side", "Upside down"], rows)


def start_up(data):
    """A fresh process on one photo."""
    photo = data / "test" / "icdar2013" / "images" / "img_1.jpg"
    # A child's peak memory starts from its parent's, so a small process stands between.
    watcher = (
        "import resource, subprocess, sys, time; started = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(time.perf_counter() - started, resource.getrusage(-1).ru_maxrss / 1024)"
    )
    rows = []
    for name, command in {
        "textloc detect": [Path(sys.executable).with_name("textloc"), "detect"],
        "RapidOCR default": [sys.executable, HERE / "peers.py"],
    }.items():
        watched = [sys.executable, "-c", watcher, *command, photo]
        runs = [[*map(float, subprocess.check_output(watched).split())] for _ in range(7)]
        seconds, megabytes = np.median(runs, axis=0)
        rows.append([name, f"{seconds:.2f}", f"{megabytes:.0f}"])
    table(["Fresh process", "Seconds", "Peak MB"], rows)


def large_file(data):
    """From a 12-megapixel JPEG to boxes, against Pillow's decoding alone; the best of three."""
    detect, random = textloc.Detector(threads=THREADS), np.random.default_rng(0)
    decoding, detecting = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.jpg")
        for photo in read_labels(data / "test" / "icdar2013")[::12]:
            enlarged = np.asarray(Image.fromarray(photo.load()).resize((4000, 3000)))
            grainy = enlarged + random.integers(-4, 5, (3000, 4000, 1), dtype=np.int16)
            Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).save(path, quality=92)
            decoding.append(min(timed(lambda: Image.open(path).load())[1] for _ in range(3)))
            detecting.append(min(timed(detect, path)[1] for _ in range(3)))
    alone, whole = (1000 * statistics.mean(times) for times in (decoding, detecting))
    table(
        ["Decoding alone, ms", "File to boxes, ms", "Ratio"],
        [[f"{alone:.0f}", f"{whole:.0f}", f"{whole / alone:.2f}"]],
    )


if __name__ == "__main__":
    in_order = compare, held_out, other_scripts, turned, start_up, large_file
    parts = {part.__name__: part for part in in_order}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(parts)}")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.data)
