"""What the command line needs to know of video, without loading NumPy."""

from typing import Literal

SubtitleFormat = Literal["srt", "vtt"]

INTERVAL = 0.3  # seconds between searches
VIDEO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in (
        *("mp4", "m4v", "mov", "mkv", "webm", "avi", "mpg", "mpeg"),
        *("ts", "mts", "m2ts", "flv", "wmv", "ogv", "3gp", "mxf"),
    )
)
