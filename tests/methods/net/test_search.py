import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from pages import Page

import textloc
from textloc.extraction import thorough_detector
from textloc.methods.net.pyramid import Pyramid
from textloc.methods.net.search import search

WHOLE = (0, 0, 1280, 960)


def smaller_views(page, detector):
    method = detector.method
    scan, *others = search(method.network, Pyramid(np.asarray(page.image)), method.plan)
    return [look for look in others if look.scale < scan.scale]


@pytest.mark.parametrize(("x", "y"), [(2, 2), (500, 400), (1110, 890)])
def test_a_second_opinion_is_asked_only_around_the_words(x, y):
    page = Page(*WHOLE[2:]).write(x, y, "EXIT", 64)
    smallest, between = smaller_views(page, textloc.Detector())
    window = shapely.box(*between.window)
    assert smallest.window == WHOLE
    assert window.contains(shapely.Polygon(page.words[0]))
    assert window.area < 0.2 * shapely.box(*WHOLE).area
    assert len(between.candidates) == 1


@pytest.mark.parametrize("effort", ["fast", "balanced"])
@pytest.mark.parametrize(("size", "whole_views"), [(30, 0), (500, 1)])
def test_the_smallest_view_is_taken_only_of_large_text(size, whole_views, effort):
    page = Page(*WHOLE[2:])
    # Bare paper could be the inside of a huge letter, so none is left.
    for y in range(0, 900, 3 * size // 2):
        page.write(10, y, "BUS STOP " * (280 // size + 1), size)
    views = smaller_views(page, textloc.Detector(effort=effort))
    assert sum(look.scale < 0.2 for look in views) == whole_views


@pytest.mark.parametrize("effort", ["fast", "balanced"])
def test_a_scan_without_words_is_followed_by_the_smallest_view_alone(effort):
    detector = textloc.Detector(effort=effort)
    detector.method.plan = replace(detector.method.plan, large_text=math.inf)
    assert [look.window for look in smaller_views(Page(*WHOLE[2:]), detector)] == [WHOLE]


@pytest.mark.parametrize("effort", ["fast", "balanced"])
def test_redaction_takes_every_view_whole(effort):
    page = Page(*WHOLE[2:]).write(500, 400, "EXIT", 64)
    views = smaller_views(page, thorough_detector(effort=effort))
    assert {look.window for look in views} == {WHOLE}


@pytest.mark.parametrize("effort", ["fast", "balanced", "best"])
@pytest.mark.parametrize("size", [40, 80, 160, 240, 320, 440, 600])
def test_no_size_of_word_falls_between_the_views(size, effort):
    page = Page(*WHOLE[2:]).write(60, 100, "BUS", size)
    assert page.matches(textloc.detect(page.image, effort=effort)) == [0]
