"""Tracks that have been read, as SRT or WebVTT subtitles."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

from textloc.detections import Line
from textloc.layout import reading_order
from textloc.options import SubtitleFormat, check_choice
from textloc.video.tracks import Track

_TOGETHER = 0.2  # seconds within which the lines of one caption come and go
# SRT has no escapes, so what players would take for markup or a time range gets look-alikes.
_SRT_SAFE = str.maketrans("<>{}", "‹›｛｝")


class Cue(NamedTuple):
    """Lines that are on screen together, in reading order."""

    start: float
    end: float
    lines: list[str]


def subtitles(tracks: Iterable[Track], format: SubtitleFormat = "srt") -> str:
    """A subtitle file's text. Tracks that start and end together share a cue."""
    check_choice("format", format, SubtitleFormat)
    blocks = ["WEBVTT\n\n"] if format == "vtt" else []
    for number, (start, end, lines) in enumerate(_cues(tracks), 1):
        text = "\n".join(" ".join(line.split()) for line in lines)
        text = escape(text, quote=False) if format == "vtt" else text.translate(_SRT_SAFE)
        mark = "." if format == "vtt" else ","
        blocks.append(f"{number}\n{_clock(start, mark)} --> {_clock(end, mark)}\n{text}\n\n")
    return "".join(blocks)


def _cues(tracks: Iterable[Track]) -> Iterator[Cue]:
    groups: list[list[Track]] = []
    recent: list[list[Track]] = []
    for track in sorted(filter(_says_something, tracks), key=lambda track: track.start):
        recent = [group for group in recent if track.start - group[0].start < _TOGETHER]
        for group in recent:
            if abs(track.end - group[0].end) < _TOGETHER and track.start < group[0].end:
                group.append(track)
                break
        else:
            groups.append([track])
            recent.append(groups[-1])
    for group in groups:
        texts = {Line(track.positions[0].polygon): track.text or "" for track in group}
        lines = [texts[line] for line in reading_order(list(texts))]
        yield Cue(group[0].start, max(track.end for track in group), lines)


def _says_something(track: Track) -> bool:
    return any(character.isalnum() for character in track.text or "")


def _clock(seconds: float, mark: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{milliseconds:03}"
