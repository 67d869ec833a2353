import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pages import Page

import textloc
from textloc.errors import ModelError
from textloc.evaluation import score
from textloc.labels import read_labels, split_validation
from textloc.learning import read_model, write_model

METHODS = ["mser-elm", "surf-svm"]
MODELS = Path(textloc.__file__).parent / "models"


def sign(ink, ground):
    page = Page(640, 400, ground).write(60, 80, "Market Street", 56, ink, space=0.6)
    page.write(120, 240, "PARKING", 56, ink)
    return page.image, list(map(textloc.Word, page.words))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("ink", "ground"),
    [("black", "white"), ("white", "navy"), ((220, 60, 60), (40, 150, 70))],
    ids=["dark", "bright", "equal brightness"],
)
def test_the_default_finds_each_word(method, ink, ground):
    image, words = sign(ink, ground)
    assert score([words], [textloc.detect(image, method=method).words], "iou").f == 1


@pytest.mark.parametrize("method", METHODS)
def test_the_paper_preset_boxes_clean_text_and_nothing_else(method):
    image, words = sign("black", "white")
    found = textloc.detect(image, method=method, preset="paper")
    covered, labelled = np.zeros((2, 400, 640), bool)
    for canvas, regions in ((covered, found), (labelled, words)):
        for x0, y0, x1, y1 in np.array([region.box for region in regions], int):
            canvas[y0:y1, x0:x1] = True
    assert covered[labelled].mean() > 0.6
    assert labelled[covered].mean() > 0.6


@pytest.mark.parametrize("method", METHODS)
def test_held_out_photos(method, shared_data):
    photos = split_validation(read_labels(shared_data / "train" / "icdar2013"))[1][:12]
    found = [textloc.detect(photo.image, method=method).words for photo in photos]
    assert score([photo.words for photo in photos], found, "deteval").f > 0.75


def test_a_dense_page_is_found_whole():
    page = Page(1240, 1754)
    for y in range(80, 1680, 34):
        page.write(70, y, "seven small boats drift past the harbour walls " * 2, 22)
    found = textloc.detect(page.image, method="mser-elm").words
    assert score([list(map(textloc.Word, page.words))], [found], "deteval").recall > 0.9


def test_a_model_file_sets_its_own_preset():
    image, _ = sign("black", "white")
    by_file = textloc.detect(image, method="mser-elm", model=MODELS / "mser-elm-paper.npz")
    assert by_file.to_dict() == textloc.detect(image, method="mser-elm", preset="paper").to_dict()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda m: m, {"preset": "paper"}, "trained for the default preset"),
        (lambda m: replace(m, kind="surf-svm"), {}, "for surf-svm, not mser-elm"),
        (lambda m: replace(m, classifiers={}), {}, "damaged"),
        (lambda m: replace(m, settings={"features": 1, "preset": "default"}), {}, "damaged"),
        (lambda m: replace(m, settings=m.settings | {"features": 0}), {}, "train it again"),
    ],
)
def test_an_unfit_model_is_refused_by_name(tmp_path, change, options, message):
    write_model(tmp_path / "mine.npz", change(read_model(MODELS / "mser-elm.npz")))
    with pytest.raises(ModelError, match=rf"mine\.npz: .*{message}"):
        textloc.Detector("mser-elm", model=tmp_path / "mine.npz", **options)


def test_mser_elm_imports_neither_surf_nor_scikit_learn():
    script = (
        "import sys, numpy, textloc; textloc.detect(numpy.eye(50), method='mser-elm');"
        "sys.exit(any('surf' in name or 'sklearn' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
