import numpy as np
import pytest
from pages import Page

from textloc import Word
from textloc.geometry import box_polygon, shapes
from textloc.labels import LabelledPhoto
from textloc.learning import read_model
from textloc.methods.net.loupe import Loupe
from textloc.methods.net.method import NetMethod
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.training.checking import _merits, fit_check, fit_loupe_check


@pytest.mark.parametrize("fit", [fit_check, fit_loupe_check])
def test_a_check_learns_what_the_labels_leave_out(fit, tmp_path, monkeypatch):
    monkeypatch.setattr("textloc.methods.net.loupe._BEYOND_DOUBT", 1)  # All clean print is.
    photos = []
    for index in range(13):
        page = Page(640, 400).write(30 + 5 * index, 60, "NORTH GATE CLOSED", 40 + index)
        labels = tuple(map(Word, page.words))
        page.write(30, 250, "unlabelled small print", 16 + index % 3)
        page.image.save(path := tmp_path / f"{index}.png")
        photos.append(LabelledPhoto(path, labels))
    fit(photos[:-1], tmp_path / "check.npz", scenes=0)
    check = read_model(tmp_path / "check.npz").classifiers["check"]
    used = (
        {"check": check} if fit is fit_check else {"loupe": Loupe.shipped()._replace(check=check)}
    )
    network, unseen = Network(SHIPPED_NETWORK), np.asarray(page.image)
    assert len(NetMethod(network).find_words(unseen)) == 6
    checked = NetMethod(network, min_score=0, **used).find_words(unseen)
    large = [word.score for word in checked if word.box[1] < 150]
    small = [word.score for word in checked if word.box[1] > 150]
    assert min(large) > max(small)
    assert np.mean(small) < 0.5 < min(large)


def test_a_piece_counts_as_text_only_in_a_long_run():
    words = [Word(box_polygon(box)) for box in [(0, 0, 50, 10), (0, 40, 200, 50)]]
    whole, piece, piece_of_run = (0, 0, 50, 10), (0, 0, 15, 10), (0, 40, 60, 50)
    candidates = shapes([box_polygon(box) for box in (whole, piece, piece_of_run)])
    assert _merits(candidates, words).tolist() == [1, 0, 0.5]
