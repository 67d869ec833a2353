"""Text in video: tracks, subtitles, annotation and redaction. Files need the `video` extra."""

from textloc.video.annotation import annotate
from textloc.video.captions import read_tracks
from textloc.video.cues import subtitles
from textloc.video.linking import link_tracks
from textloc.video.redaction import redact_video
from textloc.video.tracking import track_text
from textloc.video.tracks import Track

__all__ = [
    "Track",
    "annotate",
    "link_tracks",
    "read_tracks",
    "redact_video",
    "subtitles",
    "track_text",
]
