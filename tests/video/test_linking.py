import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textloc.detections import Region
from textloc.errors import OptionError
from textloc.geometry import box_polygon
from textloc.video import link_tracks

SIGN = [box_polygon(box) for box in ([0, 0, 80, 20], [95, 0, 145, 20], [0, 30, 120, 50])]


@given(st.integers(-90, 90), st.integers(-30, 30), st.integers(0, 1000))
def test_words_keep_their_tracks_in_a_fast_shaky_pan(dx, dy, seed):
    rng = np.random.default_rng(seed)
    path = np.cumsum(rng.normal((dx, dy), 4, (12, 2)), axis=0)
    frames = [
        (
            n / 30,
            [Region(SIGN[w] + at) for w in rng.permutation(3) if (n, w) not in [(5, 1), (6, 1)]],
        )
        for n, at in enumerate(path)
    ]
    tracks = link_tracks(frames)
    assert len(tracks) == 3
    for track in tracks:
        on_the_sign = np.array([polygon for _, polygon in track.positions]) - path[:, None]
        assert np.ptp(on_the_sign, axis=0).max() < 1e-6


def test_text_that_is_long_gone_or_far_away_is_new():
    here, there = Region(SIGN[0]), Region(SIGN[0] + 700)
    frames = [[here]] * 5 + [[there]] * 20 + [[here]] * 5
    tracks = link_tracks((n / 10, regions) for n, regions in enumerate(frames))
    assert [(track.start, track.end) for track in tracks] == [(0, 0.5), (0.5, 2.5), (2.5, 2.9)]


def test_no_frames_and_frames_out_of_order():
    assert link_tracks([]) == []
    with pytest.raises(OptionError, match="order of time"):
        link_tracks([(1, []), (1, [])])
