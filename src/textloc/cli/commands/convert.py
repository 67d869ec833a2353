"""`textloc convert`: write labels or results in another format."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textloc.cli.console import say
from textloc.cli.options import ImagesOption, OverwriteOption
from textloc.options import Frame, LabelFormat


def command(
    labels: Annotated[Path, Argument(metavar="LABELS", help="A label file, folder or zip.")],
    format: Annotated[LabelFormat, Option(help="The format to write.")] = "jsonl",
    output: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="A file for jsonl, csv, paddle and coco (default: standard output); "
            "a folder or .zip for the others.",
        ),
    ] = None,
    overwrite: OverwriteOption = False,
    images: ImagesOption = None,
    submission: Annotated[
        bool | None,
        Option(
            "--submission/--ground-truth",
            help="Write ICDAR's res_*.txt or gt_*.txt. Default: res_*.txt for detections.",
        ),
    ] = None,
    frame: Annotated[
        Frame | None,
        Option(help="Whether labels were made before or after EXIF rotation. Default: worked out."),
    ] = None,
) -> None:
    """Write labels or results in another format.

    The format of LABELS is recognised from its content. MSRA-TD500, Total-Text and SVT are read
    too.

    \b
    Examples:
      textloc convert signs/Label.txt --format coco --output signs/coco.json
      textloc convert gt.zip --images set/images --format yolo-obb --output set/labels
      textloc convert found.jsonl --format icdar2015 --submission --output submit.zip
    """
    from textloc.files import refuse_existing
    from textloc.labels import label_files, labels_text, read_labels, write_labels

    if output and output.is_file() and not overwrite:
        refuse_existing([output])
    photos = read_labels(labels, images=images, need_photos=False, frame=frame)
    if output is None:
        print(labels_text(photos, format), end="")
    else:
        inputs = label_files(labels)
        write_labels(
            photos, output, format, submission=submission, overwrite=overwrite, inputs=inputs
        )
        say(
            f"Wrote {sum(len(p.words) for p in photos)} regions of {len(photos)} photos to {output}"
        )
    if missing := [photo.image for photo in photos if photo.missing]:
        say(
            f"{len(missing)} of {len(photos)} photos were not found, such as {missing[0]}. "
            "Their labels are kept as they were; --images checks names and EXIF rotation."
        )
