"""Text in video: tracks, subtitles, annotation and redaction. Files need the `video` extra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from textloc.video.annotation import annotate as annotate
    from textloc.video.captions import read_tracks as read_tracks
    from textloc.video.cues import subtitles as subtitles
    from textloc.video.linking import link_tracks as link_tracks
    from textloc.video.redaction import redact_video as redact_video
    from textloc.video.tracking import track_text as track_text
    from textloc.video.tracks import Track as Track

# Imported on first use, so that the command line can take `names` without loading NumPy.
_HOMES = {
    "Track": "tracks",
    "annotate": "annotation",
    "link_tracks": "linking",
    "read_tracks": "captions",
    "redact_video": "redaction",
    "subtitles": "cues",
    "track_text": "tracking",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
