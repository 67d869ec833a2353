"""`textloc detect`: find the text in photos."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any, Literal, TextIO

from typer import Argument, BadParameter, Exit, Option

from textloc.cli import options, tables
from textloc.cli.console import printable, progress, report_error, say
from textloc.options import ONE_FILE_FORMATS, LabelFormat

if TYPE_CHECKING:
    from textloc.batch import Batch
    from textloc.batch.records import Record

Format = Literal["table", LabelFormat]


# Locations are strings here, since `Path` would turn s3://bucket into s3:/bucket.
@options.detecting
def command(
    photos: Annotated[
        list[str] | None,
        Argument(metavar="PHOTO_OR_FOLDER", help="Photos, or folders to search; paths or URIs."),
    ] = None,
    listed: Annotated[
        str | None,
        Option("--list", metavar="FILE", help="More paths, one on each line; - is standard input."),
    ] = None,
    format: Annotated[
        Format | None,
        Option(help="Default: table on a terminal, csv for a .csv output, otherwise jsonl."),
    ] = None,
    output: Annotated[
        str | None,
        Option(
            metavar="PATH",
            help="A file for jsonl, csv, paddle and coco (default: standard output); "
            "a folder or .zip for the others.",
        ),
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Continue an --output that was cut short.")
    ] = False,
    overwrite: options.OverwriteOption = False,
    draw: Annotated[
        str | None, Option(metavar="DIR", help="Save each photo with its text outlined.")
    ] = None,
    explain: Annotated[
        str | None, Option(metavar="DIR", help="Save a sheet of the method's stages on each photo.")
    ] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster; 'local' starts one.")
    ] = None,
    **detection: Any,
) -> None:
    """Find the words and lines of text in photos.

    A photo that fails gets an error row and a message; the rest go on, and the exit status is 1.

    \b
    Examples:
      textloc detect street.jpg --draw out
      textloc detect photos --output results.jsonl --resume
      textloc detect photos --format coco --output photos/coco.json
      find . -name '*.jpg' -mtime -1 | textloc detect --list -
      textloc detect s3://archive/photos --output s3://archive/text --ray auto
    """
    if not photos and listed is None:
        raise BadParameter("give photos, folders or --list", param_hint="PHOTO_OR_FOLDER")
    format = format or _default_format(output)
    _check_output(output, format, resume)

    from textloc.batch import Batch
    from textloc.batch.sources import read_list
    from textloc.files import refuse_to_overwrite

    if listed is not None and output is not None:
        refuse_to_overwrite([output], [listed])
    batch = Batch(
        [*(photos or ()), *(read_list(listed) if listed is not None else ())],
        draw=draw,
        explain=explain,
        overwrite=overwrite,
        ray=ray,
        **detection,
    )
    if not batch:
        raise BadParameter("it names no photos", param_hint="--list")
    # Ray prints its warnings to standard output, which in a pipe is for the results alone.
    pipe = None if sys.stdout.isatty() else sys.stdout
    with redirect_stdout(sys.stderr if pipe else sys.stdout):
        if output is None or format == "table":
            failed = _print(batch, format, pipe)
        else:
            failed = _save(batch, output, format, resume)
    raise Exit(1 if failed else 0)


def _default_format(output: str | None) -> Format:
    if output is None:
        return "table" if sys.stdout.isatty() else "jsonl"
    return "csv" if output.lower().endswith(".csv") else "jsonl"


def _check_output(output: str | None, format: Format, resume: bool) -> None:
    if output is not None and format == "table":
        raise BadParameter("a table is only printed; for a file, use csv", param_hint="--format")
    if output is None and format not in ("table", *ONE_FILE_FORMATS):
        raise BadParameter(f"{format} needs a folder or .zip as --output", param_hint="--format")
    if output is None and resume:
        raise BadParameter("it needs the --output to continue", param_hint="--resume")


def _watch(results: Iterable[list[Record]], total: int) -> Iterator[list[Record]]:
    for records in progress(results, "Detecting", total):
        if "error" in records[0]:
            report_error(records[0]["error"])
        yield records


def _print(batch: Batch, format: Format, pipe: TextIO | None) -> int:
    """Print the results, and count the photos that failed."""
    from textloc.batch.records import json_lines

    failed = 0

    def records() -> Iterator[Record]:
        nonlocal failed
        for photo in _watch(results, len(batch)):
            failed += "error" in photo[0]
            yield from photo

    with closing(batch.results("jsonl" if format == "table" else format)) as results:
        if format == "table":
            rows = tables.word_rows if len(batch) == 1 else tables.photo_rows
            for row in rows(record for record in records() if "error" not in record):
                print(printable(row), file=pipe)
        elif format == "jsonl":
            for record in records():
                print(json_lines([record]).decode(), end="", file=pipe, flush=True)
        else:
            from textloc.batch.labelling import labelled
            from textloc.labels import labels_text

            print(labels_text(labelled(records()), format), end="", file=pipe)
    return failed


def _save(batch: Batch, output: str, format: LabelFormat, resume: bool) -> int:
    """Write the results, and count the photos that failed."""
    try:
        photos, resumed, failed = batch.save(output, format, resume=resume, watch=_watch)
    except KeyboardInterrupt:
        say("Stopped. To continue, run the same command with --resume.")
        raise
    earlier = f", {resumed:,} of them from before" if resumed else ""
    errors = f"; {failed:,} failed" if failed else ""
    say(f"{output}: {tables.counted(photos, 'photo')}{earlier}{errors}")
    return failed
