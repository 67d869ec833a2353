import base64
import io
import re
from pathlib import Path

import pytest
from PIL import Image

from textloc.detections import Line, Word
from textloc.evaluation import Evaluation, write_report
from textloc.geometry import box_polygon
from textloc.labels import LabelledPhoto

SMALL, LARGE, STRAY = map(box_polygon, [(0, 0, 40, 10), (50, 0, 150, 50), (0, 80, 40, 90)])
MARKUP = "<img src=x onerror=alert(1)>"


def evaluation(image=Path("a.jpg"), text="Open", script="Tamil", name="ours"):
    """The small word is missed, the large one found, and a weak false alarm raised."""
    truth = Word(SMALL, text=text, script=script), Word(LARGE, script="Latin")
    found = Word(LARGE, 0.8765), Word(STRAY, 0.3)
    return Evaluation([LabelledPhoto(image, truth)], [LabelledPhoto(image, found)], name=name)


def test_the_best_threshold_drops_the_weak_false_alarm():
    result = evaluation()
    assert {threshold: s.precision for threshold, s in result.curve.items()} == {0.3: 0.5, 0.876: 1}
    assert result.best_threshold == 0.876
    assert result.curve[0.876].f == pytest.approx(2 / 3)


def test_scores_by_height_and_script():
    result = evaluation()
    assert {key: s.f for key, s in result.by_height.items()} == {(0, 12): 0, (48, 96): 1}
    assert {key: s.recall for key, s in result.by_script.items()} == {"Tamil": 0, "Latin": 1}


def test_lines_are_scored_against_regions_labelled_as_lines():
    words = Word(box_polygon([0, 0, 40, 10])), Word(box_polygon([60, 0, 100, 10]))
    truth = [LabelledPhoto(Path("a.jpg"), (Word(box_polygon([0, 0, 100, 10])),))]
    found = [LabelledPhoto(Path("a.jpg"), words, (Line.of(words),))]
    assert [Evaluation(truth, found, level=level).score.f for level in ("words", "lines")] == [0, 1]


def test_the_report_holds_each_photo_once_and_each_detectors_errors(tmp_path):
    Image.new("RGB", (200, 100), "blue").save(photo := tmp_path / "a.png")
    write_report([evaluation(photo), evaluation(photo, name="theirs")], tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    (picture,) = re.findall(r'"data:image/jpeg;base64,([^"]*)"', page)
    assert Image.open(io.BytesIO(base64.b64decode(picture))).size == (200, 100)
    assert re.findall(r'<polygon class="(hit|miss|alarm)"', page) == ["miss", "hit", "alarm"] * 2
    assert all(text in page for text in ("theirs", "0.876", "Tamil", "48 to 96"))
    assert not re.search(r'(src|href)="(?!data:|#)', page)


def test_users_text_stays_text_in_the_report(tmp_path):
    hostile = evaluation(Path(f"{MARKUP}\udcff.jpg"), MARKUP, MARKUP, MARKUP)
    write_report([hostile, hostile], tmp_path / "r.html", title=MARKUP)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<img" not in page
    assert "&lt;img" in page
