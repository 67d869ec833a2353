"""`textloc read`: find the text in photos, and read it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from textloc.cli import options
from textloc.cli.console import printable, progress, report_error
from textloc.errors import ImageError
from textloc.options import TextFormat
from textloc.photos import find_photos, origin

if TYPE_CHECKING:
    from textloc.detections import Detections

# A photo, its page if it has several, and what was read there or what went wrong.
Result = tuple[Path, int | None, "Detections | ImageError"]
_FORMATS_BY_SUFFIX: dict[str, TextFormat] = {".jsonl": "jsonl", ".hocr": "hocr", ".html": "hocr"}


@options.detecting
def command(
    photos: options.PhotosArgument,
    lang: Annotated[
        str, Option(metavar="LANGUAGES", help="Tesseract's languages, such as kan+eng.")
    ] = "eng",
    format: Annotated[
        TextFormat | None, Option(help="Default: text, or as the suffix of --output says.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    overwrite: options.OverwriteOption = False,
    **detection: Any,
) -> None:
    """Find the text in photos, and read it with the tesseract program.

    A photo that fails gets a message; the rest go on, and the exit status is 1.

    \b
    Examples:
      textloc read street.jpg
      textloc read signs --lang kan+eng --format jsonl
      textloc read scan.tif --output scan.hocr
    """
    from textloc.detector import Detector
    from textloc.extraction import Tesseract, hocr, read_text
    from textloc.files import atomic_path, refuse_existing, refuse_to_overwrite
    from textloc.images import load_pages

    paths, reader = find_photos(photos), Tesseract(lang)
    refuse_to_overwrite(filter(None, [output]), filter(None, [*paths, detection["model"]]))
    if output is not None and not overwrite:
        refuse_existing([output])
    detector = Detector(**detection)
    failed = []

    def results() -> Iterator[Result]:
        for path in progress(paths, "Reading"):
            try:
                for page, pixels in load_pages(path):
                    yield path, page, read_text(pixels, detector(pixels), reader)
            except ImageError as error:
                report_error(error)
                failed.append(path)
                yield path, None, error

    format = format or _FORMATS_BY_SUFFIX.get(output.suffix.lower() if output else "", "text")
    if format == "hocr":
        pieces = hocr((p, found) for p, _, found in results() if not isinstance(found, ImageError))
    else:
        pieces = _json_lines(results()) if format == "jsonl" else _text(results(), len(paths) > 1)
    if output is None:
        for piece in pieces:
            print(piece.encode(errors="backslashreplace").decode(), end="", flush=True)
    else:
        with atomic_path(output) as scratch, scratch.open("wb") as file:
            file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
    raise Exit(1 if failed else 0)


def _json_lines(results: Iterable[Result]) -> Iterator[str]:
    for path, page, found in results:
        body = {"error": str(found)} if isinstance(found, ImageError) else found.to_dict()
        yield json.dumps(origin(path.as_posix(), page) | body, ensure_ascii=False) + "\n"


def _text(results: Iterable[Result], several: bool) -> Iterator[str]:
    for path, page, found in results:
        if not isinstance(found, ImageError):
            if several or page is not None:
                yield f"==> {printable(path)}{'' if page is None else f', page {page}'} <==\n"
            yield from (f"{printable(line.text)}\n" for line in found.lines if line.text)
