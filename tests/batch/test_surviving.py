"""Real processes, ended in the ways that real batches end."""

import json
import os
import shutil
import signal
from pathlib import Path

import psutil
import pytest

from textloc.batch import Batch
from textloc.batch.delegating import run_in_pool
from textloc.batch.tasks import Task
from textloc.errors import ModelError, OutputError
from textloc.methods.net.runtime import SHIPPED_NETWORK
from textloc.options import Options

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")
COMMAND = ("detect", "photos", "--output", "r.jsonl", "--resume", "--threads", 2)


def test_each_photo_once_after_a_full_disk_ctrl_c_and_kill(album, launch, rows):
    photos, output = album(120), Path("r.jsonl")

    def tiny_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    quiet = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    process = launch(*COMMAND, preexec_fn=tiny_disk, env=quiet)
    assert "make room, then add --resume" in process.communicate()[1]
    assert process.returncode == 1 and rows(output)

    def interruptible():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    for ending, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        until = output, len(rows(output)) + 5
        process = launch(*COMMAND, until=until, process_group=0, preexec_fn=interruptible)
        assert psutil.Process(process.pid).children()
        os.killpg(process.pid, ending)
        # The workers share this pipe, so it closes only when they too have gone.
        assert "Traceback" not in process.communicate(timeout=60)[1]
        assert process.returncode == status

    done = len(rows(output))
    process = launch(*COMMAND, until=(output, done + 5))
    psutil.Process(process.pid).children()[0].kill()
    assert f"120 photos, {done} of them from before" in process.communicate()[1]
    assert process.returncode == 0
    assert [row["image"] for row in rows(output) if "words" in row] == photos


def test_a_photo_that_kills_its_worker_costs_one_row(album, tmp_path, monkeypatch):
    photos = album(4)
    Path("sitecustomize.py").write_text(
        "import os, sys\n"
        "def crash(event, arguments):\n"
        f"    if event == 'open' and str(arguments[0]).endswith({photos[1]!r}):\n"
        "        os.kill(os.getpid(), 9)\n"
        "sys.addaudithook(crash)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    records = [record for [record] in Batch("photos", threads=1)]
    assert [record["image"] for record in records] == photos
    assert ["error" in record for record in records] == [False, True, False, False]
    assert "worker process died (Killed" in records[1]["error"]


def test_a_bad_model_stops_the_batch_and_leaves_nothing(album):
    album(2)
    Path("bad.onnx").write_text("no network")
    with pytest.raises(ModelError, match=r"bad\.onnx"):
        Batch("photos", model="bad.onnx").save("r.jsonl")
    assert not list(Path().glob("r.*"))


def test_resuming_needs_the_same_settings_model_and_folder(album, monkeypatch):
    [photo] = album(1)
    shutil.copy(SHIPPED_NETWORK, "copy.onnx")
    Path("other.onnx").write_bytes(SHIPPED_NETWORK.read_bytes() + b" ")
    Batch(photo).save("r.jsonl")
    for changed in ({"model": "other.onnx"}, {"min_score": 0.5}, {"effort": "best"}, {"draw": "d"}):
        with pytest.raises(OutputError, match=f"made with {next(iter(changed))}"):
            Batch(photo, **changed).save("r.jsonl", resume=True)
    same = Batch(Path(photo).absolute(), model="copy.onnx", threads=3)
    assert same.save("r.jsonl", resume=True) == (1, 1, 0)
    monkeypatch.chdir("photos")
    with pytest.raises(OutputError, match="folder where it was started"):
        Batch("a").save("../r.jsonl", resume=True)


def test_other_formats_resume_too(album):
    photos = album(3)

    def stop_after_one(results, total):
        yield next(iter(results))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Batch("photos").save("coco.json", "coco", watch=stop_after_one)
    assert not Path("coco.json").exists()
    assert Batch("photos").save("coco.json", "coco", resume=True) == (3, 1, 0)
    images = json.loads(Path("coco.json").read_text())["images"]
    assert [image["file_name"] for image in images] == photos


def test_the_pool_reads_only_a_little_ahead(album):
    [photo], taken = album(1), iter(range(10**6))
    results = run_in_pool((Task(photo, photo) for _ in taken), 10**6, Options(threads=1))
    assert next(results)[0]["words"]
    results.close()
    assert next(taken) <= 64
