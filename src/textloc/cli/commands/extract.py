"""`textloc extract`: write stroke masks and straightened crops."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from textloc.cli import options
from textloc.cli.console import progress, report_error, say
from textloc.cli.tables import counted
from textloc.errors import ImageError
from textloc.options import Level


@options.detecting
def command(
    photos: options.PhotosArgument,
    output: Annotated[Path, Option(metavar="DIR", help="The folder to write in.")] = Path(
        "extracted"
    ),
    level: Annotated[Level, Option(help="What each crop holds.")] = "words",
    enhance: Annotated[
        bool, Option("--enhance", help="Make the crops for OCR: black on white, evenly lit.")
    ] = False,
    overwrite: options.OverwriteOption = False,
    **detection: Any,
) -> None:
    """Write stroke masks, and level crops of words or lines.

    The folder gets masks/PHOTO.png, crops/PHOTO/NNNN.png in reading order, and index.jsonl, which
    has a line for each crop.

    \b
    Examples:
      textloc extract street.jpg --output out
      textloc extract photos --level lines --enhance --output for-ocr
    """
    from textloc.detector import Detector
    from textloc.extraction.saving import Extraction

    extraction = Extraction(photos, output, level=level, enhance=enhance, overwrite=overwrite)
    detector = Detector(**detection)
    crops = failed = 0
    with extraction:
        for photo in progress(extraction.photos, "Extracting"):
            try:
                crops += extraction.add(photo, detector)
            except ImageError as error:
                report_error(error)
                failed += 1
    say(f"{extraction.index}: {counted(crops, 'crop')}")
    raise Exit(1 if failed else 0)
