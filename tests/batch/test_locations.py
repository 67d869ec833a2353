import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import textloc
from textloc.batch import Batch, locations
from textloc.batch.pictures import picture_places
from textloc.errors import ImageError, OptionError


def test_settings_stay_at_the_end_of_a_uri():
    joined = locations.join("s3://bucket/a b/?region=x&scheme=http", "ಕ?.jpg")
    assert joined == "s3://bucket/a b/ಕ?.jpg?region=x&scheme=http"
    assert not any(map(locations.is_uri, ["a.jpg", "C://photos", "./s3://x"]))


def test_reading_and_writing_through_arrow(album, tmp_path, rows):
    pytest.importorskip("pyarrow", reason="needs the 'ray' extra")
    Path(album(2)[1]).rename("photos/b/ಕ 100%.jpg")
    Path("photos/.hidden.jpg").touch()
    root = f"file://{tmp_path}"
    for resumed in (0, 2):
        batch = Batch(f"{root}/photos", draw=f"{root}/photos/drawn")
        assert batch.save(f"{root}/out", resume=True) == (2, resumed, 0)
    for row, name in zip(
        rows("out/part-0000000.jsonl"), ["a/000.jpg", "b/ಕ 100%.jpg"], strict=True
    ):
        assert row == {
            "image": f"{root}/photos/{name}",
            **textloc.detect(f"photos/{name}").to_dict(),
        }
        assert Path("photos/drawn", name).is_file()
    with pytest.raises(ImageError, match="no images"):
        Batch(f"{root}/absent")
    with pytest.raises(OptionError, match="cannot be used"):
        Batch("unknown://place")


def test_web_addresses(album, tmp_path, monkeypatch):
    [photo] = album(1)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}"
        [found], [absent] = Batch([f"{root}/{photo}", f"{root}/absent.jpg"])
        server.shutdown()
    assert found["words"] == textloc.detect(photo).to_dict()["words"]
    assert "404" in absent["error"]


def test_pictures_are_named_after_the_key_and_not_its_settings():
    settings = "?endpoint_override=127.0.0.1:9&scheme=http"
    photos = [f"s3://in/{folder}/x.png{settings}" for folder in "ab"]
    expected = [f"s3://out/{folder}/x.jpg{settings}" for folder in "ab"]
    assert picture_places(photos, f"s3://out{settings}", ".jpg") == expected
    queries = [f"http://127.0.0.1/photo?id={number}.5" for number in range(2)]
    assert len(set(picture_places(queries, "out", ".jpg"))) == 2
