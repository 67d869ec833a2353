"""The report's pictures, as inline SVG."""

import base64
import io
import math
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np
from PIL import Image

from textloc.detections import Region
from textloc.errors import TextlocError
from textloc.evaluation.analysis import Evaluation

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f")
_PLOT_LEFT, _PLOT_TOP, _PLOT_SIDE = 52, 12, 360
_PHOTO_SIDE = 900


def colour(number: int) -> str:
    """The colour of a detector, by its place in the comparison."""
    return _COLOURS[number % len(_COLOURS)]


def precision_recall_chart(evaluations: Sequence[Evaluation]) -> str:
    """A curve for each detector, with a dot at its best threshold."""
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
        best = evaluation.curve[evaluation.best_threshold]
        x, y = _at(best.recall, best.precision)
        parts += [
            f'<polyline class="curve" stroke="{colour(number)}" points="{points}"/>',
            f'<circle cx="{x}" cy="{y}" r="5" fill="{colour(number)}">'
            f"<title>{escape(evaluation.name)}: {best}</title></circle>",
        ]
    frame = 'class="chart" viewBox="0 0 430 420" role="img" aria-label="Precision against recall"'
    return f"<svg {frame}>{''.join(parts)}</svg>"


def photo_pictures(evaluations: Sequence[Evaluation], index: int) -> Iterator[str]:
    """One photo with each detector's hits, misses and false alarms. Its pixels are stored once."""
    width, height, backdrop = _backdrop(evaluations, index)
    for number, evaluation in enumerate(evaluations):
        yield (
            f'<svg class="photo" viewBox="0 0 {width} {height}" role="img">'
            + (f'<use href="#photo{index}"/>' if number else f'<g id="photo{index}">{backdrop}</g>')
            + "".join(_outlines(evaluation, index))
            + "</svg>"
        )


def _at(recall: float, precision: float) -> tuple[float, float]:
    x, y = _PLOT_LEFT + recall * _PLOT_SIDE, _PLOT_TOP + (1 - precision) * _PLOT_SIDE
    return round(float(x), 1), round(float(y), 1)


def _backdrop(evaluations: Sequence[Evaluation], index: int) -> tuple[int, int, str]:
    """The photo's size and its picture; without the photo, a blank that holds every outline."""
    photo = evaluations[0].photos[index]
    try:
        picture = Image.fromarray(photo.load())
    except TextlocError:
        overlaps = (evaluation.overlaps[index] for evaluation in evaluations)
        ends = [region.box[2:] for one in overlaps for region in (*one.truth, *one.found)]
        width, height = photo.size or np.ceil(np.max([(1, 1), *ends], axis=0) * 1.05).astype(int)
        return width, height, f'<rect width="{width}" height="{height}" fill="#30343b"/>'
    (width, height), encoded = picture.size, io.BytesIO()
    picture.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE))
    picture.save(encoded, "JPEG", quality=75)
    source = "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
    extent = f'width="{width}" height="{height}" preserveAspectRatio="none"'
    return width, height, f'<image {extent} href="{source}"/>'


def _outlines(evaluation: Evaluation, index: int) -> Iterator[str]:
    photo, credits = evaluation.overlaps[index], evaluation.credits[index]
    for word, credit in zip(photo.truth, credits.truth, strict=True):
        if math.isnan(credit):
            yield _polygon(word, "ignored", "don't care")
        elif not credit:
            yield _polygon(word, "miss", f"miss: {word.text}" if word.text else "miss")
    for region, credit in zip(photo.found, credits.found, strict=True):
        if not math.isnan(credit):
            kind, title = ("hit", "hit") if credit else ("alarm", "false alarm")
            yield _polygon(region, kind, f"{title}, score {region.score:.2f}")


def _polygon(region: Region, kind: str, title: str) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in region.polygon.tolist())
    return f'<polygon class="{kind}" points="{points}"><title>{escape(title)}</title></polygon>'
