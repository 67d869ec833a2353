import cv2
import numpy as np
import pytest
from lettering import outlined
from pages import Page, two_lines
from PIL import Image, ImageDraw, ImageFont, features

from textloc.detections import Word
from textloc.extraction import crop, crops
from textloc.geometry import box_polygon, ribbon


def ink(pixels):
    return np.asarray(pixels)[..., 1] < 128


def resemblance(first, second):
    """The correlation of two pictures' ink, each cut to its box."""
    pictures = []
    for pixels in (first, second):
        x, y, width, height = cv2.boundingRect(ink(pixels).view(np.uint8))
        cut = np.asarray(pixels)[y : y + height, x : x + width, 1]
        pictures.append(cv2.resize(cut, (80, 16), interpolation=cv2.INTER_AREA).ravel())
    return np.corrcoef(pictures)[0, 1]


@pytest.fixture(scope="module")
def sign():
    return Page(500, 500).write(90, 220, "STATION", 70)


@pytest.mark.parametrize("enhance", [False, True])
@pytest.mark.parametrize("degrees", [0, 25, 90, 180, 270])
def test_turned_text_comes_out_level(sign, degrees, enhance):
    page = Page(500, 500).write(90, 220, "STATION", 70).tilt(degrees)
    assert resemblance(crop(page.image, Word(page.words[0]), enhance=enhance), sign.image) > 0.9


def test_perspective_is_undone(sign):
    seen = np.float32([[60, 150], [440, 220], [440, 270], [60, 260]])
    view = cv2.getPerspectiveTransform(sign.words[0].astype(np.float32), seen)
    photo = cv2.warpPerspective(np.asarray(sign.image), view, (500, 500), borderValue=(255,) * 3)
    assert resemblance(crop(photo, Word(seen)), sign.image) > 0.9


def test_a_half_circle_is_unrolled(sign):
    (x0, y0), _, (x1, y1), _ = sign.words[0]
    y, x = np.mgrid[:300, :400].astype(np.float32)
    along = x0 + (np.arctan2(x - 200, 200 - y) / np.pi + 0.5) * (x1 - x0)
    across = y0 + 150 - np.hypot(x - 200, y - 200)
    maps = np.float32(along), np.float32(across)
    photo = cv2.remap(np.asarray(sign.image), *maps, cv2.INTER_LINEAR, borderValue=(255,) * 3)
    angles = np.linspace(np.pi, 2 * np.pi, 9)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    word = Word(ribbon(200 + 150 * arc, 200 + (150 - (y1 - y0)) * arc))
    assert resemblance(crop(photo, word), sign.image) > 0.85


@pytest.mark.parametrize("enhance", [False, True])
def test_stacked_letters_are_set_upright_in_a_row(enhance):
    column, row = Page(200, 400), Page(400, 100)
    for index, letter in enumerate("H0USE"):
        column.write(80, 30 + 60 * index, letter, 56)
        row.write(20 + 48 * index, 10, letter, 56)
    x, y, width, height = cv2.boundingRect(ink(column.image).view(np.uint8))
    downward = np.roll(box_polygon([x, y, x + width, y + height]), -1, axis=0)
    result = crop(column.image, Word(downward), enhance=enhance)
    letters = cv2.connectedComponentsWithStats(ink(result).view(np.uint8))[2][1:]
    assert len(letters) == 5
    assert (letters[:, 3] > 1.1 * letters[:, 2]).all()
    assert resemblance(result, row.image) > 0.5


@pytest.mark.parametrize(
    ("script", "text"), [("", "Qgjy"), ("Kannada", "ಕನ್ನಡ"), ("Devanagari", "कूर्मी")]
)
def test_crops_hold_the_ink_that_an_outline_clips(script, text):
    try:
        font = ImageFont.truetype(f"NotoSans{script}-Regular.ttf", 80)
    except OSError:
        pytest.skip(f"needs the font Noto Sans {script}")
    if not features.check("raqm"):
        pytest.skip("needs Pillow with Raqm")
    image = Image.new("RGB", (400, 240), "white")
    ImageDraw.Draw(image).text((50, 50), text, "black", font)
    x, y, width, height = cv2.boundingRect(ink(image).view(np.uint8))
    word = Word(box_polygon([x, y + height // 8, x + width, y + height - height // 5]))
    plain, enhanced = ink(crop(image, word)), ink(crop(image, word, enhance=True))
    assert plain.sum() == pytest.approx(ink(image).sum(), rel=0.01)
    assert resemblance(crop(image, word, enhance=True), image) > 0.9
    for held in (plain, enhanced):
        assert not held[[0, -1]].any()


def test_enhanced_crops_are_large_dark_on_white_and_alone():
    page = Page(300, 60, "navy").write(10, 5, "near tiny words", 14, "yellow")
    page.write(10, 19, "another line below", 14, "yellow")
    result = crop(page.image, Word(page.words[1]), enhance=True)
    assert len(result) > 40
    assert (result[[0, -1]] == 255).all()
    assert resemblance(result, Page(300, 100).write(10, 5, "tiny", 56).image) > 0.6


def test_words_or_lines_in_reading_order():
    page = two_lines()
    words, lines = (list(crops(page.image, outlined(page), level=of)) for of in ("words", "lines"))
    assert (len(words), len(lines)) == (6, 2)
    assert resemblance(words[4], Page(300, 100).write(10, 10, "UNTIL", 52).image) > 0.95
    assert sum(ink(line).sum() for line in lines) == pytest.approx(ink(page.image).sum(), rel=0.05)
