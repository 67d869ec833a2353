"""Reading what each track says."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from textloc.errors import OptionError, VideoError
from textloc.extraction.cropping import Cutout
from textloc.extraction.reading import Reader, read_cutouts
from textloc.extraction.tesseract import Tesseract
from textloc.video.tracks import Track

_BATCH = 40  # tracks read at once


def read_tracks(tracks: Iterable[Track], reader: Reader | None = None) -> Iterator[Track]:
    """The tracks with their `text`, each read once, from its snapshot.

    They must come from `track_text(..., snapshots=True)`. The default reader is `Tesseract("eng")`.
    """
    reader = Tesseract() if reader is None else reader
    batch: list[Track] = []
    try:
        for track in tracks:
            batch.append(track)
            if len(batch) == _BATCH:
                yield from _read(batch, reader)
                batch = []
    except VideoError:
        yield from _read(batch, reader)
        raise
    yield from _read(batch, reader)


def _read(tracks: list[Track], reader: Reader) -> Iterator[Track]:
    views = [track.sharpest for track in tracks if track.sharpest is not None]
    if len(views) < len(tracks):
        raise OptionError("tracks can be read only if they were made with snapshots=True")
    cutouts = (Cutout(view.blended, word.polygon) for view in views for word in view.line.words)
    texts = read_cutouts(cutouts, reader)
    for track, view in zip(tracks, views, strict=True):
        yield replace(track, text=" ".join(filter(None, islice(texts, len(view.line.words)))))
