import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from PIL import Image

import textloc
from textloc.labels import read_labels
from textloc.options import LabelFormat


def test_one_photo_gives_the_librarys_result(album, run):
    [photo] = album(1)
    status, out, err = run("detect", photo)
    assert (status, err) == (0, "")
    assert json.loads(out) == {"image": photo, **textloc.detect(photo).to_dict()}
    assert json.loads(out)["words"]


def test_one_photo_starts_no_pool_and_loads_nothing_heavy(album):
    code = (
        "import atexit, sys, textloc.cli;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        f"textloc.cli.main(['detect', {album(1)[0]!r}])"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    unwanted = {"textloc.batch.worker", "textloc.labels.writing", "scipy", "sklearn", "skimage"}
    assert not set(done.stderr.split()) & {*unwanted, "ray", "pyarrow", "fastapi", "torch", "rich"}


def test_a_terminal_gets_a_table_of_words(album, run, monkeypatch):
    [photo] = album(1)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    title, header, *table = run("detect", photo).out.splitlines()
    found = textloc.detect(photo)
    assert title.startswith(f"{photo}: {len(found)} word")
    assert header.split() == ["line", "x0", "y0", "x1", "y1", "score"]
    boxes = [[int(cell) for cell in row.split()[1:5]] for row in table]
    np.testing.assert_allclose(boxes, [word.box for word in found], atol=0.6)


def test_a_folder_keeps_its_order_and_goes_on_after_errors(album, run):
    photos = album(8)
    Path("photos/a/002.jpg").write_bytes(Path("photos/a/002.jpg").read_bytes()[:900])
    Path("photos/notes.txt").write_text("not a photo")
    same_again = Path(photos[0]).absolute()
    status, out, err = run(
        "detect", "photos", same_again, "photos/no.jpg", "--threads", 2, "--draw", "out"
    )
    records = {record.pop("image"): record for record in map(json.loads, out.splitlines())}
    assert (
        status == 1 and len(out.splitlines()) == 9 and list(records) == [*photos, "photos/no.jpg"]
    )
    assert "cut short" in records.pop("photos/a/002.jpg")["error"]
    assert records.pop("photos/no.jpg")["error"] in err and len(err.splitlines()) == 2
    for photo, record in records.items():
        assert record == textloc.detect(photo).to_dict()
        with Image.open(photo.replace("photos", "out")) as drawn:
            assert drawn.width == record["width"]


def test_a_table_of_photos_spells_out_control_characters(album, run):
    shutil.copy(album(1)[0], "photos/\x1b[2Jಕನ್ನಡ.JPG")
    header, *table = run("detect", "photos", "--format", "table").out.splitlines()
    assert header.split() == ["words", "lines", "pixels", "image"]
    assert table[0].endswith("photos/\\x1b[2Jಕನ್ನಡ.JPG") and len(table) == 2


def test_drawing_twice_works_but_replaces_no_other_file(album, run):
    first, namesake = album(2)
    for _ in range(2):
        assert run("detect", first, "--draw", "out", "--explain", "out").status == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["000.jpg", "000.stages.jpg"]
    for folder in ("out", "photos/a"):
        before = Path(folder, "000.jpg").read_bytes()
        status, _, err = run("detect", namesake, "--draw", folder)
        assert status == 1 and "--overwrite" in err
        assert Path(folder, "000.jpg").read_bytes() == before
    assert run("detect", namesake, "--draw", "out", "--overwrite").status == 0


@pytest.mark.parametrize("target", [("--draw", "photos/a"), ("--output", "photos/a/000.jpg")])
def test_an_input_is_never_written_over(album, run, target):
    [photo] = album(1)
    before = Path(photo).read_bytes()
    status, _, err = run("detect", photo, *target, "--overwrite")
    assert status == 1 and "is an input" in err and Path(photo).read_bytes() == before


def test_each_page_of_a_tiff_has_a_record_and_a_picture(album, run, small_photo):
    small_photo.save("scan.tif", save_all=True, append_images=[Image.new("RGB", (50, 40))])
    records = [*map(json.loads, run("detect", "scan.tif", "--draw", "out").out.splitlines())]
    assert [(record["page"], record["width"]) for record in records] == [(0, 400), (1, 50)]
    assert {path.name for path in Path("out").iterdir()} == {"scan.page-0.jpg", "scan.page-1.jpg"}
    status, _, err = run("detect", "scan.tif", "--format", "coco")
    assert status == 1 and "cannot hold pages" in err


@pytest.mark.parametrize("format", [name for name in get_args(LabelFormat) if name != "csv"])
def test_every_format_reads_back(album, run, format):
    [photo] = album(1)
    output = {"jsonl": "found.jsonl", "coco": "found.json", "paddle": "Label.txt"}.get(format, "l")
    assert run("detect", photo, "--format", format, "--output", output).status == 0
    [labels] = read_labels(output, images="photos")
    # Formats with four corners box a curved word loosely.
    errors = np.subtract([w.box for w in labels.words], [w.box for w in textloc.detect(photo)])
    assert np.median(abs(errors)) < 1 and abs(errors).max() < 20
    assert not list(Path().rglob("*partial*"))


def test_a_csv_suffix_chooses_csv(album, run):
    [photo] = album(1)
    run("detect", photo, "--output", "words.CSV")
    table = list(csv.DictReader(io.StringIO(Path("words.CSV").read_text())))
    assert [row["image"] for row in table] == [photo] * len(textloc.detect(photo))


@pytest.mark.parametrize(
    ("format", "output", "file"),
    [("jsonl", "r", "r"), ("coco", "r", "r"), ("yolo", "labels", "labels/000.txt")],
)
def test_an_output_is_replaced_only_when_asked(album, run, format, output, file):
    command = ("detect", *album(1), "--format", format, "--output", output)
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text("precious")
    for flags in ([], ["--resume"], ["--overwrite", "--model", "photos"]):
        assert run(*command, *flags).status == 1
        assert Path(file).read_text() == "precious"
    assert run(*command, "--overwrite").status == 0
    assert "precious" not in Path(file).read_text()


def test_namesakes_get_their_own_labels(album, run):
    album(2)
    assert run("detect", "photos", "--format", "labelme", "--output", "labels").status == 0
    widths = [
        json.loads(Path(f"labels/{side}/000.json").read_text())["imageWidth"] for side in "ab"
    ]
    assert widths == [400, 399]


def test_a_list_as_windows_saves_it(album, run):
    first, second = album(2)
    Path("list.txt").write_bytes(f'\ufeff{second} \r\n\r\n"{first}"\r\n'.encode())
    status, out, _ = run("detect", "--list", "list.txt")
    assert status == 0 and [json.loads(row)["image"] for row in out.splitlines()] == [second, first]
    Path("list.txt").write_text(first, encoding="utf-16")
    assert "UTF-8" in run("detect", "--list", "list.txt").err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_unicode_survives_resuming(album, run, rows):
    odd = os.fsdecode(b"photos/caf\xe9.jpg")
    Path(album(1)[0]).rename(odd)
    for _ in range(2):
        assert run("detect", "photos", "--output", "r.jsonl", "--resume").status == 0
    assert [row["image"] for row in rows("r.jsonl")] == [odd]


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["x.jpg", "--resume"],
        ["x.jpg", "--format", "voc"],
        ["x", "--format=table", "--output=t"],
    ],
)
def test_bad_usage(run, arguments):
    assert run("detect", *arguments).status == 2


def test_the_manuals_example_runs(album, rows):
    page = (Path(__file__).parents[2] / "docs/batches.md").read_text(encoding="utf-8")
    photos = album(2)
    exec(page.partition("```python\n")[2].partition("```")[0], {})
    assert [row["image"] for row in rows("batch.jsonl")] == photos
