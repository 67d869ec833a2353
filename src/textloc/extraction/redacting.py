"""Writing a redacted copy of an image file.

The copy is made from the searched pixels alone, so nothing that the detector did not see can
get into it: no metadata, thumbnail, depth map or colour under transparency.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from PIL import ExifTags, Image, TiffImagePlugin

from textloc.detections import Detections
from textloc.errors import ImageError, OutputError
from textloc.extraction.redaction import check_cover, redact
from textloc.extraction.thorough import thorough_detector
from textloc.files import StrPath, atomic_path, refuse_to_overwrite
from textloc.images import MAX_PIXELS, Pixels, open_image, upright_pixels
from textloc.options import REDACTION_MARGIN, Cover

_SETTINGS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 92},
    "WEBP": {"quality": 92},
    "AVIF": {"quality": 85, "speed": 8},
    "TIFF": {"compression": "tiff_adobe_deflate"},
    **{name: {} for name in ("PNG", "GIF", "BMP", "PPM", "JPEG2000")},
}
_LONGEST_SIDES = {"JPEG": 65_500, "WEBP": 16_383, "AVIF": 32_768, "GIF": 65_535}
_ANIMATED = ("PNG", "GIF", "WEBP", "AVIF")
_UNWRITABLE = (".heic", ".heif", ".hif")
_FAINTEST_ALPHA = 32  # Fainter ink escapes the detector, but not a contrast slider.
_USUAL_MILLISECONDS = 100


class _TiffPages(TiffImagePlugin.AppendingTiffWriter):
    def __del__(self) -> None:
        """Python would close it a second time, at which Pillow prints a traceback."""


class _Page(NamedTuple):
    pixels: Pixels
    info: dict[Any, Any]


def redact_photo(
    source: StrPath,
    destination: StrPath,
    detector: Callable[[Pixels], Detections] | None = None,
    *,
    cover: Cover = "fill",
    margin: float = REDACTION_MARGIN,
) -> int:
    """Write `source` with the text of every page or frame hidden, and count the outlines.

    The format follows the suffix of `destination`. `redact` explains the options.
    """
    check_cover(cover, margin)
    refuse_to_overwrite([destination], [source])
    format = Image.registered_extensions().get(Path(destination).suffix.lower(), "")
    if format not in _SETTINGS:
        raise OutputError(f"{destination}: cannot write this format; use .png, .jpg or .tif")
    detector = detector or thorough_detector()
    count = _page_count(source)
    if count > 1 and format not in ("TIFF", *_ANIMATED):
        raise OutputError(f"{destination}: this format cannot hold {count} pages; use .tif")

    def hidden(page: _Page, found: Detections) -> Image.Image:
        if max(page.pixels.shape) > (limit := _LONGEST_SIDES.get(format, MAX_PIXELS)):
            raise OutputError(f"{destination}: {format} holds {limit:,} pixels a side; use .png")
        return Image.fromarray(redact(page.pixels, found, cover=cover, margin=margin))

    words = 0
    with atomic_path(destination) as scratch:
        if count > 1 and format != "TIFF":
            frames = _animation(source, count)
            results = [detector(frame.pixels) for frame in frames]
            first, *others = map(hidden, frames, _with_neighbours(results), strict=True)
            timing = [frame.info.get("duration") or _USUAL_MILLISECONDS for frame in frames]
            loop = {"loop": frames[0].info["loop"]} if "loop" in frames[0].info else {}
            first.save(
                scratch,
                format,
                save_all=True,
                append_images=others,
                duration=timing,
                **loop,
                **_SETTINGS[format],
            )
            return sum(map(len, results))
        with _TiffPages(scratch, new=True) if format == "TIFF" else scratch.open("w+b") as file:
            for page in _pages(source):
                words += len(found := detector(page.pixels))
                resolution = {"dpi": page.info["dpi"]} if "dpi" in page.info else {}
                hidden(page, found).save(file, format, **resolution, **_SETTINGS[format])
                if isinstance(file, _TiffPages):
                    file.newFrame()
    return words


def redacted_suffix(source: Path) -> str:
    """The photo's own suffix, unless its format is one that can only be read."""
    if source.suffix and source.suffix.lower() not in _UNWRITABLE:
        return source.suffix
    try:
        return ".jpg" if _page_count(source) == 1 else ".tif"
    except ImageError:  # Redacting it will report that.
        return ".jpg"


def _page_count(source: StrPath) -> int:
    with open_image(source) as image:
        return sum(1 for _ in _visit_pages(image))


def _pages(source: StrPath) -> Iterator[_Page]:
    with open_image(source) as image:
        for _ in _visit_pages(image):
            if image.width * image.height > MAX_PIXELS:
                raise ImageError(f"{source}: a page is more than the limit of 250 megapixels")
            yield _Page(upright_pixels(without_ghosts(image)), dict(image.info))


def _visit_pages(image: Image.Image) -> Iterator[None]:
    """Seek to each page in turn. A JPEG's further pictures and a TIFF's previews are not pages."""
    for number in range(1 if image.format == "MPO" else getattr(image, "n_frames", 1)):
        if number:
            image.seek(number)
        tags = getattr(image, "tag_v2", {})
        if number == 0 or not tags.get(ExifTags.Base.NewSubfileType, 0) & 1:
            yield


def without_ghosts(image: Image.Image) -> Image.Image:
    """The image, with whatever is nearly transparent made wholly so."""
    if not image.has_transparency_data or image.mode.startswith(("I", "F")):
        return image
    rgba = image.convert("RGBA")
    rgba.putalpha(rgba.getchannel("A").point(lambda alpha: alpha * (alpha >= _FAINTEST_ALPHA)))
    return rgba


def _animation(source: StrPath, count: int) -> list[_Page]:
    """Every frame, since Pillow writes an animation in one go."""
    frames: list[_Page] = []
    for frame in _pages(source):
        if frames and frame.pixels.shape != frames[0].pixels.shape:
            raise OutputError(f"{source}: its pages differ in size, so they need a .tif")
        if count * frame.pixels.size > 3 * 2 * MAX_PIXELS:
            raise ImageError(
                f"{source}: its frames add up to more than the limit of 500 megapixels"
            )
        frames.append(frame)
    return frames


def _with_neighbours(results: list[Detections]) -> Iterator[Detections]:
    """Each frame's text with that of the frames beside it, in case one of them missed some."""
    for index, found in enumerate(results):
        near = results[max(index - 1, 0) : index + 2]
        yield replace(found, lines=tuple(line for other in near for line in other.lines))
