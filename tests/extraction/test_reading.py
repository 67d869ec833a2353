import json
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from lettering import outlined
from pages import Page, two_lines
from PIL import Image, ImageDraw, ImageFont

from textloc.detections import Detections, Line, Word
from textloc.errors import MissingRequirementError, OptionError
from textloc.extraction import Tesseract, hocr, read_text
from textloc.geometry import box_polygon

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
LINES = ["FRESH BREAD DAILY", "OPEN UNTIL NINE"]


def test_any_callable_is_a_reader_and_is_called_once():
    page, calls = two_lines(), []

    def reader(crops):
        calls.append(crops)
        return [f" w{number}\n" for number in range(len(crops))]

    read = read_text(page.image, found := outlined(page), reader)
    assert [line.text for line in read.lines] == ["w0 w1 w2", "w3 w4 w5"]
    assert len(calls) == 1
    assert all(crop.dtype == np.uint8 and crop.shape[2] == 3 for crop in calls[0])
    assert np.array_equal(read.lines[1].polygon, found.lines[1].polygon)


def test_only_unsure_words_get_second_looks_and_the_surest_wins():
    page = Page(400, 100).write(10, 10, "one two", 50)
    answers = iter(
        [
            [("one", 0.95), ("tw0", 0.4)],
            [("tuo", 0.5), ("two", 0.8), ("-", 0.99), ("", 0), ("tWo", 0.1)],
        ]
    )
    read = read_text(page.image, outlined(page), lambda _: next(answers))
    assert read.lines[0].text == "one two"


def test_second_looks_at_a_huge_word_are_small():
    page, heights = Page(1500, 900).write(20, 20, "BIG", 700), []

    def unsure(crops):
        heights.extend(map(len, crops))
        return [("B1G", 0.5)] * len(crops)

    read_text(page.image, outlined(page), unsure)
    assert len(heights) == 6
    assert max(heights) < 210


@pytest.mark.parametrize("answers", [["too few"], [None] * 6])
def test_a_faulty_reader_is_named(answers):
    with pytest.raises(OptionError, match="reader"):
        read_text(two_lines().image, outlined(two_lines()), lambda _: answers)


def test_a_missing_program_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MissingRequirementError, match="apt install tesseract-ocr"):
        Tesseract()


@needs_tesseract
def test_a_missing_language_says_what_to_install():
    with pytest.raises(MissingRequirementError, match=r"apt install tesseract-ocr-kat-old$"):
        Tesseract("eng+kat_old")


@needs_tesseract
def test_tesseract_reads_shaded_light_text_without_a_process_for_each_word(monkeypatch):
    page, reader, runs, run = two_lines("#246", "#fe9").tilt(8), Tesseract(), [], subprocess.run
    shaded = (np.asarray(page.image) * np.linspace(0.2, 1, 640)[:, None]).astype(np.uint8)
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: runs.append(a) or run(*a, **k))
    assert [line.text for line in read_text(shaded, outlined(page), reader).lines] == LINES
    assert len(runs) <= 2


@needs_tesseract
def test_kannada():
    try:
        reader, font = Tesseract("kan"), ImageFont.truetype("NotoSansKannada-Regular.ttf", 60)
    except OSError, MissingRequirementError:
        pytest.skip("needs Tesseract's Kannada and the font Noto Sans Kannada")
    pen = ImageDraw.Draw(image := Image.new("RGB", (400, 160), "darkgreen"))
    pen.text((30, 30), "ಕನ್ನಡ", "white", font)
    word = Word(box_polygon(pen.textbbox((30, 30), "ಕನ್ನಡ", font)))
    assert (
        read_text(image, Detections((Line.of([word]),), 400, 160), reader).words[0].text == "ಕನ್ನಡ"
    )


def test_hocr_is_well_formed_and_keeps_text_as_text():
    upward = Word([[-2, 90.2], [-2, 10.6], [20.5, 10.6], [20.5, 90.2]], 0.876, text="<b>&\x00")
    found = Detections((Line.of([upward]), Line.of([Word(upward.polygon, text="")])), 200, 100)
    root = ElementTree.fromstring("".join(hocr([("a.png", found), ('b"<.png', found)])).encode())
    by_class = {}
    for element in root.iter():
        by_class.setdefault(element.get("class") or element.get("name"), []).append(element)
    assert len(by_class["ocr-system"]) == len(by_class["ocr-capabilities"]) == 1
    assert by_class["ocr_page"][1].get("title") == 'image "b\\"<.png"; bbox 0 0 200 100; ppageno 1'
    assert [line.get("title").split("; ")[-1] for line in by_class["ocr_line"]] == 2 * [
        "textangle 90"
    ]
    word = by_class["ocrx_word"][0]
    assert word.text == "<b>&\ufffd"
    assert word.get("title") == "bbox 0 10 21 91; poly 0 90 0 11 20 11 20 90; x_wconf 88"


@needs_tesseract
def test_the_read_command(run, tmp_path):
    two_lines().image.save(photo := tmp_path / "sign.png")
    assert run("read", photo) == (0, "\n".join(LINES) + "\n", "")

    (tmp_path / "broken.png").write_text("not a picture")
    status, out, err = run("read", tmp_path, "--format", "jsonl")
    broken, sign = map(json.loads, out.splitlines())
    assert (status, "broken.png" in err, "error" in broken) == (1, True, True)
    assert [line["text"] for line in sign["lines"]] == LINES

    assert run("read", photo, "--output", tmp_path / "sign.hocr").status == 0
    assert (
        "".join(ElementTree.parse(tmp_path / "sign.hocr").getroot().itertext()).split()[-1]
        == "NINE"
    )
    assert "never writes over" in run("read", photo, "--output", photo).err
