"""Each feature's time through Python, the command and HTTP, from a thumbnail to 48 megapixels.

Each time runs from a JPEG file to the result, so the later features include detecting.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from typing import get_args
from urllib.request import ProxyHandler, build_opener

import cv2
import numpy as np
import psutil
import shapely
from batches import CORES, start
from PIL import Image, ImageDraw, ImageFont
from serving import running_server
from tables import table

import textloc
from textloc import extraction, geometry
from textloc.images import load_image
from textloc.options import MethodName

METHODS = get_args(MethodName)
EXAMPLE = Path(textloc.__file__).parent / "web/example.jpg"
PHOTO_SIZES = {"Thumbnail": (160, 120), "Photo": (1280, 960), "48 MP": (8000, 6000)}
PAGE, PAGE_SIZE, PAGE_WORDS, FONT_SIZE = "5,000 words", (3508, 4961), 5000, 28  # A3, 300 dpi, 7 pt
VOCABULARY = (
    "about above after along bridge bright carry change city early every garden great harbour "
    "house journey light market morning night open paper people quiet river road station street "
    "the and for with under village water while window winter yellow"
)
# These would take minutes in all, so they run on the page only with --all.
SLOW_ON_THE_PAGE = {
    ("mask", "HTTP"),
    ("crop", "HTTP"),
    ("mask and crop", "command"),
    ("redact", "command"),
    ("redact", "HTTP"),
    ("read", "Python"),
    ("read", "command"),
}
# Quick jobs are repeated for this long, and the best run counts.
REPEAT_SECONDS = 0.15


def write_page(path, count=PAGE_WORDS, size=PAGE_SIZE):
    """Save a page of prose, and return the outline of each word."""
    page, font = Image.new("L", size, "white"), ImageFont.load_default(FONT_SIZE)
    pen, margin, outlines = ImageDraw.Draw(page), 2 * FONT_SIZE, []
    x = y = margin
    for word in random.Random(0).choices(VOCABULARY.split(), k=count):
        if x + font.getlength(word) > size[0] - margin:
            x, y = margin, y + 1.2 * FONT_SIZE
        pen.text((x, y), word, "black", font)
        outlines.append(geometry.box_polygon(pen.textbbox((x, y), word, font)))
        x += font.getlength(word) + 0.3 * FONT_SIZE
    assert y < size[1] - margin, "the words do not fit the page"
    page.save(path, quality=90)
    return outlines


def write_photo(path, size):
    """Save the example at that size, with a camera's grain, which makes a JPEG slower to decode."""
    pixels, (width, height) = cv2.resize(load_image(EXAMPLE), size), size
    grain = np.random.default_rng(0).integers(0, 8, (height, width, 1), np.uint8)
    Image.fromarray(np.minimum(pixels, 248) + grain).save(path, quality=90)


@cache
def detector(method):
    return textloc.Detector(method)


def after_detecting(step):
    def work(path):
        pixels = load_image(path)
        return step(pixels, detector("net")(pixels))

    return work


def command(*arguments):
    def work(path):
        with tempfile.TemporaryDirectory() as folder:
            line = [*arguments, path, "--output", Path(folder, "output")]
            process = start(line, CORES, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            assert process.wait() == 0, line

    return work


def post(port, route, path):
    direct = build_opener(ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}/{route}", path.read_bytes()) as response:
        return response.read()


def jobs(port):
    """Each feature and interface, with a function that takes a photo's path through it."""
    for method in METHODS:
        feature = f"detect, `{method}`"
        yield feature, "Python", detector(method)
        yield feature, "command", command("detect", "--method", method)
        yield feature, "HTTP", partial(post, port, f"detect?method={method}")
    yield "mask", "Python", after_detecting(textloc.stroke_mask)
    yield "mask", "HTTP", partial(post, port, "mask")
    yield "crop", "Python", after_detecting(lambda *given: list(extraction.crops(*given)))
    yield "crop", "HTTP", partial(post, port, "crops")
    yield "mask and crop", "command", command("extract")
    yield "redact", "Python", extraction.redact
    yield "redact", "command", command("redact")
    yield "redact", "HTTP", partial(post, port, "redact")
    yield "read", "Python", after_detecting(extraction.read_text)
    yield "read", "command", command("read")


def cpu_seconds():
    """The CPU time of this process and all that it has started."""
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (me, *me.children(recursive=True)))


def best_time(work, clock):
    times = []
    while sum(times) < REPEAT_SECONDS:
        began = clock()
        work()
        times.append(max(clock() - began, 1e-3))
    return min(times)


def shown(seconds):
    return f"{seconds:.{3 if seconds < 0.1 else 2 if seconds < 1 else 1}f}"


def words_found(method, path, outlines):
    """A table row: how many words the method reports, and how many of the page's it outlines."""
    found = detector(method)(path)
    ours, true = geometry.shapes([word.polygon for word in found]), geometry.shapes(outlines)
    rows, columns, common = geometry.overlaps(ours, true)
    union = shapely.area(ours)[rows] + shapely.area(true)[columns] - common
    right = len(np.unique(columns[common > 0.5 * union]))
    return [f"`{method}`", f"{len(found):,}", f"{right:,}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="the page's slowest jobs too (minutes)")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    arguments = parser.parse_args()
    clock = cpu_seconds if arguments.cpu else time.perf_counter
    os.sched_setaffinity(0, CORES)
    with tempfile.TemporaryDirectory() as folder, running_server() as (_, port):
        paths = {name: Path(folder, f"{n}.jpg") for n, name in enumerate([*PHOTO_SIZES, PAGE])}
        for name, size in PHOTO_SIZES.items():
            write_photo(paths[name], size)
        outlines, rows = write_page(paths[PAGE]), []
        for feature, interface, work in jobs(port):
            if interface != "command":  # Only a command's user waits for imports each time.
                work(paths["Thumbnail"])
            skipped = not arguments.all and (feature, interface) in SLOW_ON_THE_PAGE
            cells = (
                "-" if skipped and name == PAGE else shown(best_time(partial(work, path), clock))
                for name, path in paths.items()
            )
            rows.append([feature, interface, *cells])
        table([f"{'CPU seconds' if arguments.cpu else 'Seconds'} to", "Through", *paths], rows)
        table(
            ["Method", "Words reported on the page", "Of its 5,000, found (IoU over 0.5)"],
            (words_found(method, paths[PAGE], outlines) for method in METHODS),
        )


if __name__ == "__main__":
    main()
