import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from textloc.detections import Word
from textloc.errors import OptionError
from textloc.evaluation.contenders import load_detectors
from textloc.geometry import box_polygon


class OneBox:
    """A method that finds the labelled word only at its best effort, or with no threshold."""

    def __init__(self, options):
        self.options = options

    def find_words(self, image):
        if self.options.min_score == 0:
            return [Word(box_polygon([10, 20, 60, 40]), 0.25)]
        top = 20 if self.options.effort == "best" else 70
        return [Word(box_polygon([10, top, 60, top + 20]), 0.9)]


@pytest.fixture
def labels(tmp_path, monkeypatch):
    monkeypatch.setattr("textloc.detector.load_method", OneBox)
    Image.new("RGB", (200, 100)).save(tmp_path / "a.jpg")
    (tmp_path / "gt_a.txt").write_text('10, 20, 60, 40, "Open"')
    return tmp_path / "gt_a.txt"


def test_detectors_and_results_are_compared(run, labels, tmp_path):
    choices = "--results", labels, "--effort", "fast", "--effort", "best"
    status, out, _ = run("evaluate", labels, *choices, "--json", "--report", tmp_path / "r.html")
    scores = {row["name"]: row["f"] for row in map(json.loads, out.splitlines())}
    assert (status, scores) == (0, {str(labels): 1, "net fast": 0, "net best": 1})
    assert "net fast" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "100.00  100.00  100.00         1  net best" in run("evaluate", labels, *choices).out


def test_the_report_looks_below_the_networks_threshold(run, labels, tmp_path):
    assert (
        json.loads(run("evaluate", labels, "--json", "--report", tmp_path / "r.html").out)["f"] == 0
    )
    assert "<td>0.25</td><td>100.00</td>" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert json.loads(run("evaluate", labels, "--json", "--min-score", 0).out)["f"] == 1


@pytest.mark.usefixtures("labels")
def test_each_choice_goes_to_the_methods_that_have_it():
    mixed = load_detectors(
        ["net", "mser-elm"], [Path("my.npz"), Path("shipped")], ["best"], ["paper"]
    )
    assert list(mixed) == ["net my.npz best", "mser-elm paper"]
    assert [one.options.model for one in mixed.values()] == [Path("my.npz"), None]
    with pytest.raises(OptionError, match="a model for each"):
        load_detectors(["net", "mser-elm"], [Path("my.npz")])
    with pytest.raises(OptionError, match="not net"):
        load_detectors(presets=["paper"])


def test_photos_are_needed_only_to_run_a_detector(run, labels, tmp_path):
    (tmp_path / "a.jpg").unlink()
    assert run("evaluate", labels, "--results", labels, "--report", tmp_path / "r.html").status == 0
    status, _, err = run("evaluate", labels)
    assert (status, "cannot find photo a" in err) == (1, True)


def test_the_report_never_replaces_an_input(run, labels):
    assert "never writes over" in run("evaluate", labels.parent, "--report", labels).err


def test_the_report_replaces_another_file_only_if_asked(run, labels, tmp_path):
    (page := tmp_path / "index.html").write_text("mine")
    assert "--overwrite" in run("evaluate", labels, "--report", page).err
    assert page.read_text() == "mine"
    assert run("evaluate", labels, "--report", page, "--overwrite").status == 0
    assert "Precision" in page.read_text(encoding="utf-8")


def test_the_commands_load_without_numpy():
    commands = "textloc.cli.commands.evaluate, textloc.cli.commands.convert"
    check = f"import sys, {commands}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.parametrize(
    ("year", "results", "protocol", "expected"),
    [
        (2015, "pixellink", "iou", [82.89, 81.66, 82.27]),
        (2015, "east", "iou", [84.26, 75.01, 79.37]),
        (2013, "classical", "deteval", [71.94, 54.70, 62.15]),
    ],
)
def test_published_results_score_as_an_independent_scorer_has_them(
    run, shared_data, year, results, protocol, expected
):
    truth = shared_data / f"labels/icdar{year}_test_gt.zip"
    found = shared_data / f"labels/icdar{year}_results_{results}.zip"
    row = json.loads(
        run("evaluate", truth, "--results", found, "--protocol", protocol, "--json").out
    )
    assert [round(row[key] * 100, 2) for key in ("precision", "recall", "f")] == expected
