from textloc.geometry import box_polygon
from textloc.video import Track, subtitles
from textloc.video.tracks import Position


def said(text, start, end, y=0):
    return Track(0, start, end, 1, (Position(start, box_polygon([0, y, 200, y + 20])),), text=text)


def test_lines_that_come_and_go_together_share_a_cue():
    tracks = [said("later", 3599.9996, 3661.5), said("below", 1, 2, 30), said("above", 1.1, 2)]
    assert subtitles([*tracks, said("", 5, 6), said("|", 7, 8)]) == (
        "1\n00:00:01,000 --> 00:00:02,000\nabove\nbelow\n\n"
        "2\n01:00:00,000 --> 01:01:01,500\nlater\n\n"
    )


def test_text_stays_text():
    tracks = [said("<i>a --> b\n\n& {c}", 0, 1)]
    assert subtitles(tracks, "vtt") == (
        "WEBVTT\n\n1\n00:00:00.000 --> 00:00:01.000\n&lt;i&gt;a --&gt; b &amp; {c}\n\n"
    )
    assert subtitles(tracks, "srt").splitlines()[2] == "‹i›a --› b & ｛c｝"
