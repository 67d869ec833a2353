"""One self-contained HTML page that shows where detectors go wrong."""

import heapq
import math
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from textloc.evaluation import charts
from textloc.evaluation.analysis import Evaluation
from textloc.evaluation.protocols import Credits, Score
from textloc.files import StrPath, write_text

WORST_PHOTOS = 12
_PROTOCOLS = {"iou": "IoU", "deteval": "DetEval", "icdar2013": "ICDAR 2013"}
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def write_report(
    evaluations: Sequence[Evaluation], destination: StrPath, *, title: str = "Evaluation"
) -> None:
    """Write the report for one detector, or for several that were scored on the same photos."""
    first = evaluations[0]
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(title)} · textloc</title>
<style>{style}</style>
<h1>{escape(title)}</h1>
<p>{len(first.photos):,} photos, {first.score.labelled:,} labelled {first.level},
scored by the {_PROTOCOLS[first.protocol]} protocol. Scores are percentages.</p>
{_scores(evaluations)}
{_thresholds(evaluations)}
{_heights(evaluations)}
{_scripts(evaluations)}
{_worst_photos(evaluations)}
</html>
"""
    write_text(destination, page.encode(errors="replace").decode())


def _scores(evaluations: Sequence[Evaluation]) -> str:
    rows = (
        [_name(number, one), *_percentages(one.score), f"{one.score.detected:,}"]
        + [f"{count:,}" for count in _tally(one.credits)[1:]]
        for number, one in enumerate(evaluations)
    )
    columns = "Detector", "Precision", "Recall", "F", "Detections", "Misses", "False alarms"
    return "<h2>Scores</h2>" + _table(columns, rows)


def _thresholds(evaluations: Sequence[Evaluation]) -> str:
    rows = (
        [
            _name(number, one),
            "no scores" if list(one.curve) == [1] else f"{one.best_threshold:g}",
            *_percentages(one.curve[one.best_threshold]),
        ]
        for number, one in enumerate(evaluations)
    )
    table = _table(["Detector", "Best threshold", "Precision", "Recall", "F"], rows)
    return f"""<h2>Precision and recall</h2>
<div class="beside">{charts.precision_recall_chart(evaluations)}<div>{table}
<p>Each curve drops the detections that score below a rising threshold. The dot marks the highest F,
and the ring the threshold in use. The best threshold is chosen on these photos, so check it on
others. The network takes it as <code>--min-score</code>.</p></div></div>"""


def _heights(evaluations: Sequence[Evaluation]) -> str:
    rows = []
    for low, high in sorted({key for one in evaluations for key in one.by_height}):
        scores = [one.by_height.get((low, high), Score()) for one in evaluations]
        cells = [
            f"{low} to {high}" if high < math.inf else f"{low} or more",
            f"{scores[0].labelled:,}",
        ]
        for number, score in enumerate(scores):
            cells.append(_bar(number, score.recall) if score.labelled else "–")
            cells.append(_bar(number, score.precision) if score.detected else "–")
        rows.append(cells)
    columns = ["Height in pixels", "Labels", *_headings(evaluations, "Recall", "Precision")]
    note = "<p>Recall goes by the height of the labels, precision by that of the detections.</p>"
    return "<h2>By text height</h2>" + note + _table(columns, rows)


def _scripts(evaluations: Sequence[Evaluation]) -> str:
    if not (groups := evaluations[0].by_script):
        return ""
    rows = (
        [escape(script), f"{groups[script].labelled:,}"]
        + [_bar(number, one.by_script[script].recall) for number, one in enumerate(evaluations)]
        for script in sorted(groups, key=lambda script: -groups[script].labelled)
    )
    columns = ["Script", "Labels", *_headings(evaluations, "Recall")]
    note = "<p>A false alarm has no script, so only recall is divided.</p>"
    return "<h2>By script</h2>" + note + _table(columns, rows)


def _worst_photos(evaluations: Sequence[Evaluation]) -> str:
    errors = [
        sum(sum(_tally([one.credits[index]])[1:]) for one in evaluations)
        for index in range(len(evaluations[0].photos))
    ]
    ranked = heapq.nlargest(WORST_PHOTOS, range(len(errors)), key=errors.__getitem__)
    cards = "".join(_card(evaluations, index) for index in ranked if errors[index])
    if not cards:
        return "<h2>Worst photos</h2><p>No photo has a miss or a false alarm.</p>"
    return f"""<h2>Worst photos</h2>
<p>The photos with the most errors, cut to their text. Point at an outline for its text or score.
<span class="key hit">hit</span> <span class="key miss">miss</span>
<span class="key alarm">false alarm</span> <span class="key ignored">don't care</span></p>
<div class="{"gallery" if len(evaluations) == 1 else "comparison"}">{cards}</div>"""


def _card(evaluations: Sequence[Evaluation], index: int) -> str:
    photo, figures = evaluations[0].photos[index], []
    pictures = charts.photo_pictures(evaluations, index)
    for number, (one, picture) in enumerate(zip(evaluations, pictures, strict=True)):
        name = f"{_name(number, one)}: " if len(evaluations) > 1 else ""
        counts = "found {}, missed {}, false alarms {}".format(*_tally([one.credits[index]]))
        figures.append(f"<figure>{picture}<figcaption>{name}{counts}</figcaption></figure>")
    page = "" if photo.page is None else f", page {photo.page}"
    absent = " (photo not found; give --images)" if photo.missing else ""
    heading = f"<h3><bdi>{escape(photo.image.name)}</bdi>{page}{absent}</h3>"
    return f'<section>{heading}<div class="figures">{"".join(figures)}</div></section>'


def _tally(photos: Sequence[Credits]) -> tuple[int, int, int]:
    """The labels found, the labels missed and the false alarms."""
    hits = sum(credit > 0 for photo in photos for credit in photo.truth)
    return hits, sum(p.truth.count(0) for p in photos), sum(p.found.count(0) for p in photos)


def _name(number: int, evaluation: Evaluation) -> str:
    swatch = f'<i class="swatch" style="background:{charts.colour(number)}"></i>'
    return f"{swatch}<bdi>{escape(evaluation.name)}</bdi>"


def _headings(evaluations: Sequence[Evaluation], *measures: str) -> list[str]:
    if len(evaluations) == 1:
        return list(measures)
    names = (_name(number, one) for number, one in enumerate(evaluations))
    return [f"<small>{name}</small>{measure}" for name in names for measure in measures]


def _percentages(score: Score) -> list[str]:
    return [
        f"{score.precision * 100:.2f}",
        f"{score.recall * 100:.2f}",
        f"<b>{score.f * 100:.2f}</b>",
    ]


def _bar(number: int, share: float) -> str:
    style = f"--colour:{charts.colour(number)};--share:{share:.0%}"
    return f'<span class="bar" style="{style}">{share * 100:.1f}</span>'


def _table(columns: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """A table from cells that are already HTML."""
    head = "".join(f"<th>{column}</th>" for column in columns)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<div class="table"><table><tr>{head}</tr>{body}</table></div>'
