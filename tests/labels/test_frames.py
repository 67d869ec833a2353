import json

import numpy as np
import pytest
from PIL import ExifTags, Image

from textloc.geometry import box_polygon, signed_area
from textloc.images import load_image
from textloc.labels import read_labels, read_with_results, write_labels
from textloc.labels.frames import read_header


def turned_photo(path, orientation, box=(10, 20, 60, 40)):
    """A 200x100 photo, as stored, that is white only in `box`."""
    image, exif = Image.new("RGB", (200, 100)), Image.Exif()
    image.paste("white", box)
    exif[ExifTags.Base.Orientation] = orientation
    image.save(path, exif=exif)
    return path


def ink(path):
    return Image.fromarray(load_image(path)[..., 0] > 128).getbbox()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_icdar_labels_on_stored_pixels_land_on_the_text(tmp_path, orientation, suffix):
    path = turned_photo(tmp_path / f"a.{suffix}", orientation)
    (tmp_path / "gt_a.txt").write_bytes(row := b'10, 20, 60, 40, "Open"\r\n')
    (photo,) = read_labels(tmp_path)
    assert photo.size == photo.load().shape[1::-1]
    assert photo.words[0].box == ink(path)
    assert signed_area(photo.words[0].polygon) > 0

    write_labels([photo], tmp_path / "again", "icdar2013")
    assert (tmp_path / "again/gt_a.txt").read_bytes() == row


@pytest.mark.parametrize("made_on", ["stored", "upright"])
def test_a_stated_size_tells_the_frame(tmp_path, made_on):
    path = turned_photo(tmp_path / "a.jpg", 6)
    size, box = ((200, 100), (10, 20, 60, 40)) if made_on == "stored" else ((100, 200), ink(path))
    shapes = [{"label": "Open", "points": box_polygon(box).tolist()}]
    content = {"shapes": shapes, "imageWidth": size[0], "imageHeight": size[1]}
    (tmp_path / "a.json").write_text(json.dumps(content))
    assert read_labels(tmp_path)[0].words[0].box == ink(path)


@pytest.mark.parametrize(
    ("box", "frame"), [((130, 20, 180, 40), None), ((10, 20, 60, 40), "stored")]
)
def test_labels_that_fit_only_stored_pixels_or_are_said_to_are_turned(tmp_path, box, frame):
    path = turned_photo(tmp_path / "a.jpg", 8, box)
    items = json.dumps([{"points": box_polygon(box).tolist()}])
    (tmp_path / "Label.txt").write_text(f"a.jpg\t{items}")
    assert read_labels(tmp_path, frame=frame)[0].words[0].box == ink(path)


def test_results_lead_to_the_photo_that_labels_need_for_turning(tmp_path):
    for folder in ("truth", "photos"):
        (tmp_path / folder).mkdir()
    path = turned_photo(tmp_path / "photos/a.jpg", 6)
    (tmp_path / "truth/gt_a.txt").write_text('10, 20, 60, 40, "Open"')
    record = {"image": "photos/a.jpg", "words": [{"polygon": box_polygon(ink(path)).tolist()}]}
    (tmp_path / "r.jsonl").write_text(json.dumps(record))
    (truth,), ((found,),) = read_with_results(tmp_path / "truth", [tmp_path / "r.jsonl"])
    assert truth.words[0].box == found.words[0].box == ink(path)


def test_headers_agree_with_the_decoded_samples(shared_data):
    for name in ("heif/arrow.heic", "pillow/rot1mir0.avif", "pillow/hopper_orientation_6.webp"):
        path = shared_data / "image_formats" / name
        assert read_header(path).size == load_image(path).shape[1::-1]


def test_a_labelled_page_is_the_one_loaded(tmp_path):
    second = Image.new("L", (30, 20), 200)
    Image.new("L", (9, 9)).save(tmp_path / "a.tif", save_all=True, append_images=[second])
    (tmp_path / "r.jsonl").write_text('{"image": "a.tif", "page": 1, "words": []}')
    (photo,) = read_labels(tmp_path / "r.jsonl")
    assert photo.size == (30, 20)
    assert np.all(photo.load() == 200)
