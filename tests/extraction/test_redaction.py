from unittest.mock import Mock

import numpy as np
import pytest
from lettering import RED, outlined, red_detector, red_ink, write_video
from pages import Page, two_lines
from PIL import ExifTags, Image, ImageSequence, PngImagePlugin

import textloc
from textloc.errors import ImageError, OptionError, OutputError
from textloc.extraction import redact, redact_photo, redaction_mask, thorough
from textloc.geometry import box_polygon
from textloc.methods.net import rivalry
from textloc.methods.net.decoding import Candidate


def note(text="SECRET", y=20, colour="white", mode="RGB", size=(200, 120)):
    return Page(*size, colour, mode).write(20, y, text, 32, RED).image


def frames_of(path):
    with Image.open(path) as image:
        return [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


def test_a_fill_covers_whole_lines_with_a_margin_and_nothing_else():
    page = two_lines("#eee", RED).tilt(10)
    result, mask = redact(page.image, outlined(page)), redaction_mask(outlined(page))
    assert not red_ink(result).any()
    assert np.array_equal(result[..., 0] == 0, mask)
    assert (result[~mask] == 0xEE).all()
    assert mask[tuple(((page.words[0][2] + page.words[1][0]) / 2).astype(int)[::-1])]
    assert redaction_mask(outlined(page), margin=0).sum() < 0.7 * mask.sum()


@pytest.mark.parametrize("cover", ["blur", "inpaint"])
def test_softer_covers_leave_no_edges(cover):
    page = two_lines("#8ac", "black")
    result = redact(page.image, outlined(page), cover=cover).astype(int)
    strokes = np.asarray(page.image)[..., 2] < 100
    assert np.abs(np.diff(result, axis=1))[strokes[:, 1:]].max() < 8
    assert cover == "blur" or np.abs(result - (0x88, 0xAA, 0xCC)).max() < 12


def test_a_huge_word_is_covered_even_if_a_piece_of_it_scores_higher(monkeypatch):
    boxes = {(10, 10, 190, 110): 0.5, **{(20 + n, 10, 120 + n, 110): 0.9 for n in range(3)}}
    seen = [Candidate(box_polygon(box), p, 100, [p] * 15, None) for box, p in boxes.items()]
    look = Mock(window=(0, 0, 200, 120), scale=1, candidates=seen)
    monkeypatch.setattr(rivalry, "search", lambda *_: [look])
    detector = thorough.thorough_detector()
    detector.method.check = Mock(probability=lambda evidence: evidence[:, 0])
    found = detector(note())
    assert len(found) == 2
    assert redaction_mask(found)[10:110, 10:190].all()


@pytest.mark.parametrize("option", [{"cover": "pixelate"}, {"margin": float("nan")}])
def test_bad_options(option):
    with pytest.raises(OptionError):
        redact(note(), red_detector(np.asarray(note())), **option)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_metadata_and_further_pictures_are_dropped(tmp_path, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = orientation, "a private name"
    source, copy = tmp_path / "a.jpg", tmp_path / "b.jpg"
    extras = {"exif": exif, "comment": "a private comment", "xmp": b"<private/>"}
    note().save(source, "MPO", save_all=True, append_images=[note().reduce(2)], **extras)
    assert redact_photo(source, copy, red_detector) >= 1
    (result,) = frames_of(copy)
    assert result.shape[:2] == ((200, 120) if orientation > 4 else (120, 200))
    assert not red_ink(result).any()
    assert b"private" not in copy.read_bytes()
    assert copy.read_bytes().count(b"\xff\xd8\xff") == 1


@pytest.mark.parametrize("suffix", [".tif", ".gif", ".png", ".webp"])
def test_every_page_and_frame_is_covered(tmp_path, suffix):
    pages = [note(y=10 + 20 * n, colour=(255, 255, 255 - 30 * n)) for n in range(4)]
    source, copy = tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
    pages[0].save(source, save_all=True, append_images=pages[1:], duration=[40, 80, 120, 160])
    assert redact_photo(source, copy, red_detector) == 4
    assert [red_ink(frame).any() for frame in frames_of(copy)] == [False] * 4
    if suffix != ".tif":
        with Image.open(copy) as image:
            image.seek(2)
            image.load()
            assert image.info["duration"] == 120
    with pytest.raises(OutputError, match="cannot hold 4 pages"):
        redact_photo(source, tmp_path / "b.jpg", red_detector)


@pytest.mark.parametrize("alpha", [0, 10])
def test_no_text_is_left_under_transparency(tmp_path, alpha):
    image, text = note(mode="RGBA"), PngImagePlugin.PngInfo()
    image.putalpha(alpha)
    text.add_text("Comment", "a private comment")
    image.save(source := tmp_path / "a.png", pnginfo=text)
    redact_photo(source, copy := tmp_path / "b.png", red_detector)
    assert len(np.unique(Image.open(copy))) == 1
    assert b"private" not in copy.read_bytes()


def test_no_text_is_left_in_the_alpha_channel(tmp_path):
    note(colour=(*RED, 0), mode="RGBA").save(source := tmp_path / "a.png")
    assert redact_photo(source, copy := tmp_path / "b.png", red_detector) == 1
    assert Image.open(copy).mode == "RGB"
    assert not red_ink(frames_of(copy)[0]).any()


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".avif", ".gif"])
def test_a_picture_too_long_for_the_format_is_refused(tmp_path, suffix):
    Image.new("RGB", (2, 70_000)).save(source := tmp_path / "a.png")
    with pytest.raises(OutputError, match=r"pixels a side; use \.png"):
        redact_photo(source, tmp_path / f"b{suffix}", red_detector)
    assert list(tmp_path.iterdir()) == [source]


def test_an_input_is_never_replaced_and_a_failure_leaves_nothing(tmp_path):
    note().save(source := tmp_path / "a.png")
    (link := tmp_path / "link.png").symlink_to(source)
    with pytest.raises(OutputError, match="never writes over"):
        redact_photo(source, link, red_detector)
    source.write_bytes(source.read_bytes()[:300])
    with pytest.raises(ImageError, match=r"a\.png"):
        redact_photo(source, tmp_path / "b.png", red_detector)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "link.png"]


def test_the_redact_command_on_a_folder_of_photos_and_videos(run, tmp_path):
    pytest.importorskip("av")
    (folder := tmp_path / "in" / "trip").mkdir(parents=True)
    image = two_lines(ink=RED).image
    image.save(folder / "sign.png")
    write_video(folder.parent / "clip.mp4", [np.asarray(image)] * 2)
    (folder / "broken.jpg").write_text("not a picture")

    status, out, err = run("redact", folder.parent, "--output", safe := tmp_path / "safe")
    assert (status, "broken.jpg" in err) == (1, True)
    assert out.split() == [str(safe / "clip.mp4"), str(safe / "trip" / "sign.png")]
    assert not red_ink(Image.open(safe / "trip" / "sign.png")).any()
    assert len(textloc.detect(safe / "trip" / "sign.png")) == 0
    assert "--overwrite" in run("redact", folder.parent, "--output", safe).err
    assert "never writes over" in run("redact", folder, "--output", folder, "--overwrite").err
    assert "need a folder" in run("redact", folder, "--output", tmp_path / "one.png").err


def test_every_sample_format_can_be_redacted(shared_data, tmp_path):
    from textloc.video.copies import plan_copies

    folders = [shared_data / "image_formats" / name for name in ("heif", "pillow")]
    for source, copy in plan_copies(folders, tmp_path).items():
        redact_photo(source, copy, red_detector)
        assert textloc.images.load_image(copy).shape == textloc.images.load_image(source).shape
