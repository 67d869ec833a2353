"""Hiding the text in every frame of a video.

Every frame that has changed is searched. Text found in one frame is also followed into the frames
before and after it, so that a frame in which the detector misses it does not give it away.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import shapely

from textloc import geometry
from textloc.detections import Detections, Line
from textloc.extraction.redaction import check_cover, grown, redact
from textloc.extraction.thorough import thorough_detector
from textloc.files import StrPath
from textloc.images import Pixels
from textloc.options import REDACTION_MARGIN, Cover
from textloc.video.appearance import UNMOVED, Appearance, posed
from textloc.video.following import Pin, carry
from textloc.video.frames import Frame, Watch
from textloc.video.views import View
from textloc.video.writing import rewrite

# Seconds from a detection for which its cover stays while the text can be followed, and for which
# it stays once the text cannot be, as in a fade or a blur.
_FOLLOWED, _BLIND = 1.0, 0.2
_MOST_FRAMES_HELD = 40
_STIR = 3  # levels of brightness or colour
_COVERED = 0.98


class _Shot:
    """A frame that waits to be written, and the text to hide in it."""

    def __init__(self, frame: Frame, view: View, detected: tuple[Line, ...]) -> None:
        self.frame, self.view, self.detected = frame, view, detected
        self.hidden = list(detected)
        self._boxes = np.reshape([line.box for line in detected], (-1, 4))

    def hide(self, line: Line) -> None:
        self.hidden.append(line)
        self._boxes = np.vstack([self._boxes, line.box])

    def covers(self, line: Line, margin: float) -> bool:
        shape, box = geometry.shapes([line.polygon])[0], line.box
        meets = ((self._boxes[:, :2] < box[2:]) & (self._boxes[:, 2:] > box[:2])).all(axis=1)
        near = [grown(self.hidden[index], margin) for index in np.flatnonzero(meets)]
        return shape.intersection(shapely.union_all(near)).area >= _COVERED * shape.area


class _Echo:
    """A detected line on its way through the frames on one side of its own."""

    def __init__(self, line: Line, source: _Shot) -> None:
        self._line, self._view = line, source.view
        self._pin = Pin(Appearance(source.view, line.polygon), UNMOVED)
        self._found = self._seen = source.frame.time

    def reach(self, shot: _Shot, margin: float) -> bool:
        """Cover it in the next shot, unless it has died away or is covered there already."""
        time = shot.frame.time
        if carry([self._pin], self._view, shot.view)[0]:
            self._seen, self._view = time, shot.view
        elif self._pin.is_under_way:
            self._pin.move(self._pin.pose + np.outer(self._pin.step, [0, 0, 1]), 1)
        if abs(time - self._found) > _FOLLOWED or abs(time - self._seen) > _BLIND:
            return False
        words = tuple(
            replace(w, polygon=posed(w.polygon, self._pin.pose)) for w in self._line.words
        )
        line = Line(self._pin.polygon, self._line.score, words)
        if shot.covers(line, margin):
            return False
        shot.hide(line)
        return True


def redact_video(
    source: StrPath,
    destination: StrPath,
    detector: Callable[[Pixels], Detections] | None = None,
    *,
    cover: Cover = "fill",
    margin: float = REDACTION_MARGIN,
    watch: Watch = iter,
) -> None:
    """Write `source` with its text hidden. `textloc.extraction.redact` explains the options."""
    check_cover(cover, margin)
    detect = detector or thorough_detector()

    def paint(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Pixels]]:
        for shot in _spread(_searched(frames, detect), margin):
            found = Detections(tuple(shot.hidden), shot.view.width, shot.view.height)
            yield shot.frame, redact(shot.frame.pixels, found, cover=cover, margin=margin)

    rewrite(source, destination, paint, watch)


def _searched(frames: Iterable[Frame], detect: Callable[[Pixels], Detections]) -> Iterator[_Shot]:
    last: _Shot | None = None
    for frame in frames:
        view = frame.view()
        if last is None or view.differs(last.view, _STIR):
            last = _Shot(frame, view, detect(frame.pixels).lines)
            del frame.pixels  # It is twice the size of the stored frame, and many frames are held.
        yield _Shot(frame, last.view, last.detected)


def _spread(shots: Iterable[_Shot], margin: float) -> Iterator[_Shot]:
    """The shots, each once the text of its neighbours has been carried into it."""
    held: deque[_Shot] = deque()
    echoes: list[_Echo] = []
    for shot in shots:
        if held and shot.view is not held[-1].view:
            before = held[-1]
            echoes += [
                _Echo(one, before) for one in before.detected if not shot.covers(one, margin)
            ]
            for line in shot.detected:
                if not before.covers(line, margin):
                    echo = _Echo(line, shot)
                    all(echo.reach(earlier, margin) for earlier in reversed(held))
        echoes = [echo for echo in echoes if echo.reach(shot, margin)]
        held.append(shot)
        while len(held) > _MOST_FRAMES_HELD or shot.frame.time - held[0].frame.end > _FOLLOWED:
            yield held.popleft()
    yield from held
