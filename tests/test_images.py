import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from textloc.errors import ImageError
from textloc.images import load_image, load_pages
from textloc.photos import IMAGE_SUFFIXES


@pytest.fixture
def quarters():
    """Four flat colours, so that any turn or flip shows."""
    colours = np.array([[[220, 30, 30], [30, 200, 30]], [[30, 30, 220], [240, 240, 240]]], np.uint8)
    return colours.repeat(32, axis=0).repeat(48, axis=1)


def encoded(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def alike(pixels, expected):
    return pixels.shape == expected.shape and np.abs(pixels - expected.astype(int)).mean() < 6


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF"])
def test_formats_under_awkward_names(quarters, tmp_path, format):
    path = tmp_path / f"ಫೋಟೋ 1.{format}"
    Image.fromarray(quarters).save(path, format)
    assert alike(load_image(path), quarters)


def test_every_kind_of_source_gives_the_same_pixels(quarters):
    data = encoded(Image.fromarray(quarters), "PNG")
    strided = np.asfortranarray(quarters[::-1])[::-1]
    for source in (data, io.BytesIO(data), Image.open(io.BytesIO(data)), strided, quarters / 255):
        pixels = load_image(source)
        assert pixels.flags.c_contiguous and pixels.dtype == np.uint8
        assert np.array_equal(pixels, quarters)


STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_orientation_is_undone(quarters, tmp_path, orientation, format):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / "photo"
    Image.fromarray(STORED[orientation](quarters)).save(path, format, exif=exif)
    assert alike(load_image(path), quarters)


@pytest.mark.parametrize(("mode", "format"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG")])
def test_colour_modes(quarters, mode, format):
    image = Image.fromarray(quarters).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert alike(load_image(encoded(image, format)), quarters)


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"subsampling": 1}, {"keep_rgb": True}]
)
@pytest.mark.parametrize(
    "edit",
    [
        pytest.param(lambda data: data, id="clean"),
        pytest.param(lambda data: data + b"a motion photo's video", id="appended"),
        pytest.param(lambda data: data.replace(b"\xff\xda", b"\0\0\xff\xda", 1), id="stray bytes"),
    ],
)
def test_a_jpeg_file_gives_the_pixels_that_pillow_does(mode, options, edit):
    noise = np.random.default_rng(0).integers(0, 256, (37, 51, 3), np.uint8)
    data = encoded(Image.fromarray(noise).convert(mode), "JPEG", **options)
    assert np.array_equal(load_image(edit(data)), Image.open(io.BytesIO(data)).convert("RGB"))


@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_grey_is_scaled_not_clipped(white):
    ramp = np.linspace(0, 1, 50)[None]
    data = encoded(Image.fromarray((ramp * white).astype(np.uint16)), "PNG")
    assert np.abs(load_image(data)[..., 1] - ramp * 255).max() < 1


@pytest.mark.parametrize("inks", [[0], [255], [128], [0, 255]])
def test_ink_on_transparency_stands_out(inks):
    rgba = np.zeros((4, 4, 4), np.uint8)
    for row, ink in enumerate(inks):
        rgba[row] = ink, ink, ink, 255
    grey = load_image(rgba)[:, 0, 0].astype(int)
    assert all(abs(grey[row] - grey[-1]) > 120 for row in range(len(inks)))


def test_every_page_of_a_tiff_but_one_frame_of_an_animation():
    first, *rest = (Image.new("L", (10 + page, 10), 50 * page) for page in range(3))
    pages = load_pages(encoded(first, "TIFF", save_all=True, append_images=rest))
    assert [(n, p.shape[1], p[0, 0, 0]) for n, p in pages] == [
        (0, 10, 0),
        (1, 11, 50),
        (2, 12, 100),
    ]
    frames = load_pages(encoded(first, "GIF", save_all=True, append_images=rest))
    assert [page for page, _ in frames] == [None]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"Dear diary", "not an image"), (None, "No such file")]
)
def test_bad_files_are_named(tmp_path, content, cause):
    path = tmp_path / "bad.jpg"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ImageError, match=rf"bad\.jpg.*{cause}"):
        load_image(path)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF"])
def test_a_file_cut_short_is_an_error(tmp_path, format):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    data = encoded(Image.fromarray(noise), format)
    (path := tmp_path / "half").write_bytes(data[: len(data) // 2])
    with pytest.raises(ImageError, match=r"half.*cut short"):
        load_image(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [16_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = bytearray(encoded(Image.new("L", (1, 1)), "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(ImageError, match="250 megapixels"):
        load_image(bytes(data))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((3, 20, 30), np.uint8), r"shape \(3, 20, 30\)"),
        (np.zeros(5, np.uint8), r"shape \(5,\)"),
        (np.zeros((0, 5), np.uint8), "empty"),
        (np.full((4, 4), 200.0), "200.*0 to 1"),
        (np.full((4, 4), np.nan), "nan"),
        (np.full((4, 4), -3), "-3.*0 to 255"),
        (np.full((4, 4), "a"), "dtype"),
        ([[0, 0]], "not list"),
    ],
)
def test_bad_arrays_name_the_cause(array, cause):
    with pytest.raises(ImageError, match=cause):
        load_image(array)


def test_real_samples_of_every_format_open(shared_data):
    paths = [p for p in (shared_data / "image_formats").glob("*/*") if "LICENSE" not in p.name]
    assert len(paths) > 150
    for path in paths:
        assert path.suffix in IMAGE_SUFFIXES
        for _, pixels in load_pages(path):
            assert pixels.dtype == np.uint8 and pixels.shape[2] == 3
