"""`textloc redact`: hide the text in photos and videos."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from textloc.cli import options
from textloc.cli.console import printable, progress, report_error
from textloc.errors import ImageError, OutputError, VideoError
from textloc.options import REDACTION_MARGIN, Cover, Effort

if TYPE_CHECKING:
    from textloc.video.frames import Frame, Video


def command(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE_OR_FOLDER...", help="Photos and videos, or folders to search."),
    ],
    output: Annotated[
        Path, Option(metavar="PATH", help="A folder; for one input, a file name will do.")
    ] = Path("redacted"),
    cover: Annotated[
        Cover, Option(help="Only 'fill' is sure to leave nothing of what it covers.")
    ] = "fill",
    margin: Annotated[
        float, Option(min=0, help="How far the cover reaches past the text, in text heights.")
    ] = REDACTION_MARGIN,
    overwrite: options.OverwriteOption = False,
    method: options.MethodOption = "net",
    model: options.ModelOption = None,
    effort: Annotated[
        Effort | None, Option(help="How closely the network looks. Default: best.")
    ] = None,
    min_score: options.MinScoreOption = None,
    threads: options.ThreadsOption = None,
    device: options.DeviceOption = "cpu",
) -> None:
    """Write copies of photos and videos with their text blacked out.

    Every page and frame is covered, and the copies have no metadata, thumbnails or transparency.
    No detector finds everything: look at a copy before you share it. Prints each copy's path.

    \b
    Examples:
      textloc redact screenshot.png --output safe.png
      textloc redact photos clip.mp4 --output safe
      textloc redact street.jpg --cover inpaint
    """
    from textloc import video
    from textloc.extraction import redact_photo, thorough_detector
    from textloc.video.copies import is_video, plan_copies

    copies = plan_copies(files, output, overwrite=overwrite)
    detector = thorough_detector(
        method, model=model, effort=effort, min_score=min_score, threads=threads, device=device
    )
    failed = False
    for source, copy in progress(copies.items(), "Redacting"):
        try:
            if is_video(source):
                video.redact_video(
                    source,
                    copy,
                    detector,
                    cover=cover,
                    margin=margin,
                    watch=_watch if len(copies) == 1 else iter,
                )
            else:
                redact_photo(source, copy, detector, cover=cover, margin=margin)
            print(printable(copy), flush=True)
        except (ImageError, VideoError, OutputError) as error:
            report_error(error)
            failed = True
    raise Exit(1 if failed else 0)


def _watch(opened: Video) -> Iterator[Frame]:
    return progress(opened, "Redacting", opened.frame_count)
