"""Deciding from outlines alone which detection continues which track.

Points and motions are complex numbers here, x + iy. A fit runs from 0 to 1; its heavy tails
forgive the jolts of a real camera.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textloc import geometry
from textloc.detections import Region
from textloc.errors import OptionError
from textloc.geometry import Points
from textloc.video.tracks import Position, Track, between

LONGEST_GAP = 1.0  # seconds for which unseen text may come back as the same track

# How far text may be from where it is expected: in its heights, plus shares of its travel.
_SLACK, _SLACK_ALONG, _SLACK_ACROSS = 0.5, 0.3, 0.04
# How much its length and its height may change, as logarithms.
_LENGTH_SLACK, _HEIGHT_SLACK = 0.25, 0.2
_RESHAPED = 0.12  # the fit of an outline of quite another height, as when two lines part
_JITTER = 3.0  # pixels
_STALENESS = 7.0  # per second unseen
_SMOOTHING = 0.6  # the weight of the latest step in a velocity
# The reach of a usual jolt of the camera, in text heights, and the price of supposing one.
_JOLT, _JOLT_PRICE, _LONE_JOLT_PRICE = 6.0, 0.8, 8.0
_MOST_JOLTS_TRIED = 60
_LEAST_FIT = 0.002


class _Shape(NamedTuple):
    centre: complex
    direction: complex
    length: float
    height: float

    @classmethod
    def of(cls, polygon: Points) -> _Shape:
        middle = np.mean(geometry.ribbon_edges(polygon), axis=0) @ [1, 1j]
        direction = np.exp(1j * np.angle(middle[-1] - middle[0]))
        length, height = np.abs(np.diff(middle)).sum(), geometry.text_height(polygon)
        return cls(middle.mean(), direction, length + _JITTER, height + _JITTER)


class Course:
    """Where one piece of text has been, and how fast it is going."""

    def __init__(self, first: Position) -> None:
        self.positions = [first]
        self.velocity: complex | None = None  # pixels a second
        self.carried = 0j  # by the camera's jolts, since it was last seen

    def heading_for(self, time: float) -> complex:
        """Where its centre would be at `time`, if it went on as it was going."""
        since, polygon = self.positions[-1]
        return complex(*polygon.mean(axis=0)) + (self.velocity or 0) * (time - since)

    def extend(self, position: Position, step: complex) -> None:
        """Add a later position, which is `step` away from the last."""
        latest = step / (position.time - self.positions[-1].time)
        before = latest if self.velocity is None else self.velocity
        self.velocity, self.carried = before + _SMOOTHING * (latest - before), 0j
        self.positions.append(position)


class Link(NamedTuple):
    """A course, the detection that continues it, its step, and how much of that was unforeseen."""

    course: int
    detection: int
    step: complex
    surprise: complex


def link_tracks(frames: Iterable[tuple[float, Sequence[Region]]]) -> list[Track]:
    """Tracks from each frame's time and its words or lines, with no need for its pixels.

    Where text was missed in a few frames, its positions are filled in.
    """
    times: list[float] = []
    scores: dict[Course, list[float]] = {}
    live: list[Course] = []
    pans: list[complex] = []  # how far the text as a whole moved into each frame
    drift = 0j
    for time, regions in frames:
        if times and time <= times[-1]:
            raise OptionError(f"frames must come in order of time, but {time} follows {times[-1]}")
        elapsed = time - times[-1] if times else 0
        times.append(time)
        live = [course for course in live if time - course.positions[-1].time <= LONGEST_GAP]
        links = match(live, time, [region.polygon for region in regions], drift=drift)
        if len(links) > 1:
            jolt = _median([link.surprise for link in links])
            for course in live:
                course.carried += jolt
        if links:
            drift = _median([s / (time - live[c].positions[-1].time) for c, _, s, _ in links])
        steps = [step for c, _, step, _ in links if live[c].positions[-1].time == times[-2]]
        pans.append(_median(steps) if steps else drift * elapsed)
        linked = {link.detection: link for link in links}
        for index, region in enumerate(regions):
            position = Position(time, region.polygon)
            if link := linked.get(index):
                (course := live[link.course]).extend(position, link.step)
            else:
                live.append(course := Course(position))
            scores.setdefault(course, []).append(region.score)
    clock, path = np.array(times), np.cumsum(pans)
    return [_track(number, *item, clock, path) for number, item in enumerate(scores.items())]


def match(
    courses: Sequence[Course],
    time: float,
    polygons: Sequence[Points],
    *,
    drift: complex = 0j,
    allowed: NDArray[np.bool_] | None = None,
    least_fit: float = _LEAST_FIT,
) -> list[Link]:
    """Pair courses with the outlines seen at `time`, for the best fit overall.

    Args:
        drift: the velocity of a course that has none of its own yet.
        allowed: which course (row) may take which outline.
    """
    if not courses or not polygons:
        return []
    from scipy.optimize import linear_sum_assignment  # Slow, and redacting photos never needs it.

    pairs = _Pairs(courses, time, polygons, drift)
    fits = pairs.fits() * (1 if allowed is None else allowed)
    fits[fits < least_fit] = 0
    surprises = np.where(pairs.new, pairs.offsets, pairs.misses(0))
    steps = pairs.foreseen + surprises
    chosen = zip(*linear_sum_assignment(np.sqrt(fits), maximize=True), strict=True)
    return [Link(c, d, steps[c, d], surprises[c, d]) for c, d in chosen if fits[c, d]]


class _Pairs:
    """Each course (rows) against each outline (columns)."""

    def __init__(
        self, courses: Sequence[Course], time: float, polygons: Sequence[Points], drift: complex
    ) -> None:
        shapes = [_Shape.of(course.positions[-1].polygon) for course in courses]
        centre, self.direction, length, height = map(np.vstack, zip(*shapes, strict=True))
        centres, _, lengths, heights = map(np.array, zip(*map(_Shape.of, polygons), strict=True))
        age = np.vstack([time - course.positions[-1].time for course in courses])
        self.new = np.vstack([course.velocity is None for course in courses])
        self.fresh = age == age.min()
        self.travel = age * np.vstack(
            [drift if c.velocity is None else c.velocity for c in courses]
        )
        self.foreseen = self.travel + np.vstack([course.carried for course in courses])
        self.offsets = centres - centre - self.foreseen
        self.growth = np.abs(lengths - length)
        self.slack = _SLACK * np.minimum(height, 2 * length)
        self.reach = _JOLT * height.mean() + np.abs(self.travel[self.fresh]).mean()
        self.likeness = (
            _falloff((np.log(heights / height) / _HEIGHT_SLACK) ** 2).clip(_RESHAPED)
            / (1 + (np.log(lengths / length) / _LENGTH_SLACK) ** 2)
            * np.exp(-_STALENESS * age)
        )

    def fits(self) -> NDArray[np.float64]:
        """How well each pair fits, with or without the jolt that explains the most of them."""
        jolts = self.offsets[(self.likeness > 0.25) & (np.abs(self.offsets) < 3 * self.reach)]
        jolt = max([0j, *jolts[np.argsort(np.abs(jolts))[:_MOST_JOLTS_TRIED]]], key=self._support)
        lenience = np.where(self.new, 2, 1)
        jolted, steady = self._fit(jolt, lenience), self._fit(0j, lenience)
        if self.new.all() or (self._fit(jolt, 1) > 0.18).sum() > 1:
            return np.maximum(jolted, steady / 4)
        # Any one pair can be explained by some jolt.
        return np.maximum(jolted * np.exp(-_LONE_JOLT_PRICE * abs(jolt) / self.reach), steady)

    def misses(self, jolt: complex) -> NDArray[np.complex128]:
        """The offsets, less what is explained by text growing at one end as it enters the frame."""
        turned = (self.offsets - jolt) / self.direction
        explained = turned.real.clip(-0.4 * self.growth, 0.4 * self.growth)
        return (turned - explained) * self.direction

    def _support(self, jolt: complex) -> float:
        fit = self._fit(jolt, 0.6)
        price = _JOLT_PRICE * (0.3 if self.new.all() else 1) * abs(jolt) / self.reach
        return min(fit.max(axis=0).sum(), fit.max(axis=1).sum()) * np.exp(-price)

    def _fit(self, jolt: complex, lenience: NDArray | float) -> NDArray[np.float64]:
        travel = self.travel + jolt * self.fresh
        miss = self.misses(jolt) * np.exp(-1j * np.angle(travel)) / lenience
        along = miss.real / (self.slack + _SLACK_ALONG * np.abs(travel))
        across = miss.imag / (self.slack + _SLACK_ACROSS * np.abs(travel))
        return self.likeness * _falloff(along**2 + across**2)


def _falloff(squared: NDArray[np.float64]) -> NDArray[np.float64]:
    return (1 + squared / 4) ** -3


def _median(motions: Sequence[complex]) -> complex:
    return complex(np.median(np.real(motions)), np.median(np.imag(motions)))


def _track(
    number: int, course: Course, scores: list[float], times: NDArray, path: NDArray
) -> Track:
    """The course with its gaps filled in; it sways there as the `path` of the other text does."""
    positions = course.positions[:1]
    for before, after in pairwise(course.positions):
        first, last = ends = times.searchsorted([before.time, after.time])
        for frame in range(first + 1, last):
            time, polygon = between(before, after, float(times[frame]))
            sway = path[frame] - np.interp(time, times[ends], path[ends])
            positions.append(Position(time, np.add(polygon, (sway.real, sway.imag))))
        positions.append(after)
    end = times[min(int(times.searchsorted(positions[-1].time)) + 1, len(times) - 1)]
    return Track(number, positions[0].time, float(end), float(np.mean(scores)), tuple(positions))
