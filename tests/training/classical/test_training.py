from dataclasses import replace

import numpy as np
import pytest
from pages import Page
from PIL import Image, ImageDraw

import textloc
from textloc.errors import ModelError, OptionError, OutputError
from textloc.evaluation import score
from textloc.labels import LabelledPhoto
from textloc.learning import read_model
from textloc.training import classical
from textloc.training.classical import train


def poster(path, random):
    """Two words above a row of shapes that are not text."""
    page = Page(320, 240, tuple(random.integers(170, 256, 3)))
    for y in (20, 85):
        text = "".join(random.choice(list("ABCDEHKMNPRSTUabdehkmnrs"), random.integers(4, 7)))
        x, size = random.integers([10, 40], [60, 48]).tolist()
        page.write(x, y, text, size, tuple(random.integers(0, 80, 3)))
    pen = ImageDraw.Draw(page.image)
    for x in range(10, 280, 45):
        width, height, y = random.integers([8, 8, 160], [36, 36, 195])
        shape = pen.ellipse if random.random() < 0.5 else pen.rectangle
        shape((x, y, x + width, y + height), tuple(random.integers(0, 120, 3)))
    page.image.save(path)
    return LabelledPhoto(path, tuple(map(textloc.Word, page.words)))


@pytest.fixture(scope="module")
def posters(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("posters", numbered=False), np.random.default_rng(0)
    return [poster(folder / f"{index}.png", random) for index in range(16)]


@pytest.mark.parametrize("method", ["mser-elm", "surf-svm"])
@pytest.mark.parametrize(("preset", "least"), [("default", 0.85), ("paper", 0.4)])
def test_a_dozen_photos_give_a_working_model(posters, tmp_path, method, preset, least):
    output, said, held_out = tmp_path / "model.npz", [], posters[12:]
    train(method, posters[:12], held_out, output, preset=preset, report=said.append)
    detector = textloc.Detector(method, model=output, preset=preset)
    found = [detector(photo.image).words for photo in held_out]
    f = score([photo.words for photo in held_out], found, "deteval").f
    assert f > least
    assert f"F {f:.1%}" in said[-1]
    assert read_model(output).provenance["training_photos"] == {"posters": 12}


def test_the_seed_decides_the_model(posters, tmp_path):
    first, again, other = (
        train("mser-elm", posters[:3], [], tmp_path / "m.npz", seed=seed).classifiers["lines"]
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first.weights, again.weights)
    assert not np.array_equal(first.weights, other.weights)


def test_surfs_variant_and_descriptor_are_kept_in_the_model(posters, tmp_path):
    search = {"variant": "grey", "descriptor": "oriented"}
    train("surf-svm", posters[:3], [], tmp_path / "m.npz", preset="paper", **search)
    method = textloc.Detector("surf-svm", model=tmp_path / "m.npz").method
    assert method.search.variant == "grey"
    assert len(method.svm.mean) == method.search(posters[0].load()).features.shape[1] == 7 + 64 + 4


def test_past_the_limit_a_small_set_is_kept_whole(posters, tmp_path, monkeypatch):
    monkeypatch.setattr(classical, "MOST_PHOTOS", 5)
    (tmp_path / "few").mkdir()
    few = [poster(tmp_path / "few" / f"{i}.png", np.random.default_rng(i)) for i in range(2)]
    model = train("mser-elm", posters + few, [], tmp_path / "m.npz", preset="paper")
    assert model.provenance["training_photos"] == {"posters": 3, "few": 2}


@pytest.mark.parametrize("method", ["mser-elm", "surf-svm"])
def test_labels_with_nothing_under_them_are_refused(posters, tmp_path, method):
    Image.new("RGB", (320, 240), "white").save(tmp_path / "blank.png")
    blank = replace(posters[0], image=tmp_path / "blank.png")
    with pytest.raises(ModelError, match="check that the labels fit the photos"):
        train(method, [blank], [], tmp_path / "m.npz")
    assert not (tmp_path / "m.npz").exists()


def test_bad_requests_are_refused_before_any_work(posters, tmp_path):
    with pytest.raises(ModelError, match="no labelled words"):
        train("mser-elm", [LabelledPhoto(posters[0].image)], [], tmp_path / "m.npz")
    with pytest.raises(OptionError, match="'net'"):
        train("net", posters, [], tmp_path / "m.npz")
    with pytest.raises(OptionError, match="variant"):
        train("surf-svm", posters, [], tmp_path / "m.npz", variant="colour")
    with pytest.raises(OutputError, match="never writes over"):
        train("mser-elm", posters, [], posters[0].image)
