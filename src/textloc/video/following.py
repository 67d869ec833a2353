"""Following text from frame to frame by its looks, between the frames that are searched."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from textloc.detections import Line
from textloc.geometry import Points
from textloc.video.appearance import UNMOVED, Appearance, Likeness, Pose, fit_pose, posed
from textloc.video.linking import LONGEST_GAP, Course
from textloc.video.snapshots import Album
from textloc.video.tracks import Position, Track, between
from textloc.video.views import Places, Plane, View

_PLAINLY_UNMOVED = 0.97  # a likeness that needs no search for a better pose
_GAIN_TO_MOVE = 0.02  # so that a caption is not dragged along by what passes behind it
_FRAMES_TO_SETTLE = 8
_CLEAR_MOVE = 0.1  # pixels a frame
_UNLIKE = Likeness(0, 0, 0)
_RESTING_STEP = 0.2  # seconds between the positions of text at rest


class Moment(NamedTuple):
    """A frame's times and its picture."""

    time: float
    end: float
    view: View


@dataclass
class Pin:
    """An appearance, and its pose in the last view that showed it."""

    appearance: Appearance
    pose: Pose
    step: tuple[float, float] = (0, 0)  # its last move in one frame
    likeness: float = 1.0
    resting: int = _FRAMES_TO_SETTLE  # frames since it last moved; new text is presumed at rest

    @property
    def at_rest(self) -> bool:
        """Whether it stays put, as a caption does."""
        return self.resting >= _FRAMES_TO_SETTLE

    @property
    def is_settled(self) -> bool:
        """Whether it has been seen to stay put, and so needs good reason to leave."""
        return self.resting >= 2 * _FRAMES_TO_SETTLE

    @property
    def is_under_way(self) -> bool:
        """Whether its last move was a clear one."""
        return self.resting == 0 and math.hypot(*self.step) > _CLEAR_MOVE

    def move(self, pose: Pose, frames: int) -> None:
        """Take the pose that it has that many frames on."""
        if pose is self.pose:
            self.step, self.resting = (0, 0), self.resting + frames
        else:
            x, y = (pose - self.pose) @ [*self.appearance.polygon.mean(axis=0), 1] / frames
            self.pose, self.step, self.resting = pose, (x, y), 0

    @property
    def polygon(self) -> Points:
        """The outline, where it is now."""
        outline = self.appearance.polygon
        return outline if self.pose is UNMOVED else posed(outline, self.pose)

    @property
    def landmarks(self) -> Places:
        """Corners of its letters, where they are now."""
        return posed(self.appearance.landmarks, self.pose).astype(np.float32)

    def rests_with(self, other: Pin) -> bool:
        """Whether both stay put, in the same place."""
        apart = math.dist(self.polygon.mean(axis=0), other.polygon.mean(axis=0))
        return self.at_rest and other.at_rest and apart < self.appearance.height

    def shows_in(self, view: View) -> bool:
        """Whether the view has the same text, just where it was."""
        return self.appearance.likeness(view, self.pose).is_same(at_rest=self.at_rest)


def carry(pins: Sequence[Pin], before: View, after: View, frames: int = 1) -> list[bool]:
    """Move each pin into a view that many frames away, and say which were found there."""
    if after is before:
        for pin in pins:
            pin.move(pin.pose, frames)
        return [True] * len(pins)
    # Text that is under way is unlikely to have stopped, so only its new place is looked at.
    staying = [
        _UNLIKE if pin.is_under_way else pin.appearance.likeness(after, pin.pose) for pin in pins
    ]
    doubtful = [index for index, like in enumerate(staying) if like.overall < _PLAINLY_UNMOVED]
    poses: dict[int, Pose | None] = {}
    for plane in {pins[index].appearance.plane for index in doubtful}:
        group = [index for index in doubtful if pins[index].appearance.plane == plane]
        flows = _flow([pins[i] for i in group], before.planes[plane], after.planes[plane], frames)
        poses.update(zip(group, flows, strict=True))
    found = []
    for index, (pin, likeness) in enumerate(zip(pins, staying, strict=True)):
        pose, looks = pin.pose, pin.appearance
        if (flowed := poses.get(index)) is not None:
            moving = looks.likeness(after, flowed)
            better = moving.overall > likeness.overall + _GAIN_TO_MOVE
            if better and (not pin.is_settled or moving.warrants_leaving(likeness)):
                pose, likeness = flowed, moving
        found.append(likeness.is_same(at_rest=pin.at_rest and pose is pin.pose))
        if found[-1]:
            pin.move(pose, frames)
            pin.likeness = likeness.overall
    return found


def _flow(pins: Sequence[Pin], before: Plane, after: Plane, frames: int) -> list[Pose | None]:
    """Each pin's pose by the optical flow of its landmarks, found in one go."""
    starts = [pin.landmarks for pin in pins]
    guesses = [at + np.multiply(pin.step, frames) for pin, at in zip(pins, starts, strict=True)]
    ends, found = before.flow(after, np.concatenate(starts), np.concatenate(guesses, dtype="f4"))
    cuts = np.cumsum([len(start) for start in starts])[:-1]
    poses: list[Pose | None] = []
    for pin, start, end, good in zip(
        pins, starts, np.split(ends, cuts), np.split(found, cuts), strict=True
    ):
        if not good.any():
            poses.append(None)
            continue
        start, end = start[good], end[good]
        moves = end - start
        stray = np.hypot(*(moves - np.sort(moves, axis=0)[len(moves) // 2]).T)
        agreed = stray <= 2.5 * np.sort(stray)[len(stray) // 2] + 0.3
        step = fit_pose(start[agreed], end[agreed])
        poses.append(step @ np.vstack([pin.pose, [0, 0, 1]]))
    return poses


class Follower:
    """A track in the making.

    Attributes:
        visible: its text shows in the latest frame.
        detected: the detector found it the last time that it looked.
        end: when the last frame that showed it ends.
    """

    def __init__(self, line: Line, now: Moment) -> None:
        self.pin = Pin(Appearance(now.view, line.polygon), UNMOVED)
        self.course = Course(Position(now.time, line.polygon))
        self._seen, self.end, self.last_detected = now.time, now.end, now.time
        self.pictured = now.time
        self.visible = self.detected = True
        self.detected_seconds, self.missed_seconds = now.end - now.time, 0.0
        self._score_total, self._detections = line.score, 1
        self.album = Album()

    @property
    def start(self) -> float:
        """When the first frame that showed it begins."""
        return self.course.positions[0].time

    @property
    def patience(self) -> float:
        """The seconds for which it may be hidden. Things in a scene outlast a caption's pause."""
        return LONGEST_GAP if self.pin.at_rest else 1.5 * LONGEST_GAP

    def record(self, now: Moment, skipped: Iterable[float] = ()) -> None:
        """Note that it shows now, and fill in its place at the times `skipped` on the way."""
        last, position = self.course.positions[-1], Position(now.time, self.pin.polygon)
        if self.pin.resting == 0:
            rested = Position(max(last.time, self._seen), last.polygon)
            gap = [between(rested, position, t) for t in skipped if rested.time < t < now.time]
            self.course.extend(position, complex(*position.polygon.mean(0) - last.polygon.mean(0)))
            self.course.positions[-1:-1] = gap
        elif now.end - last.time > _RESTING_STEP:
            self.course.extend(position, 0j)
        seconds = now.end - (self.end if self.visible else now.time)
        if self.detected:
            self.detected_seconds += seconds
        else:
            self.missed_seconds += seconds
        self._seen, self.end, self.visible = now.time, now.end, True

    def confirm(self, line: Line, now: Moment, appearance: Appearance | None) -> None:
        """Take a detection of it, and with an `appearance`, that detection's outline as well."""
        self.detected, self.last_detected = True, now.time
        self._score_total += line.score
        self._detections += 1
        if appearance is not None:
            self.pin = replace(self.pin, appearance=appearance, pose=UNMOVED)
            self.pictured = now.time
            if self.course.positions[-1].time == now.time:
                self.course.positions[-1] = Position(now.time, line.polygon)

    def trace_back(self, past: Sequence[Moment], since: float) -> None:
        """Find its first frame in `past`, which ends with the present, and none before `since`."""
        pin, later, earlier = replace(self.pin), past[-1], []
        for moment in islice(reversed(past), 1, None):
            if moment.time < since:
                break
            if not carry([pin], later.view, moment.view)[0]:
                break
            earlier.append(Position(moment.time, pin.polygon))
            later = moment
        self.course.positions[:0] = reversed(earlier)
        if pin.pose is not UNMOVED:
            self.pin.resting = 0

    def continue_from(self, former: Follower, times: Iterable[float]) -> None:
        """Take over the track of the same text, lost earlier, and fill in the `times` between."""
        last = former.course.positions[-1]
        later = [position for position in self.course.positions if position.time > last.time]
        gap = [
            between(last, later[0], t) for t in times if later and former.end <= t < later[0].time
        ]
        self.course.positions = former.course.positions + gap + later
        self.detected_seconds += former.detected_seconds
        self.missed_seconds += former.missed_seconds
        self._score_total += former._score_total
        self._detections += former._detections
        clearer = former.pin.appearance.sharpness > self.pin.appearance.sharpness
        if clearer and self.pin.rests_with(former.pin):
            self.pin = former.pin
        self.album = max(self.album, former.album, key=lambda album: album.sharpness)

    def stop_at(self, time: float) -> None:
        """End it where other text took its place."""
        self.course.positions[1:] = [p for p in self.course.positions[1:] if p.time < time]
        self.end = time

    def as_track(self, number: int) -> Track:
        """The finished track."""
        score, positions = self._score_total / self._detections, tuple(self.course.positions)
        return Track(number, self.start, self.end, score, positions, self.album.snapshot())
