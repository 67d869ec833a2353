"""Perfect maps, as training draws them, must decode to the words that they were drawn from."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pages import Page

from textloc import Word
from textloc.geometry import bounding_box, box_polygon, iou_matrix, ribbon
from textloc.methods.net import runtime
from textloc.methods.net.decoding import decode
from textloc.methods.net.maps import Maps

pytest.importorskip("torch", reason="needs the train extra")
from textloc.training.net.outlines import Outlines
from textloc.training.net.targets import draw_targets


def round_trip(polygons):
    targets = draw_targets(Outlines.of([Word(p) for p in polygons], exact=True), (384, 384))
    return [c.polygon for c in decode(Maps(16 * targets.core - 8, targets.shape, targets.shape))]


@given(st.floats(20, 70), st.floats(0.8, 4), st.floats(-180, 180))
def test_a_straight_word_at_any_angle(height, aspect, degrees):
    page = Page(384, 384)
    page.words = [box_polygon(np.array([-aspect, -1, aspect, 1]) * height / 2 + 192)]
    (found,) = round_trip(page.tilt(degrees).words)
    assert iou_matrix([found], page.words).item() > 0.65
    assert np.hypot(*(found[0] - page.words[0][0])) < 0.3 * height


@pytest.mark.parametrize("sweep", [70, 180, 280])
@pytest.mark.parametrize("smile", [False, True])
def test_an_arc_is_followed_from_its_start(sweep, smile):
    angles = np.radians(np.linspace(-sweep / 2, sweep / 2, 15))
    spokes = np.column_stack([np.sin(angles), np.cos(angles) * (1 if smile else -1)])
    inner, outer = 192 + 110 * spokes, 192 + 140 * spokes
    arc = ribbon(inner, outer) if smile else ribbon(outer, inner)
    (found,) = round_trip([arc])
    assert iou_matrix([found], [arc]).item() > 0.8
    assert np.hypot(*(found[0] - arc[0])) < 13


@pytest.mark.parametrize(("length", "room"), [(60, 3), (120, 6), (180, 9), (300, 9)])
def test_a_longer_word_has_more_room_at_its_ends_up_to_a_limit(length, room):
    (found,) = round_trip([box_polygon((40, 100, 40 + length, 160))])
    assert bounding_box(found)[::2] == pytest.approx((40 - room, 40 + length + room), abs=1)


def test_touching_words_come_apart():
    words = [box_polygon((x, y, x + 60, y + 14)) for y in (100, 114) for x in (100, 160)]
    assert (iou_matrix(round_trip(words), words).diagonal() > 0.75).all()


def test_tiles_give_the_maps_of_one_run(monkeypatch):
    page = Page(700, 600).write(120, 230, "ACROSS THE SEAMS", 44)
    network, pixels = runtime.Network(runtime.SHIPPED_NETWORK), np.asarray(page.image)
    whole = network(pixels)
    monkeypatch.setattr(runtime, "_LARGEST_RUN", 0)
    monkeypatch.setattr(runtime, "_TILE", 256)
    tiled = network(pixels)
    assert (whole.core > 0).sum() > 500
    assert ((whole.core > 0) != (tiled.core > 0)).sum() < 0.08 * (whole.core > 0).sum()
