"""Cores, memory and Ray with `textloc detect` on folders, as the tables of docs/batches.md."""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from tables import table

TEXTLOC = [sys.executable, "-m", "textloc"]
CORES = sorted(os.sched_getaffinity(0))[:2]
TURNS = 3  # A shared host's load drifts, so runs that are compared take turns.
# Of every 200 photos of mixed sizes: how many have each number of pixels.
MIX = {12_000_000: 2, 2_000_000: 2, 1_000_000: 6, 300_000: 20, 20_000: 170}


def jpegs(data, folder, count, pixels=None):
    """Photos of test/icdar2013 as JPEG files, at their own size or resized to so many pixels."""
    sources = sorted((data / "test/icdar2013/images").iterdir())
    paths = []
    for source in sources[:: len(sources) // count][:count]:
        image = Image.open(source).convert("RGB")
        scale = (pixels / (image.width * image.height)) ** 0.5 if pixels else 1
        paths.append(folder / f"{source.stem}-{pixels}.jpg")
        image.resize((round(image.width * scale), round(image.height * scale))).save(
            paths[-1], quality=90
        )
    return paths


def linked(photos, folder, count):
    """A nested folder of `count` links that go round `photos`."""
    for index, photo in enumerate(islice(cycle(photos), count)):
        link = folder / f"{index // 100:03}" / f"{index:05}.jpg"
        link.parent.mkdir(parents=True, exist_ok=True)
        link.hardlink_to(photo)
    return folder


def start(arguments, cores, **streams):
    """A textloc process that may use only `cores`."""
    command = ["taskset", "-c", ",".join(map(str, cores)), *TEXTLOC, *map(str, arguments)]
    return subprocess.Popen(command, **streams)


@contextmanager
def sampled_memory(pid):
    """Samples, in MB, of a process with its children: (shared pages once, summed RSS)."""
    samples, done, root = [], threading.Event(), psutil.Process(pid)

    def sample():
        while not done.wait(0.1):
            with suppress(psutil.Error):
                family = [p.memory_full_info() for p in (root, *root.children(recursive=True))]
                private, shared = sum(m.uss for m in family), max(m.rss - m.uss for m in family)
                samples.append(((private + shared) / 1e6, sum(m.rss for m in family) / 1e6))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def seconds_to_detect(folder, cores, *options):
    began, output = time.perf_counter(), folder.with_suffix(".jsonl")
    assert start(["detect", folder, "--output", output, "--overwrite", *options], cores).wait() == 0
    return time.perf_counter() - began


def mean_seconds(runs):
    """For each set of arguments to `seconds_to_detect`."""
    return np.mean([[seconds_to_detect(*run) for run in runs] for _ in range(TURNS)], axis=0)


def cores(data, scratch, scale):
    count = round(500 * scale)
    folder = linked(jpegs(data, scratch, 100), scratch / "photos", count)
    rates = count / mean_seconds([(folder, CORES[:1]), (folder, CORES)])
    table(
        ["Cores", "Photos a second", "Against one core"],
        ([f"{n}", f"{rate:.1f}", f"{rate / rates[0]:.2f}x"] for n, rate in enumerate(rates, 1)),
    )


def memory(data, scratch, scale):
    photos, rows = [], []
    for pixels, share in MIX.items():
        photos += islice(cycle(jpegs(data, scratch, min(share, 20), pixels)), share)
    for count in (round(1000 * scale), round(10_000 * scale)):
        folder = linked(photos, scratch / str(count), count)
        process = start(["detect", folder, "--output", f"{folder}.jsonl", "--threads", 2], CORES)
        with sampled_memory(process.pid) as samples:
            assert process.wait() == 0
        rows.append([f"{count:,}", *(f"{max(kind):.0f}" for kind in zip(*samples, strict=True))])
    table(["Photos", "Peak memory, MB", "Sum of each process's RSS, MB"], rows)


def ray(data, scratch, scale):
    """Ray's results come in bursts, so the rate is from a long run's time less a short one's."""
    counts, photos = (round(200 * scale), round(2000 * scale)), jpegs(data, scratch, 100)
    folders, rows, rates = [linked(photos, scratch / str(n), n) for n in counts], [], []
    ways = {"Without Ray": [], "`--ray local`": ["--ray", "local"]}
    seconds = mean_seconds([(one, CORES, *extra) for one in folders for extra in ways.values()])
    for name, (short, long) in zip(ways, seconds.reshape(2, 2).T, strict=True):
        rates.append((counts[1] - counts[0]) / (long - short))
        start_up = short - counts[0] / rates[-1]
        hours = 1e8 / (rates[-1] / len(CORES)) / 3600
        figures = f"{start_up:.1f}", f"{rates[-1]:.1f}", f"{rates[-1] / rates[0]:.0%}"
        rows.append([name, *figures, f"{hours:,.0f}", f"{hours / 256:.1f}"])
    header = ["Run", "Start-up, s", "Photos a second", "Share of that rate"]
    table([*header, "100 million: core-hours", "Hours on 256 cores"], rows)


def run_parts(description, parts):
    """Run the parts that the command line names, each with a scratch folder."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(named)}; by default, all")
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the photos' number")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(named):
        parser.error(f"no part is called {', '.join(unknown)}")
    for name in arguments.parts or named:
        with tempfile.TemporaryDirectory() as scratch:
            named[name](arguments.data, Path(scratch), arguments.scale)


if __name__ == "__main__":
    run_parts(__doc__, [cores, memory, ray])
