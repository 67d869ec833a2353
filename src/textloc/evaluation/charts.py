"""The report's pictures, as inline SVG."""

import base64
import io
import math
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from textloc.detections import Region
from textloc.errors import TextlocError
from textloc.evaluation.analysis import Evaluation
from textloc.geometry import Points
from textloc.labels.photo import LabelledPhoto

View = tuple[int, int, int, int]

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f")
_PLOT_LEFT, _PLOT_TOP, _PLOT_SIDE = 52, 12, 360
_PHOTO_SIDE = 900
_CLOSEST_VIEW = 0.4
_EXTENT = 'x="{}" y="{}" width="{}" height="{}"'


def colour(number: int) -> str:
    """The colour of a detector, by its place in the comparison."""
    return _COLOURS[number % len(_COLOURS)]


def precision_recall_chart(evaluations: Sequence[Evaluation]) -> str:
    """A curve for each detector, with a dot at its best threshold and a ring at its own."""
    parts = []
    for step in np.linspace(0, 1, 6):
        (x, bottom), (left, y), (right, top) = _at(step, 0), _at(0, step), _at(1, 1)
        parts += [
            f'<path class="grid" d="M{x},{top}V{bottom}M{left},{y}H{right}"/>',
            f'<text x="{x}" y="{bottom + 18}" text-anchor="middle">{step * 100:.0f}</text>',
            f'<text x="{left - 8}" y="{y + 4}" text-anchor="end">{step * 100:.0f}</text>',
        ]
    x, y = _at(0.5, 0.5)
    parts += [
        f'<text x="{x}" y="{_at(0, 0)[1] + 40}" text-anchor="middle">Recall (%)</text>',
        f'<text transform="rotate(-90)" x="{-y}" y="14" text-anchor="middle">Precision (%)</text>',
    ]
    for number, evaluation in enumerate(evaluations):
        reached = (score for score in evaluation.curve.values() if score.detected)
        points = " ".join("{},{}".format(*_at(s.recall, s.precision)) for s in reached)
        best, now = evaluation.curve[evaluation.best_threshold], evaluation.score
        (x, y), (now_x, now_y) = _at(best.recall, best.precision), _at(now.recall, now.precision)
        parts += [
            f'<polyline class="curve" stroke="{colour(number)}" points="{points}"/>',
            f'<circle class="curve" cx="{now_x}" cy="{now_y}" r="7" stroke="{colour(number)}"/>',
            f'<circle cx="{x}" cy="{y}" r="4" fill="{colour(number)}">'
            f"<title>{escape(evaluation.name)}: {best}</title></circle>",
        ]
    frame = 'class="chart" viewBox="0 0 430 420" role="img" aria-label="Precision against recall"'
    return f"<svg {frame}>{''.join(parts)}</svg>"


def photo_pictures(evaluations: Sequence[Evaluation], index: int) -> Iterator[str]:
    """One photo with each detector's hits, misses and false alarms. Its pixels are stored once."""
    overlaps = (evaluation.overlaps[index] for evaluation in evaluations)
    points = np.concatenate([r.polygon for one in overlaps for r in (*one.truth, *one.found)])
    view, backdrop = _backdrop(evaluations[0].photos[index], points)
    for number, evaluation in enumerate(evaluations):
        yield (
            f'<svg class="photo" viewBox="{" ".join(map(str, view))}" role="img">'
            + (f'<use href="#photo{index}"/>' if number else f'<g id="photo{index}">{backdrop}</g>')
            + "".join(_outlines(evaluation, index))
            + "</svg>"
        )


def _at(recall: float, precision: float) -> tuple[float, float]:
    x, y = _PLOT_LEFT + recall * _PLOT_SIDE, _PLOT_TOP + (1 - precision) * _PLOT_SIDE
    return round(float(x), 1), round(float(y), 1)


def _backdrop(photo: LabelledPhoto, points: Points) -> tuple[View, str]:
    """The part of the photo around `points`, and its picture: a blank if there is no photo."""
    try:
        picture = Image.fromarray(photo.load())
    except TextlocError:
        view = _view_around(points, photo.size or points.max(axis=0).clip(min=1) * 1.1)
        return view, f'<rect {_EXTENT.format(*view)} fill="#30343b"/>'
    x, y, width, height = view = _view_around(points, picture.size)
    part, encoded = picture.crop((x, y, x + width, y + height)), io.BytesIO()
    part.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE))
    part.save(encoded, "JPEG", quality=75)
    source = "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
    return view, f'<image {_EXTENT.format(*view)} preserveAspectRatio="none" href="{source}"/>'


def _view_around(points: Points, size: ArrayLike) -> View:
    """Closer in where the text is small, keeping the photo's shape."""
    whole, low, high = np.ceil(np.asarray(size)), points.min(axis=0), points.max(axis=0)
    extent = np.ceil(whole * np.clip(1.2 * ((high - low) / whole).max(), _CLOSEST_VIEW, 1))
    start = np.clip((low + high - extent) / 2, 0, whole - extent)
    x, y, width, height = map(int, (*start, *extent))
    return x, y, width, height


def _outlines(evaluation: Evaluation, index: int) -> Iterator[str]:
    photo, credits = evaluation.overlaps[index], evaluation.credits[index]
    for word, credit in zip(photo.truth, credits.truth, strict=True):
        if math.isnan(credit):
            yield _polygon(word, "ignored", "don't care")
        elif not credit:
            yield _polygon(word, "backing", "")
            yield _polygon(word, "miss", f"miss: {word.text}" if word.text else "miss")
    for region, credit in zip(photo.found, credits.found, strict=True):
        if not math.isnan(credit):
            kind, title = ("hit", "hit") if credit else ("alarm", "false alarm")
            yield _polygon(region, kind, f"{title}, score {region.score:.2f}")


def _polygon(region: Region, kind: str, title: str) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in region.polygon.tolist())
    return f'<polygon class="{kind}" points="{points}"><title>{escape(title)}</title></polygon>'
