"""`textloc serve` under eight clients, beside the library, as the tables of docs/serving.md."""

import http.client
import multiprocessing
import os
import re
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle, islice

from batches import CORES, jpegs, run_parts, sampled_memory, start
from tables import table

import textloc

CLIENTS = 8
# Contenders take turns in short runs, so that a machine's changing speed touches all alike.
TURNS, PHOTOS_PER_TURN = 3, 200
BOUNDARY = "f3c1a9e07b5d4268"
FORM_HEADER = (
    f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n'
)


@contextmanager
def running_server():
    with start(["serve", "--port", 0], CORES, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(re.search(r":(\d+)", process.stderr.readline())[1])
        finally:
            process.terminate()


def upload_all(port, photos):
    """Eight clients, each with one connection, share the photos. Returns how many failed."""
    remaining = iter(photos)

    def client(_):
        failures, headers = 0, {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            for photo in remaining:
                form = b"".join([FORM_HEADER.encode(), photo, f"\r\n--{BOUNDARY}--\r\n".encode()])
                connection.request("POST", "/detect", form, headers)
                response = connection.getresponse()
                failures += b'"words"' not in response.read() or response.status != 200
        return failures

    with ThreadPoolExecutor(CLIENTS) as clients:
        return sum(clients.map(client, range(CLIENTS)))


def detect_on_one_thread(path):
    return len(textloc.detect(path, threads=1))


def rate(data, scratch, scale):
    os.sched_setaffinity(0, CORES)
    paths = list(islice(cycle(jpegs(data, scratch, 100)), round(PHOTOS_PER_TURN * scale)))
    photos, failures = [path.read_bytes() for path in paths], []
    with (
        multiprocessing.get_context("spawn").Pool(len(CORES)) as pool,
        running_server() as (_, port),
    ):
        contenders = {
            "The library, in a loop": lambda n: [textloc.detect(path) for path in paths[:n]],
            "The library, a process a core": lambda n: pool.map(detect_on_one_thread, paths[:n], 4),
            "`POST /detect`, 8 clients": lambda n: failures.append(upload_all(port, photos[:n])),
        }
        seconds = dict.fromkeys(contenders, 0.0)
        for work in contenders.values():
            work(24)
        for name, work in [*contenders.items()] * TURNS:
            began = time.perf_counter()
            work(None)
            seconds[name] += time.perf_counter() - began
    assert not any(failures)
    best = min(list(seconds.values())[:2])
    rows = ([n, f"{TURNS * len(paths) / s:.1f}", f"{best / s:.0%}"] for n, s in seconds.items())
    table(["Run", "Photos a second", "Share of the library's best"], rows)


def memory(data, scratch, scale):
    photos, rows = [path.read_bytes() for path in jpegs(data, scratch, 100)], []
    count = round(500 * scale)
    with running_server() as (process, port):
        for done in range(0, 3 * count, count):
            with sampled_memory(process.pid) as samples:
                failures = upload_all(port, list(islice(cycle(photos), count)))
            held = [once for once, _ in samples]
            figures = f"{statistics.median(held):.0f}", f"{max(held):.0f}", str(failures)
            rows.append([f"{done + 1:,} to {done + count:,}", *figures])
    table(["Requests", "Median memory, MB", "Peak memory, MB", "Errors"], rows)


if __name__ == "__main__":
    run_parts(__doc__, [rate, memory])
