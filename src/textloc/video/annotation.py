"""A copy of a video with its tracks drawn on it."""

from collections.abc import Iterable, Iterator

import cv2

from textloc.drawing import WORD_COLOUR, outline
from textloc.files import StrPath
from textloc.images import Pixels
from textloc.video.frames import Frame, Watch
from textloc.video.tracks import Track
from textloc.video.writing import rewrite


def annotate(
    video: StrPath, tracks: Iterable[Track], destination: StrPath, *, watch: Watch = iter
) -> None:
    """Write the video with each track outlined and numbered."""
    waiting = sorted(tracks, key=lambda track: track.start, reverse=True)

    def paint(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Pixels]]:
        shown: list[Track] = []
        for frame in frames:
            while waiting and waiting[-1].start <= frame.time:
                shown.append(waiting.pop())
            shown = [track for track in shown if frame.time < track.end]
            yield frame, _drawn(frame, shown)

    rewrite(video, destination, paint, watch)


def _drawn(frame: Frame, tracks: list[Track]) -> Pixels:
    polygons = [track.at(frame.time) for track in tracks]
    canvas = outline(frame.pixels, polygons)
    size = max(0.4, min(canvas.shape[:2]) / 1200)
    for track, polygon in zip(tracks, polygons, strict=True):
        x, y = polygon[0].astype(int).tolist()
        label, place = str(track.id), (max(x, 0), max(y - 3, int(25 * size)))
        (width, height), _ = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
        corner = place[0] + width, place[1] - height
        cv2.rectangle(canvas, (place[0], place[1] + 2), corner, WORD_COLOUR, cv2.FILLED)
        cv2.putText(canvas, label, place, cv2.FONT_HERSHEY_SIMPLEX, size, (0, 0, 0), 1, cv2.LINE_AA)
    return canvas
