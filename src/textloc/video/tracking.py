"""From a video to its tracks: detect now and then, and follow the text in between."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count, pairwise

import numpy as np
import shapely

from textloc import geometry
from textloc.detections import Detections, Line, Word
from textloc.detector import Detector
from textloc.errors import OptionError, VideoError
from textloc.extraction.patches import ribbon_size
from textloc.files import StrPath
from textloc.images import Pixels
from textloc.options import INTERVAL, Level, check_choice
from textloc.video.appearance import Appearance
from textloc.video.following import Follower, Moment, carry
from textloc.video.frames import Frame, Video, Watch
from textloc.video.linking import LONGEST_GAP, match
from textloc.video.tracks import Track

Detect = Callable[[Pixels], Detections]

# Levels by which a frame must change to be followed anew, and to be searched anew.
_STIR, _CHANGE = 5, 12
_PAST_SECONDS, _PAST_FRAMES = 1.0, 64
_STRIDE = 0.14  # seconds
_RIVALS = 5  # the nearest young tracks, which a lost one is compared with
_LEAST_FIT_IF_ALIKE = 1e-10
_STILL_ALIKE = 0.93  # A picture with this likeness is not worth renewing.
_LONGEST_UNDETECTED = 3.0  # seconds
_BRIEFEST = 0.11  # seconds; no one can read what is gone sooner
_SURELY_TEXT = 1.0  # seconds of being detected


def track_text(
    video: StrPath,
    detector: Detect | None = None,
    *,
    level: Level = "lines",
    interval: float = INTERVAL,
    snapshots: bool = False,
    watch: Watch = iter,
) -> Iterator[Track]:
    """Each line or word of a video as a track, soon after it leaves the screen.

    A file that is cut short gives the tracks so far, and then a `VideoError`.

    Args:
        detector: by default, `Detector()`.
        interval: the most seconds between two searches of a changing picture, and so the briefest
            text that is sure to be seen. With 0, every frame is searched, changed or not.
        snapshots: keep each track's sharpest view, for cropping or reading.
        watch: wraps the frames, say in a progress bar.
    """
    check_choice("level", level, Level)
    if not interval >= 0:
        raise OptionError(f"the interval must be 0 or more seconds, not {interval}")
    with Video(video) as opened:
        tracker = _Tracker(detector or Detector(), level, interval, snapshots)
        try:
            for frame in watch(opened):
                yield from tracker.advance(frame)
        except VideoError:
            yield from tracker.finish()
            raise
        yield from tracker.finish()


class _Tracker:
    def __init__(self, detect: Detect, level: Level, interval: float, snapshots: bool) -> None:
        self._detect, self._level, self._interval = detect, level, interval
        self._snapshots = snapshots
        self._followers: list[Follower] = []
        self._past: deque[Moment] = deque(maxlen=_PAST_FRAMES)
        self._times: deque[float] = deque(maxlen=8 * _PAST_FRAMES)  # for filling in gaps
        self._searched: Moment | None = None
        self._unsearched: Frame | None = None
        self._unfollowed: list[Moment] = []  # from the last frame that was followed
        self._numbers = count()

    def advance(self, frame: Frame) -> Iterator[Track]:
        """Take the next frame, and give the tracks that are over."""
        view, before = frame.view(), self._past[-1].view if self._past else None
        if before is not None and not view.differs(before, _STIR):
            view = before
        self._past.append(now := Moment(frame.time, frame.end, view))
        while now.time - self._past[0].end > max(_PAST_SECONDS, self._interval):
            self._past.popleft()
        self._times.append(now.time)
        self._unfollowed.append(now)
        self._unsearched = frame
        last = self._searched
        due = last is None or (now.end - last.time > self._interval and self._has_changed())
        if due or self._interval == 0:
            self._search(frame)
        elif now.end - self._unfollowed[0].time > _STRIDE:
            self._follow()
        yield from self._retire([one for one in self._followers if self._is_over(one, now)])

    def finish(self) -> Iterator[Track]:
        """Give the tracks that last until the end."""
        self._follow()
        if self._unsearched is not None and self._has_changed():
            self._search(self._unsearched)
        yield from self._retire(self._followers)

    def _has_changed(self) -> bool:
        view, last = self._past[-1].view, self._searched
        return last is None or (view is not last.view and view.differs(last.view, _CHANGE))

    def _follow(self) -> None:
        """Bring every follower up to the latest frame: in one stride, or else frame by frame."""
        moments, self._unfollowed = self._unfollowed, self._unfollowed[-1:]
        if len(moments) < 2:
            return
        hidden = [one for one in self._followers if not one.visible]
        shown = [one for one in self._followers if one.visible]
        lagging = _stride(shown, moments) if len(moments) > 2 else shown
        for step in pairwise(moments):
            for one in _stride([one for one in lagging if one.visible], step):
                one.visible = False
        now = moments[-1]
        for one in hidden if now.view is not moments[0].view else ():
            back = now.time - one.end <= one.patience and one.pin.shows_in(now.view)
            # Once other text has taken its place, it can come back only as a sequel.
            if back and all(o.end <= one.end for o in self._overlapping(one.pin.polygon)):
                one.record(now, self._times)

    def _search(self, frame: Frame) -> None:
        self._follow()
        found, now = self._detect(frame.pixels), self._past[-1]
        lines = found.lines if self._level == "lines" else [Line.of([word]) for word in found]
        shown = [one for one in self._followers if one.visible]
        claimed, unclaimed = _share_out(lines, shown)
        for one in shown:
            one.detected = False
            if one in claimed:
                self._update(one, claimed[one], frame)
        for line in unclaimed:
            self._admit(line, frame)
        self._rejoin()
        self._searched, self._unsearched = now, None

    def _update(self, follower: Follower, line: Line, frame: Frame) -> None:
        """Give a follower the detection that lies on it."""
        now, pin = self._past[-1], follower.pin
        (length, height), new_length = ribbon_size(pin.polygon), ribbon_size(line.polygon)[0]
        longer = new_length > length + height / 2
        if longer and pin.at_rest and self._searched is not None:
            whole = Follower(line, now)
            whole.trace_back(self._past, self._searched.time)
            if whole.start > max(self._searched.time, self._past[0].time, follower.start):
                # The rest of it has only just appeared: "Stop" has become "Stop here".
                follower.stop_at(whole.start)
                follower.visible, follower.detected = False, True
                self._followers.append(whole)
                self._offer(whole, line, frame, whole.pin.appearance)
                return
        complete = new_length > 0.8 * length - height / 2
        worn = pin.likeness < _STILL_ALIKE and now.time - follower.pictured > INTERVAL / 2
        renew = complete and (longer or pin.at_rest or worn)
        if not renew and not self._snapshots:
            follower.confirm(line, now, None)
            return
        appearance = Appearance(now.view, line.polygon)
        # Text at rest keeps its first picture, or a slow dissolve would lead it to other text.
        if pin.at_rest and not longer:
            renew = renew and appearance.sharpness > 1.5 * pin.appearance.sharpness
        follower.confirm(line, now, appearance if renew else None)
        self._offer(follower, line, frame, appearance)

    def _admit(self, line: Line, frame: Frame) -> None:
        """Start a track, from the frame in which its text first showed."""
        follower = Follower(line, self._past[-1])
        # Part of a longer caption matches that caption too, but began only when it ended.
        former = [one for one in self._overlapping(line.polygon) if not one.visible]
        follower.trace_back(self._past, max((one.end for one in former), default=0))
        self._followers.append(follower)
        self._offer(follower, line, frame, follower.pin.appearance)

    def _rejoin(self) -> None:
        """Join young tracks to lost ones that are the same text."""
        now = self._past[-1]
        lost = [one for one in self._followers if not one.visible]
        young = [
            one for one in self._followers if one.visible and now.time - one.start < 2 * LONGEST_GAP
        ]
        alike = np.zeros((len(lost), len(young)), dtype=bool)
        places = np.array([one.pin.polygon.mean(axis=0) @ [1, 1j] for one in young])
        for row, old in enumerate(lost):
            for column in np.argsort(np.abs(places - old.course.heading_for(now.time)))[:_RIVALS]:
                alike[row, column] = _is_sequel(young[column], old, now)
        if not alike.any():
            return
        courses, polygons = [one.course for one in lost], [one.pin.polygon for one in young]
        for link in match(
            courses, now.time, polygons, allowed=alike, least_fit=_LEAST_FIT_IF_ALIKE
        ):
            young[link.detection].continue_from(lost[link.course], self._times)
            self._followers.remove(lost[link.course])

    def _offer(self, follower: Follower, line: Line, frame: Frame, looks: Appearance) -> None:
        if self._snapshots:
            follower.album.offer(frame.pixels, line, looks.sharpness, at_rest=follower.pin.at_rest)

    def _overlapping(self, polygon: geometry.Points) -> list[Follower]:
        shares = _shares([polygon], [one.pin.polygon for one in self._followers])[0]
        return list(compress(self._followers, shares > 0.5))

    def _is_over(self, follower: Follower, now: Moment) -> bool:
        if follower.visible:
            return not follower.detected and now.time - follower.last_detected > _LONGEST_UNDETECTED
        return now.time - follower.end > follower.patience + min(self._interval, LONGEST_GAP)

    def _retire(self, over: Sequence[Follower]) -> Iterator[Track]:
        self._followers = [one for one in self._followers if one not in over]
        for one in over:
            # What the detector took for text only now and then was not text.
            steady = one.detected_seconds > min(one.missed_seconds / 2, _SURELY_TEXT)
            if steady and (one.end - one.start > _BRIEFEST or one.visible):
                yield one.as_track(next(self._numbers))


def _stride(followers: Sequence[Follower], moments: Sequence[Moment]) -> list[Follower]:
    """Carry followers from the first moment straight to the last, and give those that fail."""
    before, now, frames = moments[0].view, moments[-1], len(moments) - 1
    pins = [one.pin for one in followers]
    found = carry(pins, before, now.view, frames)
    for one in compress(followers, found):
        one.record(now, [moment.time for moment in moments])
    return [one for one, kept in zip(followers, found, strict=True) if not kept]


def _share_out(
    lines: Sequence[Line], followers: Sequence[Follower]
) -> tuple[dict[Follower, Line], list[Line]]:
    """The words that lie on each follower, as a line; and the lines that lie on none.

    It goes word by word, because the same words may be linked differently in the next frame.
    """
    words = [word.polygon for line in lines for word in line.words]
    shares = iter(_shares(words, [one.pin.polygon for one in followers]))
    claims: dict[Follower, list[Word]] = {}
    unclaimed = []
    for line in lines:
        rows = [next(shares) for _ in line.words]
        owners = {i: followers[row.argmax()] for i, row in enumerate(rows) if (row > 0.5).any()}
        if not owners:
            unclaimed.append(line)
        for index, word in enumerate(line.words if owners else ()):
            nearest = min(owners, key=lambda owned: abs(owned - index))
            claims.setdefault(owners[nearest], []).append(word)
    for follower, own in claims.items():
        direction = geometry.reading_direction(follower.pin.polygon)
        own.sort(key=lambda word: word.polygon.mean(axis=0) @ direction)
    return {follower: Line.of(own) for follower, own in claims.items()}, unclaimed


def _shares(first: Sequence[geometry.Points], second: Sequence[geometry.Points]) -> np.ndarray:
    """The area that each pair has in common, as a share of the smaller one's."""
    ours, theirs = geometry.shapes(first), geometry.shapes(second)
    rows, columns, common = geometry.overlaps(ours, theirs)
    smaller = np.minimum(shapely.area(ours)[rows], shapely.area(theirs)[columns])
    shares = np.zeros((len(first), len(second)))
    shares[rows, columns] = common / np.maximum(smaller, 1e-9)
    return shares


def _is_sequel(new: Follower, old: Follower, now: Moment) -> bool:
    """Whether newly found text is text that was lost a moment before."""
    if new.start <= old.start or not -2 * _STRIDE < new.start - old.end <= old.patience:
        return False
    # The detector vouches for there being text, so it may have faded any amount.
    staying = old.pin.appearance.likeness(now.view, old.pin.pose, faintest=0)
    if new.pin.rests_with(old.pin) and staying.is_same(at_rest=True):
        return True
    old_shape, new_shape = (np.divide(*ribbon_size(one.pin.polygon)) for one in (old, new))
    if not 0.6 < old_shape / new_shape < 1.6:
        return False
    looks, at_rest = old.pin.appearance, old.pin.at_rest and new.pin.at_rest
    likeness = looks.likeness(now.view, looks.pose_within(now.view, new.pin.polygon), faintest=0)
    if at_rest and not likeness.warrants_leaving(staying):
        return False
    return likeness.is_same(at_rest=at_rest)
