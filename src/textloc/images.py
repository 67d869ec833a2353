"""Turning whatever the caller has into upright RGB pixels."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
import pi_heif
import simplejpeg
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from textloc.errors import ImageError, TextlocError

Pixels = NDArray[np.uint8]
ImageSource = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | NDArray[Any]

MAX_PIXELS = 250_000_000
# Pillow knows more formats, but would hand some of them (EPS) to another program.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF", "PPM", "JPEG2000")
# For each EXIF orientation, OpenCV's flip code. From 5 on, the flip follows a transposition.
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}

pi_heif.register_heif_opener()
# Pillow's own guard is process-wide, and would refuse photos that are within our limit.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def load_image(source: ImageSource, page: int | None = None) -> Pixels:
    """The image, or a page of it counted from 0, as upright `(height, width, 3)` uint8 RGB.

    The result may be read-only, or the caller's own array: copy it before changing it.
    """
    if isinstance(source, np.ndarray):
        return _array_pixels(source)
    with open_image(source, page) as image:
        return _decode(image, source)


def load_pages(source: ImageSource) -> Iterator[tuple[int | None, Pixels]]:
    """Each page of a multi-page TIFF with its number from 0; any other image once, with None."""
    if isinstance(source, np.ndarray):
        yield None, _array_pixels(source)
        return
    with open_image(source) as image:
        count = page_count(image)
        for page in range(count):
            if count > 1:
                image.seek(page)
                _check_size(image.size, _name(source))
            yield (page if count > 1 else None), _decode(image, source)


def page_count(image: Image.Image) -> int:
    """Only a TIFF has several pages; other formats' further pictures are frames or previews."""
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def halved(pixels: Pixels) -> Pixels:
    """Half the size, less any odd row or column. It is quick, and does not alias."""
    even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
    if even.size == 0:
        return pixels
    return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@contextmanager
def open_image(source: ImageSource, page: int | None = None) -> Iterator[Image.Image]:
    """Open an image without decoding it. Whatever fails inside the block names the file."""
    name = _name(source)
    try:
        with (
            nullcontext(source)
            if isinstance(source, Image.Image)
            else Image.open(_as_file(source), formats=_FORMATS)
        ) as image:
            if page:
                if page >= getattr(image, "n_frames", 1):
                    raise ImageError(f"{name}: it has no page {page} (the first is 0)")
                image.seek(page)
            _check_size(image.size, name)
            yield image
    except TextlocError, MemoryError:
        raise
    except UnidentifiedImageError as error:
        cause = "it is empty" if _is_empty(source) else "not an image, or damaged or cut short"
        raise ImageError(f"{name}: {cause}") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ImageError(f"{name}: more than the limit of 250 megapixels") from error
    except Exception as error:  # Decoders report damage by many exception types.
        cause = getattr(error, "strerror", None) or f"damaged or cut short ({str(error).strip()})"
        raise ImageError(f"{name}: {cause}") from error


def upright_pixels(image: Image.Image) -> Pixels:
    """Decode the current frame of an open image: EXIF rotation applied, transparency filled."""
    image.load()  # Some formats apply their rotation, and drop the tag, as they load.
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        return _array_pixels(_stretch_to_8_bits(np.asarray(image)))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return _array_pixels(np.asarray(image if image.mode == mode else image.convert(mode)))


def _decode(image: Image.Image, source: ImageSource) -> Pixels:
    """As `upright_pixels`. A JPEG that we opened is decoded straight into one array."""
    plain_jpeg = image.format in ("JPEG", "MPO") and image.mode in ("RGB", "L") and not image.tell()
    if image is source or not plain_jpeg or not (file := getattr(image, "fp", None)):
        return upright_pixels(image)
    file.seek(0)
    try:
        pixels = simplejpeg.decode_jpeg(file.read())
    except ValueError:  # It stops at any flaw; Pillow tells harmless ones from lost pixels.
        return upright_pixels(image)
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    return cv2.flip(pixels, _FLIPS[orientation], pixels) if orientation in _FLIPS else pixels


def _name(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    known = getattr(source, "filename", None) or getattr(source, "name", None)
    return str(known or f"the given {type(source).__name__}")


def _as_file(source: Any) -> Any:
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    if isinstance(source, io.TextIOBase):
        raise ImageError(f"{_name(source)}: it is open as text; open it with 'rb'")
    if isinstance(source, str | os.PathLike) or hasattr(source, "read"):
        return source
    raise ImageError(
        f"expected a path, bytes, file object, PIL image or array, not {type(source).__name__}"
    )


def _is_empty(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        return Path(source).stat().st_size == 0
    return isinstance(source, bytes) and not source


def _check_size(size: tuple[int, ...], name: str) -> None:
    width, height = size
    if width * height > MAX_PIXELS:
        raise ImageError(f"{name}: {width}x{height} is more than the limit of 250 megapixels")
    if width * height == 0:
        raise ImageError(f"{name}: it is empty ({width}x{height} pixels)")


def _array_pixels(array: NDArray[Any]) -> Pixels:
    if array.ndim != 2 and not (array.ndim == 3 and array.shape[2] in (1, 3, 4)):
        raise ImageError(
            f"the array has shape {array.shape}; expected (height, width) "
            "or (height, width, channels) with 1, 3 or 4 channels"
        )
    _check_size(array.shape[1::-1], "the array")
    pixels = np.atleast_3d(_to_8_bits(array))
    if pixels.shape[2] == 1:
        return np.repeat(pixels, 3, axis=2)
    return _fill_transparency(pixels) if pixels.shape[2] == 4 else np.ascontiguousarray(pixels)


def _to_8_bits(array: NDArray[Any]) -> Pixels:
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind == "u" and array.itemsize == 2:
        return _stretch_to_8_bits(array)
    if array.dtype.kind not in "biuf":
        raise ImageError(f"the array has dtype {array.dtype}; expected numbers")
    white = 255 if array.dtype.kind in "iu" else 1
    low, high = array.min(), array.max()
    if not 0 <= low <= high <= white:
        raise ImageError(
            f"the {array.dtype} array has values from {low:g} to {high:g}; expected 0 to {white}"
        )
    return (array * np.float32(255 / white)).round().astype(np.uint8)


def _stretch_to_8_bits(array: NDArray[Any]) -> Pixels:
    """Deep images seldom fill their type (12 bits kept in 16), so the brightest becomes white."""
    values = np.nan_to_num(array.astype(np.float32), copy=False, posinf=0, neginf=0)
    values -= values.min(initial=0)
    values *= 255 / (values.max() or 1)
    return values.round().astype(np.uint8)


def _fill_transparency(rgba: Pixels) -> Pixels:
    """Lay the image on white, black or grey: whichever the least of its ink would vanish into."""
    image = Image.fromarray(rgba)
    alpha = image.getchannel("A")
    ink = image.convert("L").histogram(mask=alpha)
    level = min((255, 0, 128), key=lambda grey: sum(ink[max(grey - 64, 0) : grey + 64]))
    backdrop = Image.new("RGB", image.size, (level, level, level))
    backdrop.paste(image, mask=alpha)
    return np.asarray(backdrop)
