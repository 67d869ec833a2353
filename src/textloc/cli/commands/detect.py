"""`textloc detect`: find the text in photos."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Exit, Option

from textloc.cli import options
from textloc.cli.console import printable, progress, report_error
from textloc.labels.names import LabelFormat


def command(
    photos: options.PhotosArgument,
    format: Annotated[Literal["table", LabelFormat] | None, Option(help="The format.")] = None,
    output: Annotated[Path | None, Option(metavar="PATH", help="Where to write.")] = None,
    draw: Annotated[Path | None, Option(metavar="DIR", help="Save outlined photos.")] = None,
    explain: Annotated[Path | None, Option(metavar="DIR", help="Save sheets of stages.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing output.")] = False,
    method: options.MethodOption = "net",
    model: options.ModelOption = None,
    effort: options.EffortOption = "balanced",
    preset: options.PresetOption = "default",
    min_score: options.MinScoreOption = None,
    threads: options.ThreadsOption = None,
    device: options.DeviceOption = "cpu",
) -> None:
    """Find the words and lines of text in photos.

    \b
    Examples:
      textloc detect street.jpg --draw out
      textloc detect photos --output results.jsonl
    """
    from textloc.batch import Batch, tables
    from textloc.batch.running import json_lines, labelled

    chosen: dict[str, Any] = {"method": method, "model": model, "effort": effort, "preset": preset}
    chosen |= {"min_score": min_score, "threads": threads, "device": device}
    batch = Batch(photos, draw=draw, explain=explain, overwrite=overwrite, **chosen)
    failed = []

    def watch(results: Iterable[list[dict]], total: int) -> Iterator[list[dict]]:
        for records in progress(results, "Detecting", total):
            if "error" in records[0]:
                failed.append(records[0])
                report_error(records[0]["error"])
            yield records

    format = format or ("table" if sys.stdout.isatty() and output is None else "jsonl")
    records = (record for photo in watch(batch, len(batch)) for record in photo)
    if format == "table":
        rows = tables.word_rows if len(batch) == 1 else tables.photo_rows
        for row in rows(record for record in records if "error" not in record):
            print(printable(row))
    elif output is not None:
        batch.save(output, format, watch=watch)
    elif format == "jsonl":
        for record in records:
            print(json_lines([record]), end="", flush=True)
    else:
        from textloc.labels import labels_text

        print(labels_text(labelled(records), format), end="")
    raise Exit(1 if failed else 0)
