import io
import json
import os
import socket
import struct
import time
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import asdict

import httpx
import numpy as np
import psutil
import pytest
from PIL import Image

import textloc
from textloc.batch.worker import Worker, WorkerDiedError
from textloc.options import Options


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def found(example):
    return textloc.detect(example)


def encoded(image, format, **settings):
    image.save(content := io.BytesIO(), format, **settings)
    return content.getvalue()


def begin_upload(server, length):
    """A connection that has sent a request's headers, and none of its body."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(b"POST /detect HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % length)
    return connection


def wait_for_in_flight(client, count):
    deadline = time.monotonic() + 15
    while client.get("/health").json()["in_flight"] != count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_form_or_a_bare_body_gives_the_librarys_result(client, example, found):
    name = "../<b>ಕನ್ನಡ.jpg"
    for field in ("file", "image"):
        response = client.post("/detect", files={field: (name, example)})
        assert response.json() == {"image": name, **found.to_dict()}
    assert client.post("/detect", content=example).json() == {"image": "upload", **found.to_dict()}


def test_a_least_score_is_the_detectors_own(client, example, found):
    least = float(np.median([word.score for word in found]))
    words = client.post("/detect", params={"min_score": least}, content=example).json()["words"]
    assert words == textloc.detect(example, min_score=least).to_dict()["words"]
    assert len(words) < len(found)


def test_a_tiff_says_how_many_pages_it_has(client):
    tiff = encoded(
        Image.new("L", (9, 9)), "TIFF", save_all=True, append_images=[Image.new("L", (7, 5))]
    )
    pages = [client.post(f"/detect?page={page}", content=tiff).json() for page in range(3)]
    assert [(p["page"], p["pages"], p["width"]) for p in pages[:2]] == [(0, 2, 9), (1, 2, 7)]
    assert pages[2] == {"error": "upload: it has no page 2 (the first is 0)"}


def test_the_mask_and_crops_are_the_librarys(client, example, found):
    mask = Image.open(io.BytesIO(client.post("/mask", content=example).content))
    assert np.array_equal(mask, textloc.stroke_mask(example, found))
    archive = zipfile.ZipFile(io.BytesIO(client.post("/crops", content=example).content))
    assert len(archive.namelist()) == len(found) + 1
    assert json.loads(archive.read("words.json"))["words"] == found.to_dict()["words"]


def test_redaction_leaves_no_text_even_at_a_high_least_score(client, example):
    redacted = client.post("/redact?min_score=1", content=example).content
    assert Image.open(io.BytesIO(redacted)).size == Image.open(io.BytesIO(example)).size
    assert not textloc.detect(redacted)


def test_redaction_drops_nearly_transparent_text(client, example):
    ghost = Image.open(io.BytesIO(example))
    ghost.putalpha(2)
    ghost.save(content := io.BytesIO(), "PNG", compress_level=1)
    redacted = client.post("/redact", content=content.getvalue()).content
    assert len(np.unique(Image.open(io.BytesIO(redacted)))) == 1


@pytest.mark.parametrize(
    ("request_parts", "status", "message"),
    [
        ({"content": b""}, 422, "upload: it is empty"),
        ({"files": {"file": ("a.jpg", b"text")}}, 422, "a.jpg: not an image"),
        ({"json": {"path": __file__}}, 422, "not an image"),
        ({"files": {"file": (None, __file__)}}, 400, "file"),
        ({"files": [("file", ("a", b"1")), ("file", ("b", b"2"))]}, 400, "Too many files"),
        ({"content": b"x", "headers": {"content-type": "multipart/form-data"}}, 400, "boundary"),
        ({"content": b"x", "params": {"method": "magic"}}, 422, "method"),
        ({"content": b"x", "params": {"path": __file__}}, 422, "path"),
    ],
)
def test_bad_requests_say_why(client, request_parts, status, message):
    response = client.post("/detect", **request_parts)
    assert response.status_code == status and message in response.json()["error"]


def test_too_many_bytes_are_refused_unread_or_as_they_come(server, client):
    with begin_upload(server, 51_000_000) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    process = psutil.Process(server.pid)
    before, during = process.memory_info().rss, []

    def chunks():
        for _ in range(52):
            during.append(process.memory_info().rss)
            yield bytes(10**6)

    assert client.post("/detect", content=chunks()).status_code == 413
    assert max(during) - before < 15e6


def test_too_many_pixels_are_refused_from_the_header(client):
    png = bytearray(encoded(Image.new("L", (1, 1)), "PNG"))
    png[16:24] = struct.pack(">II", 16_000, 16_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    response = client.post("/detect", content=bytes(png))
    assert response.status_code == 413 and "250 megapixels" in response.json()["error"]


def test_a_full_server_answers_503_and_recovers(server, client, example, found):
    with ExitStack() as stalled:
        for _ in range(8):
            stalled.enter_context(begin_upload(server, 100))
        wait_for_in_flight(client, 8)
        response = client.post("/detect", content=example)
        assert (response.status_code, response.headers["retry-after"]) == (503, "1")
    wait_for_in_flight(client, 0)
    with ThreadPoolExecutor(8) as clients:
        replies = clients.map(lambda _: client.post("/detect", content=example), range(16))
        assert [reply.json()["words"] for reply in replies] == [found.to_dict()["words"]] * 16


def test_a_dead_worker_is_replaced(server, client, example):
    [worker] = psutil.Process(server.pid).children()
    worker.kill()
    statuses = [client.post("/detect", content=example).status_code for _ in range(2)]
    assert statuses in ([200, 200], [500, 200])


def test_openapi_describes_the_upload_and_the_result(client, found):
    description = client.get("/openapi.json").json()
    assert (
        "multipart/form-data" in description["paths"]["/detect"]["post"]["requestBody"]["content"]
    )
    assert set(description["components"]["schemas"]["Result"]["required"]) == {
        "image",
        *found.to_dict(),
    }


def test_start_up_faults_are_plain_messages(server, run):
    assert "cannot listen on 127.0.0.1" in run("serve", "--port", server.port).err
    status, _, err = run("serve", "--port", 0, "--threads", 1, "--model", "absent.onnx")
    assert status == 1 and "absent.onnx" in err


def test_a_photo_that_takes_too_long_ends_its_worker(server, tmp_path):
    os.mkfifo(endless := tmp_path / "photo")
    choices = {"method": None, "min_score": None, "page": 0}
    with (
        closing(Worker("textloc.web.jobs:Jobs", [asdict(Options()), 1])) as worker,
        pytest.raises(WorkerDiedError, match="Alarm"),
    ):
        worker.ask("detect", "photo", endless, choices)
