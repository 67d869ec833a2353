"""`textloc evaluate`: score detectors, or files of results, against labels."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Argument, Option

from textloc.cli.console import printable, progress, say
from textloc.cli.options import (
    DeviceOption,
    ImagesOption,
    MinScoreOption,
    OverwriteOption,
    ThreadsOption,
)
from textloc.options import Effort, Level, MethodName, Preset, Protocol

if TYPE_CHECKING:
    from textloc.evaluation import Evaluation


def _repeatable(flag: str, choices: Any, help: str) -> Any:
    """Typer takes no list of literals, so these arrive as text and `Detector` checks them."""
    return Option(flag, metavar=f"[{'|'.join(get_args(choices))}]", help=help)


def command(
    labels: Annotated[Path, Argument(metavar="LABELS", help="A label file, folder or zip.")],
    results: Annotated[
        list[Path] | None,
        Option("--results", metavar="PATH", help="Results to score, in any label format."),
    ] = None,
    methods: Annotated[
        list[str] | None, _repeatable("--method", MethodName, "A method to run. Default: net.")
    ] = None,
    models: Annotated[
        list[Path] | None,
        Option("--model", metavar="FILE", help="A model from 'train' or 'teach', or 'shipped'."),
    ] = None,
    efforts: Annotated[
        list[str] | None, _repeatable("--effort", Effort, "How closely the network looks.")
    ] = None,
    presets: Annotated[
        list[str] | None, _repeatable("--preset", Preset, "A preset of mser-elm or surf-svm.")
    ] = None,
    min_score: MinScoreOption = None,
    protocol: Annotated[Protocol, Option(help="The rules for a match.")] = "iou",
    level: Annotated[Level, Option(help="What the labels outline.")] = "words",
    images: ImagesOption = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page that shows the errors.")
    ] = None,
    overwrite: OverwriteOption = False,
    as_json: Annotated[
        bool, Option("--json", help="Print an object for each detector, with scores from 0 to 1.")
    ] = False,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
) -> None:
    """Score a detector, or a file of results, against labels.

    Repeat --results, --method, --model, --effort or --preset to compare several.

    \b
    Examples:
      textloc evaluate signs/Label.txt --report report.html
      textloc evaluate gt.zip --results submit.zip --protocol deteval --json
      textloc evaluate signs --model shipped --model my.npz
      textloc evaluate gt.zip --images photos --method net --method mser-elm
    """
    from textloc.evaluation import Evaluation, write_report
    from textloc.evaluation.contenders import evaluate_detectors, load_detectors
    from textloc.files import refuse_existing, refuse_to_overwrite
    from textloc.labels import label_files, read_with_results

    results = results or []
    choices: list[Any] = [methods or [], models or [], efforts or [], presets or []]
    detecting = any(choices) or min_score is not None or not results
    truth, found = read_with_results(labels, results, images=images, need_photos=detecting)
    if report:
        sources = (file for path in (labels, *results) for file in label_files(path))
        refuse_to_overwrite([report], [*sources, *(models or []), *(p.image for p in truth)])
        if not overwrite:
            refuse_existing([report])

    evaluations = []
    for path, photos in zip(results, found, strict=True):
        if left_out := sum(not photo.detected for photo in photos):
            say(f"{path} leaves out {left_out} of {len(truth)} photos; they have no detections")
        evaluations.append(Evaluation(truth, photos, protocol, level, str(path)))
    if detecting:
        detectors = load_detectors(*choices, min_score=min_score, threads=threads, device=device)
        watched = progress(truth, "Detecting")
        evaluations += evaluate_detectors(
            detectors, watched, protocol, level, whole_curve=bool(report)
        )

    if as_json:
        print("\n".join(json.dumps(one.to_dict()) for one in evaluations))
    else:
        _print_table(evaluations)
    if report:
        write_report(evaluations, report, title=str(labels))
        say(f"Wrote {report}")


def _print_table(evaluations: Sequence[Evaluation]) -> None:
    first = evaluations[0]
    print(f"{len(first.photos)} photos, {first.score.labelled} {first.level}, {first.protocol}")
    print(f"{'precision':>9} {'recall':>7} {'F':>7} {'detected':>9}")
    for one in evaluations:
        precision, recall, f = one.score.precision * 100, one.score.recall * 100, one.score.f * 100
        print(
            f"{precision:9.2f} {recall:7.2f} {f:7.2f} {one.score.detected:9}  {printable(one.name)}"
        )
