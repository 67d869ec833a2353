import json
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

import pytest
from PIL import Image


@pytest.fixture(scope="session")
def small_photo():
    with Image.open(files("textloc") / "web/example.jpg") as example:
        example.thumbnail((400, 400))
        return example.copy()


@pytest.fixture
def album(tmp_path, monkeypatch, small_photo):
    """Make `photos/` in a fresh working folder. Each photo has its own width; names repeat."""
    monkeypatch.chdir(tmp_path)

    def make(count):
        names = [f"photos/{'ab'[index % 2]}/{index // 2:03}.jpg" for index in range(count)]
        for index, name in enumerate(names):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            small_photo.crop((0, 0, small_photo.width - index, small_photo.height)).save(name)
        return sorted(names)

    return make


@pytest.fixture
def rows():
    """Parse a file of JSON Lines."""
    return lambda path: [json.loads(line) for line in Path(path).read_bytes().splitlines()]


@pytest.fixture
def launch():
    """Start `textloc` as a process, and return it once `until` has that many lines."""
    started = []

    def start(*arguments, until=None, **options):
        command = [sys.executable, "-m", "textloc", *map(str, arguments)]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
        started.append(process)
        while until and not (until[0].exists() and until[0].read_bytes().count(b"\n") >= until[1]):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        return process

    yield start
    for process in started:
        with process:
            process.kill()
