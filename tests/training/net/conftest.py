import pytest
from pages import Page

from textloc import Word
from textloc.labels import LabelledPhoto, write_labels
from textloc.methods.net.runtime import SHIPPED_NETWORK


@pytest.fixture
def shipped():
    weights = pytest.importorskip("textloc.training.net.weights", reason="needs the train extra")
    return weights.load_weights(SHIPPED_NETWORK.with_suffix(".safetensors"))


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("textloc.training.net._NEW_CROPS_A_STEP", {"cpu": 4})
    monkeypatch.setattr("textloc.training.net._CALIBRATION_BATCHES", 2)
    monkeypatch.setattr("textloc.training.net.loupe._BATCH_SIZE", 16)
    monkeypatch.setattr("textloc.training.net.loupe._CALIBRATION_PICTURES", 2)


@pytest.fixture
def signs():
    return [Page(480, 320).write(30, y, "NORTH GATE CLOSED", 40) for y in (40, 90, 140, 190)]


@pytest.fixture
def labels(signs, tmp_path):
    """The label file of the `signs`, saved beside it."""
    photos = []
    for index, page in enumerate(signs):
        page.image.save(path := tmp_path / f"{index}.png")
        photos.append(LabelledPhoto(path, tuple(map(Word, page.words))))
    write_labels(photos, tmp_path / "Label.txt", "paddle")
    return tmp_path / "Label.txt"
