import csv
import io
import itertools
import json
import re
import tempfile
import zipfile
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from textloc.detections import Detections, Line, Word
from textloc.errors import OptionError, OutputError
from textloc.geometry import box_polygon, signed_area
from textloc.labels import LabelledPhoto, labels_text, read_labels, write_labels
from textloc.options import ONE_FILE_FORMATS, LabelFormat

WORD = Word(box_polygon([10, 20, 60, 40]), 0.5, "Open")
ONLY_BOXES = ("icdar2013", "yolo", "voc")
KEEP_SCRIPTS = ("jsonl", "paddle", "coco", "mlt", "voc", "labelme")

printable = st.text(st.characters(exclude_categories=("C", "Zl", "Zp")), min_size=1, max_size=8)
awkward = st.sampled_from(
    ['"', '"a"', "a\\", '\\"', "1,2,3,4,5", "1 2 3 4", "Latin,a", "<a>&", "0.5"]
)
texts = (printable | awkward).map(str.strip).filter(lambda text: text not in ("", "*", "###"))


@st.composite
def words(draw):
    x, y, slant = draw(st.tuples(st.integers(0, 100), st.integers(0, 50), st.integers(0, 9)))
    right, bottom = x + draw(st.integers(1, 90)), y + draw(st.integers(1, 40))
    quad = [[x, y], [right, y + slant], [right, bottom + slant], [x, bottom]]
    ignore, script = draw(st.booleans()), draw(st.sampled_from([None, "Kannada", "Latin"]))
    return Word(
        quad, text=None if ignore else draw(st.none() | texts), script=script, ignore=ignore
    )


def photo_in(folder, name="img_1.jpg", labels=(WORD,)):
    (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (200, 100)).save(path)
    return LabelledPhoto(path, tuple(labels))


@pytest.mark.parametrize("format", [name for name in get_args(LabelFormat) if name != "csv"])
@given(labels=st.lists(st.lists(words(), max_size=3), min_size=2, max_size=2), zipped=st.booleans())
def test_round_trip(format, labels, zipped):
    with tempfile.TemporaryDirectory() as folder:
        photos = [photo_in(folder, f"images/ಕ {n}.v2.jpg", own) for n, own in enumerate(labels)]
        path = Path(folder, "out.zip" if zipped and format not in ONE_FILE_FORMATS else "out")
        write_labels(photos, path, format)
        loaded = read_labels(path)
        assert [p.image.resolve() for p in loaded] == [p.image.resolve() for p in photos]

    yolo = format.startswith("yolo")
    for written, read in zip(labels, loaded, strict=True):
        kept = [word for word in written if not (yolo and word.ignore)]
        for before, after in zip(kept, read.words, strict=True):
            outline = box_polygon(before.box) if format in ONLY_BOXES else before.polygon
            np.testing.assert_allclose(after.polygon, outline, atol=1e-3)
            assert after.ignore == before.ignore
            assert after.text == (None if yolo else before.text)
            assert after.script == (before.script if format in KEEP_SCRIPTS else None)


def test_json_lines_keep_lines_scores_and_pages(tmp_path):
    found = Detections((Line.of([WORD, Word(box_polygon([70, 20, 99, 40]), 0.75)]),), 200, 100)
    path = photo_in(tmp_path).image
    write_labels([LabelledPhoto.of(path, found, 0)], tmp_path / "r.jsonl", "jsonl")
    record = json.loads((tmp_path / "r.jsonl").read_text())
    assert record == {"image": "img_1.jpg", "page": 0, **found.to_dict()}
    (photo,) = read_labels(tmp_path / "r.jsonl")
    assert Detections(photo.lines, *photo.size).to_dict() == found.to_dict()
    assert photo.detected


@pytest.mark.parametrize(
    ("format", "row"),
    [
        ("icdar2013", r"\d+(,\d+){3}"),
        ("icdar2015", r"-?\d+(,-?\d+){7}"),
        ("mlt", r"-?\d+(,-?\d+){7},[01]\.\d+"),
    ],
)
def test_a_submission_meets_the_competitions_rules(tmp_path, format, row):
    random = np.random.default_rng(0)
    slivers = [Word(random.uniform(-3, 3, (n, 2)), 1e-7, "text") for n in [4] * 50 + [8] * 50]
    photos = [photo_in(tmp_path, "a/img_1.jpg", slivers), photo_in(tmp_path, "b/img_2.jpg", ())]
    found = [LabelledPhoto(photo.image, photo.words, detected=True) for photo in photos]
    write_labels(found, tmp_path / "submit.zip", format)
    with zipfile.ZipFile(tmp_path / "submit.zip") as archive:
        assert archive.namelist() == ["res_img_1.txt", "res_img_2.txt"]
        rows = archive.read("res_img_1.txt").decode().splitlines()
    assert len(rows) == 100
    assert all(re.fullmatch(row, text) for text in rows)
    if format != "icdar2013":
        quads = (np.array(text.split(",")[:8], dtype=int).reshape(4, 2) for text in rows)
        assert min(map(signed_area, quads)) >= 0


def test_pycocotools_loads_our_coco(tmp_path):
    coco = pytest.importorskip("pycocotools.coco")
    write_labels([photo_in(tmp_path)], tmp_path / "coco.json", "coco")
    loaded = coco.COCO(tmp_path / "coco.json")
    (annotation,) = loaded.loadAnns(loaded.getAnnIds(imgIds=1, catIds=loaded.getCatIds("text")))
    assert loaded.annToMask(annotation).sum() == annotation["area"] == 1000
    assert len(loaded.loadRes([annotation]).anns) == 1


def test_csv_keeps_formulas_as_text():
    word = Word(WORD.polygon, 0.5, '=HYPERLINK("x"),\n')
    (row,) = csv.DictReader(
        io.StringIO(labels_text([LabelledPhoto(Path("@a.jpg"), (word,))], "csv"))
    )
    assert (row["image"], row["text"]) == ("'@a.jpg", "'" + word.text)
    assert [row[key] for key in ("x0", "y0", "x1", "y1", "score")] == [
        "10",
        "20",
        "60",
        "40",
        "0.5",
    ]


def test_labels_already_in_a_folder_are_not_replaced(tmp_path):
    photos = [photo_in(tmp_path, "a.jpg"), photo_in(tmp_path, "b.jpg")]
    for _ in range(2):
        write_labels(photos, tmp_path / "out", "labelme")
    (tmp_path / "b.json").write_text("an afternoon's work")
    with pytest.raises(OutputError, match=r"b\.json: other labels are here"):
        write_labels(photos, tmp_path, "labelme")
    assert (tmp_path / "b.json").read_text() == "an afternoon's work"
    assert not (tmp_path / "a.json").exists()
    write_labels(photos, tmp_path, "labelme", overwrite=True)
    assert read_labels(tmp_path / "b.json")[0].words[0].text == "Open"


@pytest.mark.parametrize("format", ["icdar2015", "voc", "labelme"])
@pytest.mark.parametrize("names", [["a.jpg", "a.png"], ["x/a.jpg", "y/a.jpg"]])
def test_namesakes_keep_their_own_labels(tmp_path, format, names):
    photos = [photo_in(tmp_path / "images", name, [WORD] * n) for n, name in enumerate(names, 1)]
    write_labels(photos, tmp_path / "out", format)
    loaded = {photo.image.resolve(): len(photo.words) for photo in read_labels(tmp_path / "out")}
    assert loaded == {photo.image.resolve(): len(photo.words) for photo in photos}


@pytest.mark.parametrize("names", [["a.jpg", "a.png"], ["classes.jpg"]])
def test_two_photos_never_share_a_yolo_file(tmp_path, names):
    with pytest.raises(OutputError, match="would share"):
        write_labels([photo_in(tmp_path, name) for name in names], tmp_path / "out", "yolo")


def test_formats_without_pages_refuse_them(tmp_path):
    with pytest.raises(OptionError, match="cannot hold pages"):
        write_labels([LabelledPhoto(Path("a.tif"), page=1)], tmp_path / "Label.txt", "paddle")


def test_convert_prints_writes_and_spares_its_input(run, tmp_path):
    labels = tmp_path / "Label.txt"
    write_labels([photo_in(tmp_path)], labels, "paddle")
    assert json.loads(run("convert", labels).out)["words"][0]["text"] == "Open"
    assert run("convert", labels, "--format", "voc", "--output", tmp_path / "voc").status == 0
    assert read_labels(tmp_path / "voc")[0].words[0].box == WORD.box
    assert "--output" in run("convert", labels, "--format", "voc").err
    for source, output in itertools.product([labels, tmp_path], [labels, tmp_path / "img_1.jpg"]):
        assert "never writes over" in run("convert", source, "--output", output, "--overwrite").err
    assert "--overwrite" in run("convert", tmp_path / "voc", "--output", labels).err


def test_convert_without_photos_says_so(run, tmp_path):
    (tmp_path / "gt_a.txt").write_text('10, 20, 60, 40, "Open"')
    status, out, err = run("convert", tmp_path, "--format", "paddle")
    assert (status, out.split("\t")[0]) == (0, "a.jpg")
    assert "1 of 1 photos were not found" in err
    assert "needs the photo's size" in run("convert", tmp_path, "--format", "coco").err
