from random import Random

import numpy as np
import pytest
from pages import Page

from textloc import Word
from textloc.labels import LabelledPhoto
from textloc.methods.net.decoding import decode
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.methods.net.strips import HEIGHT, Strip

pytest.importorskip("torch", reason="needs the train extra")

from textloc.training.net.doubts import LabelledDoubts
from textloc.training.net.loupe import train_loupe
from textloc.training.net.photos import PhotoCache
from textloc.training.recipe import Recipe


@pytest.fixture
def page():
    return Page(640, 300).write(50, 40, "NORTH", 50).write(50, 190, "CLOSED", 50)


def test_no_spot_lies_in_a_dont_care_region(page, tmp_path):
    page.image.save(path := tmp_path / "a.png")
    photo = LabelledPhoto(path, (Word(page.words[0]), Word(page.words[1], ignore=True)))
    draw, random = LabelledDoubts(Network(SHIPPED_NETWORK), [[photo]], PhotoCache()), Random(0)
    centres = np.array([draw(random).strip.centre for _ in range(20)])
    assert np.abs(centres - page.words[0].mean(axis=0) @ [1, 1j]).max() < 5


def test_a_trained_loupe_outlines_a_word_on_its_strip(page, small_batches, tmp_path):
    page.image.save(path := tmp_path / "a.png")
    photos, output = [LabelledPhoto(path, tuple(map(Word, page.words)))], tmp_path / "loupe.onnx"
    train_loupe([photos], output, Recipe(minutes=0.01), report=lambda _: None)
    loupe, strip = Network(output), Strip.along(page.words[1])
    picture = Pyramid(np.asarray(page.image)).warped(strip.matrix(192), (192, HEIGHT))
    [found] = decode(loupe(picture))
    assert found.polygon.mean(axis=0) == pytest.approx([96, HEIGHT / 2], abs=3)
    assert int(loupe.provenance["rows"]) > 0 and not output.with_suffix(".checkpoint").exists()
