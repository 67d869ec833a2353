import json
import random
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from pages import Page

import textloc
from textloc import Word
from textloc.errors import LabelError, ModelError
from textloc.labels import LabelledPhoto, write_labels
from textloc.learning import read_model
from textloc.methods import net

WORDS = ["HARBOUR", "MARKET", "GARDEN", "STATION", "BRIDGE", "CASTLE", "MUSEUM", "TEMPLE"]


def red_and_blue(seed):
    """A page of four words in two colours, which lists the red ones only."""
    chance, page = random.Random(seed), Page(320, 288)
    for row, ink in enumerate(chance.sample(["red", "red", "blue", "blue"], 4)):
        page.write(chance.randint(20, 110), 20 + 64 * row, chance.choice(WORDS), 36, ink)
        if ink == "blue":
            page.words.pop()
    return page


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    labelled = []
    for seed in range(12):
        page = red_and_blue(seed)
        page.image.save(path := tmp_path / "photos" / f"{seed}.png")
        labelled.append(LabelledPhoto(path, tuple(map(Word, page.words))))
    return labelled


def test_it_keeps_what_was_labelled_and_outlives_the_shipped_weights(photos, tmp_path, monkeypatch):
    lesson = textloc.teach(photos, model := tmp_path / "red.npz")
    assert lesson.before.precision == pytest.approx(0.5, abs=0.05) and lesson.after.f > 0.95
    assert len(read_model(model).provenance["network"]["sha256"]) == 64
    monkeypatch.setattr(net, "SHIPPED_NETWORK", tmp_path / "gone.onnx")
    detector, page = textloc.Detector(model=model), red_and_blue(99)
    assert page.read_in_order(detector(page.image))
    assert not detector(Page(50, 50).image)
    assert len(textloc.detect(page.image, model=model, min_score=0)) >= 4


def test_no_model_is_written_that_is_worse_than_none(photos, tmp_path, monkeypatch):
    monkeypatch.setattr("textloc.training.teaching._THRESHOLDS", (1.1,))
    with pytest.raises(ModelError, match="would lower F"):
        textloc.teach(photos, tmp_path / "worse.npz")
    assert not (tmp_path / "worse.npz").exists()


def test_too_few_or_misplaced_labels_are_refused(photos, tmp_path):
    with pytest.raises(LabelError, match="6 words in 3 photos"):
        textloc.teach(photos[:3], tmp_path / "few.npz")
    astray = [replace(p, words=tuple(Word(w.polygon / 20) for w in p.words)) for p in photos]
    with pytest.raises(ModelError, match="none of the labelled words"):
        textloc.teach(astray, tmp_path / "astray.npz")


def test_the_manuals_walk_through(photos, tmp_path, monkeypatch, run):
    manual = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    first, *rest = (shlex.split(c) for c in re.findall(r"^textloc (.+)$", manual, re.MULTILINE))
    assert run(*first).status == 0
    for path in Path("labels").iterdir():
        path.unlink()
    write_labels(photos[:10], "labels", "labelme")
    write_labels(photos[10:], "held-out", "labelme")

    taught, evaluated, used = (run(*command) for command in rest)
    assert "after" in taught.out and evaluated.status == 0 and Path("report.html").exists()
    assert [len(json.loads(line)["words"]) for line in used.out.splitlines()] == [2] * 12
    exec(re.search(r"```python\n(.+?)```", manual, re.DOTALL)[1], names := {})
    assert len(names["detector"](photos[0].image)) == 2
