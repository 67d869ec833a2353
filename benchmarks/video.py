"""The tables of docs/video.md.

    python benchmarks/video.py [linking speed long] [--data ../shared/data]

`long` reports the wall clock as well as CPU time, so it needs an idle machine.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from tables import table

import textloc
from textloc import geometry
from textloc.detections import Region
from textloc.video import Track, link_tracks, track_text
from textloc.video.frames import Video

RATE, DROPPED, JITTER, SEEDS = 30, 0.1, 0.05, (1, 2, 3, 4, 5)
# The peak is read from Linux's status file, because getrusage counts the parent's too.
MEASURED_COMMAND = """
import atexit, sys, time
from textloc.cli import main
peak = lambda: open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
atexit.register(lambda: print(time.process_time(), peak(), file=sys.stderr))
main()
"""
# For each frame, the identity and the outline of everything in it.
Sightings = Sequence[Sequence[tuple[object, np.ndarray]]]


def idf1_counts(truth: Sightings, ours: Sightings) -> np.ndarray:
    """Twice the sightings that agree at IoU 0.5 under the best pairing of identities; all."""
    rows, columns = (
        {name: index for index, name in enumerate({n for frame in side for n, _ in frame})}
        for side in (truth, ours)
    )
    together = np.zeros((len(rows), len(columns)))
    for true, own in zip(truth, ours, strict=True):
        overlap = geometry.iou_matrix([p for _, p in true], [p for _, p in own])
        for row, column in np.argwhere(overlap >= 0.5):
            together[rows[true[row][0]], columns[own[column][0]]] += 1
    agreed = together[linear_sum_assignment(together, maximize=True)].sum()
    return np.array([2 * agreed, sum(map(len, truth)) + sum(map(len, ours))])


def sightings(tracks: Iterable[Track], times: Sequence[float]) -> Sightings:
    frames = defaultdict(list)
    for track in tracks:
        for moment in times:
            if track.positions[0].time <= moment < max(track.end, track.positions[-1].time + 1e-6):
                frames[moment].append((track.id, track.at(moment)))
    return [frames[moment] for moment in times]


def ring(points: Sequence[float]) -> np.ndarray:
    """Four corners in any order, as a ribbon that runs rightwards."""
    corners = np.reshape(points, (4, 2)).astype(float)
    corners = corners[np.argsort(np.angle((corners - corners.mean(axis=0)) @ [1, 1j]))]
    starts = (np.roll(corners, turn, axis=0) for turn in range(4))
    return max(starts, key=lambda polygon: geometry.reading_direction(polygon)[0])


def spoiled(frame: Sequence[tuple[object, np.ndarray]], rng: np.random.Generator) -> list[Region]:
    return [
        Region(polygon + rng.normal(0, JITTER * geometry.text_height(polygon), (4, 2)))
        for _, polygon in frame
        if rng.random() > DROPPED
    ]


def linking(data: Path) -> None:
    rows, pooled = [], np.zeros(3)
    for path in sorted((data / "video").glob("*_GT.json")):
        labels = sorted(json.loads(path.read_text()).items(), key=lambda item: int(item[0]))
        times = [int(number) / RATE for number, _ in labels]
        truth = [[(one["ID"], ring(one["points"])) for one in frame] for _, frame in labels]
        counts = np.zeros(2)
        for rng in map(np.random.default_rng, SEEDS):
            tracks = link_tracks(zip(times, (spoiled(frame, rng) for frame in truth), strict=True))
            counts += idf1_counts(truth, sightings(tracks, times))
        labelled = len({name for frame in truth for name, _ in frame})
        rows.append([path.stem.removesuffix("_GT"), labelled, f"{100 * counts[0] / counts[1]:.1f}"])
        pooled += [*counts, labelled]
    total = ["All", int(pooled[2]), f"{100 * pooled[0] / pooled[1]:.1f}"]
    table(["Video", "Tracks", "IDF1"], [*rows, total])


def speed(data: Path) -> None:
    cv2.setNumThreads(1)
    detector, rows = textloc.Detector(threads=1), []
    for path in (data / "video" / name for name in ("handheld.mp4", "slides.mp4")):
        start = time.process_time()
        with Video(path) as video:
            results = {frame.time: detector(frame.pixels).to_dict() for frame in video}
        every_frame = time.process_time() - start
        start = time.process_time()
        ours = list(track_text(path, detector))
        tracking = time.process_time() - start
        replay = map(textloc.Detections.from_dict, results.values())
        dense = list(track_text(path, lambda _, replay=replay: next(replay), interval=0))
        agreed, everything = idf1_counts(*(sightings(one, list(results)) for one in (dense, ours)))
        seconds = f"{every_frame:.1f} s", f"{tracking:.1f} s", f"{every_frame / tracking:.1f}x"
        rows.append(
            [path.name, *seconds, len(dense), len(ours), f"{100 * agreed / everything:.1f}"]
        )
    header = ["Detecting on every frame", "`track_text`", "Faster", "Tracks at `--interval 0`"]
    table(["Video", *header, "Tracks", "IDF1 between them"], rows)


def enlarged(source: Path, destination: Path) -> None:
    """The video at 720x1280."""
    with Video(source) as video, av.open(destination, "w") as output:
        stream = output.add_stream("libx264", RATE, {"preset": "veryfast"}, width=720, height=1280)
        for frame in video:
            picture = av.VideoFrame.from_ndarray(cv2.resize(frame.pixels, (720, 1280)), "rgb24")
            output.mux(stream.encode(picture))
        output.mux(stream.encode(None))


def repeated(source: Path, destination: Path, times: int) -> float:
    """The video that many times over, and its length in seconds."""
    with av.open(source) as first, av.open(destination, "w") as output:
        original = first.streams.video[0]
        stream = output.add_stream_from_template(original)
        for lap in range(times):
            with av.open(source) as again:
                for packet in again.demux(video=0):
                    if packet.dts is not None:
                        packet.pts += lap * original.duration
                        packet.dts += lap * original.duration
                        packet.stream = stream
                        output.mux(packet)
        return float(times * original.duration * original.time_base)


def long(data: Path) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        once, video = Path(scratch, "once.mp4"), Path(scratch, "video.mp4")
        enlarged(data / "video" / "handheld.mp4", once)
        for times in (1, 10):
            seconds, start = repeated(once, video, times), time.perf_counter()
            command = [sys.executable, "-c", MEASURED_COMMAND, "video", video]
            done = subprocess.run(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
            )
            cpu, peak = map(float, done.stderr.split()[-2:])
            spent = seconds, time.perf_counter() - start, cpu
            rows.append([*(f"{one:.1f} s" for one in spent), f"{peak / 1024:.0f} MB"])
    table(["Length at 720p", "Wall clock", "CPU time", "Peak memory"], rows)


PARTS = {part.__name__: part for part in (long, linking, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.data)


if __name__ == "__main__":
    main()
