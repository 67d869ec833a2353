"""One piece of text, followed through a video."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from textloc import geometry
from textloc.detections import Line
from textloc.geometry import Points
from textloc.images import Pixels


class Position(NamedTuple):
    """Where the text is in the frame shown at `time` seconds: a ribbon, in upright pixels."""

    time: float
    polygon: Points


class Snapshot(NamedTuple):
    """The part of a frame around some text, and that text's outlines within it.

    For text that stays put, `blended` is the mean of several frames, in which whatever moves
    behind the letters is smoothed away. For other text it is `pixels`.
    """

    pixels: Pixels
    line: Line
    blended: Pixels


@dataclass(frozen=True, eq=False)
class Track:
    """Text that is on screen from `start` until `end`, in seconds from the start of the video.

    Attributes:
        id: the track's number, from 0.
        score: the mean score of its detections.
        positions: its outline in each of its frames.
        sharpest: its clearest view, if snapshots were asked for.
        text: what it says, once it has been read.
    """

    id: int
    start: float
    end: float
    score: float
    positions: tuple[Position, ...] = field(repr=False)
    sharpest: Snapshot | None = field(default=None, repr=False)
    text: str | None = None

    def at(self, time: float) -> Points:
        """The outline in the frame that is on screen at `time`, or in the track's nearest."""
        after = bisect_right(self.positions, time, key=lambda position: position.time)
        return self.positions[max(after - 1, 0)].polygon

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: `track`, `start`, `end`, `score`, any `text`, and `positions`."""
        positions = [
            {"time": round(time, 3), "polygon": polygon.round(1).tolist()}
            for time, polygon in self.positions
        ]
        times = {"start": round(self.start, 3), "end": round(self.end, 3)}
        text = {} if self.text is None else {"text": self.text}
        score = round(self.score, 4)
        return {"track": self.id, **times, "score": score, **text, "positions": positions}


def between(before: Position, after: Position, time: float) -> Position:
    """Where text that moved steadily from one position to the other was at `time`."""
    first, second = before.polygon, after.polygon
    if first.shape != second.shape:
        first, second = geometry.best_quad(first), geometry.best_quad(second)
    share = (time - before.time) / (after.time - before.time)
    return Position(time, first + share * (second - first))
