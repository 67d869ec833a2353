"""What users of other detectors report as failing, on the shipped network at its defaults."""

import io
import subprocess
import sys

import numpy as np
import pytest
import shapely
from pages import Page, covered, two_lines
from PIL import Image, ImageDraw, ImageFont, features

import textloc
from textloc.geometry import bounding_box, reading_direction

SENTENCES = [
    "market street closed",
    "visitors must report",
    "please keep clear",
    "thank you kindly",
]


def noto(script, size):
    if not features.check("raqm"):
        pytest.skip("needs Pillow with Raqm")
    try:
        return ImageFont.truetype(
            f"NotoSans{script}-Regular.{'ttc' if 'CJK' in script else 'ttf'}", size
        )
    except OSError:
        pytest.skip(f"needs the font Noto Sans {script}")


def ink_covered(image, found):
    return covered(found)[np.asarray(image.convert("L")) < 128].mean()


@pytest.mark.skipif(sys.platform != "linux", reason="reads memory use from Linux")
def test_memory_levels_off_over_photos_of_many_sizes():
    code = """
import numpy, textloc
detector, random = textloc.Detector(threads=1), numpy.random.default_rng(0)
for index in range(1000):
    detector(numpy.zeros((*random.integers(32, 500, 2), 3), "uint8"))
    if index in (199, 999):
        print(open("/proc/self/statm").read().split()[1])
"""
    early, late = map(int, subprocess.check_output([sys.executable, "-c", code]).split())
    assert late < 1.1 * early


@pytest.mark.parametrize(("width", "height"), [(600, 15_000), (10_000, 10_000)])
@pytest.mark.parametrize(("text", "size"), [("HARBOUR ROAD", 22), ("harbour road", 16)])
def test_small_words_in_a_huge_image_are_each_found_once(width, height, text, size):
    page = Page(width, height, 255, "L")
    # The scan's tiles meet about every 3,790 pixels.
    for y in (40, 1900, 3765, 3800, 7575, height - 60):
        for x in range(30, width - 200, 3720):
            page.write(x, y, text, size, 0)
    found = textloc.detect(page.image)
    assert sorted(page.matches(found), key=str) == sorted(range(len(page.words)), key=str)


@pytest.mark.parametrize(("paper", "ink"), [("white", "black"), ("#1e1e1e", "#cccccc")])
@pytest.mark.parametrize("size", [(1920, 1080), (3840, 2160)])
def test_a_screenshots_small_print(size, paper, ink):
    page = Page(*size, paper)
    for index, sentence in enumerate(SENTENCES * 2):
        page.write(100 + 150 * index, 80 + 110 * index, sentence, 14, ink)
    assert len(set(page.matches(textloc.detect(page.image), iou=0.4)) - {None}) >= 22


@pytest.mark.parametrize("size", [(1680, 1050), (2560, 1440)])
def test_a_dialog_on_a_photo_wallpaper(size):
    page, blotches = Page(*size), np.random.default_rng(0).integers(0, 256, (60, 90, 3), np.uint8)
    page.image.paste(Image.fromarray(blotches).resize(size, Image.Resampling.BICUBIC))
    ImageDraw.Draw(page.image).rectangle((800, 400, 1300, 700), "white")
    for index, sentence in enumerate(SENTENCES):
        page.write(830, 430 + 61 * index, sentence, 14)
    assert page.read_in_order(textloc.detect(page.image), iou=0.4)


def test_a_table_of_lone_digits():
    page = Page(520, 400)
    for index, digit in enumerate("738205946183"):
        x, y = 20 + index % 4 * 120, 20 + index // 4 * 120
        ImageDraw.Draw(page.image).rectangle((x, y, x + 120, y + 120), outline="grey")
        page.write(x + 48, y + 34, digit, 44)
    assert page.read_in_order(textloc.detect(page.image), iou=0.4)


@pytest.mark.parametrize("size", [14, 20, 32])
def test_a_table_of_lone_digits_without_ruling(size):
    page, pitch = Page(20 * size, 20 * size), round(2.2 * size)
    for index, digit in enumerate(np.random.default_rng(0).integers(0, 10, 64)):
        page.write(size + index % 8 * pitch, size + index // 8 * pitch, str(digit), size)
    assert len(set(page.matches(textloc.detect(page.image), iou=0.3)) - {None}) >= 61


@pytest.mark.parametrize("size", [14, 20, 32])
def test_no_part_of_an_address_or_a_code_is_dropped(size):
    runs = [
        "https://shop.example.org/basket/items?page=12",
        "firstname.lastname@example-mail.co.uk",
        "GB33BUKB20201555555555",
        "/home/user/documents/report_final.pdf",
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4",
    ]
    page = Page(28 * size, 12 * size)
    for index, run in enumerate(runs):
        page.write(size, size + 2 * size * index, run, size)
    assert ink_covered(page.image, textloc.detect(page.image)) > 0.97


@pytest.mark.parametrize("size", [18, 32, 60])
def test_long_japanese_columns_are_found_whole_and_read_from_the_right(size):
    columns = [
        "駅の南口からバスで十分ほどの所に図書館があり",
        "毎週月曜日はメンテナンスのため休館しています",
        "本を借りる時はカードを受付で見せてください",
    ]
    image = Image.new("RGB", (8 * size, 25 * size), "white")
    for index, text in enumerate(columns):
        place = ((6 - 1.7 * index) * size, size)
        ImageDraw.Draw(image).text(place, text, "black", noto("CJK", size), direction="ttb")
    found = textloc.detect(image)
    assert ink_covered(image, found) > 0.97
    assert found.lines[0].box[0] > found.lines[-1].box[2]


def test_a_lift_button():
    page = Page(300, 300, "grey")
    ImageDraw.Draw(page.image).ellipse((60, 60, 240, 240), "silver", "dimgrey", 6)
    assert page.write(122, 92, "5", 96).read_in_order(textloc.detect(page.image))


@pytest.mark.parametrize("grain", [0, 6])
def test_a_huge_heading_over_small_print(grain):
    page = Page(2600, 1500, "wheat").write(200, 50, "SALE", 830)
    page.write(200, 1300, "further terms apply", 15)
    noise = np.random.default_rng(0).integers(0, grain + 1, (1500, 2600, 1), np.uint8)
    assert page.read_in_order(textloc.detect(np.asarray(page.image) + noise))


@pytest.mark.parametrize("size", [12, 24, 80, 600])
@pytest.mark.parametrize("text", ["EXIT", "Coffee", "42"])
@pytest.mark.parametrize(("paper", "ink"), [("white", "black"), ("navy", "yellow")])
def test_a_word_that_fills_its_crop(text, size, paper, ink):
    page = Page(5 * size, 2 * size, paper).write(size, 0, text, size, ink)
    crop = page.image.crop(bounding_box(page.words[0]))
    found = textloc.detect(crop)
    assert len(found) == 1 and covered(found).mean() > 0.8


def test_a_strip_with_ink_touching_its_border():
    page = Page(900, 32).write(-3, -12, "PLEASE RETURN YOUR TROLLEY HERE", 44)
    assert page.read_in_order(textloc.detect(page.image))


@pytest.mark.parametrize(
    ("script", "text"),
    [("", "Quay jogging"), ("Kannada", "ಕನ್ನಡ ರಾಜ್ಯ"), ("Devanagari", "हिंदी पूर्वी")],
)
def test_boxes_hold_tails_and_vowel_signs(script, text):
    image = Image.new("RGB", (640, 240), "white")
    ImageDraw.Draw(image).text((60, 60), text, "black", noto(script, 64))
    found = textloc.detect(image)
    assert len(found) == 2 and ink_covered(image, found) > 0.98


def test_pale_tight_print_does_not_fuse():
    page = Page(420, 160)
    for index, sentence in enumerate(SENTENCES):
        page.write(30, 30 + 21 * index, sentence, 20, "#999999", space=0.28)
    found = textloc.detect(page.image)
    assert page.read_in_order(found) and len(found.lines) == 4


@pytest.mark.parametrize(
    ("size", "turns", "effort"), [(17, 0, "balanced"), (22, 1, "balanced"), (22, 0, "fast")]
)
def test_dense_fine_print_in_a_large_grainy_photo(size, turns, effort):
    page, random = Page(2600, 2000, "grey"), np.random.default_rng(0)
    vocabulary = ["about", "bridge", "the", "every", "garden", "journey", "with", "market", "open"]
    for row in range(34):
        text = " ".join(random.choice(vocabulary, 12))
        page.write(800, 500 + 1.2 * size * row, text, size, space=0.3)
    grain = random.integers(0, 8, (2000, 2600, 1), np.uint8)
    found = textloc.detect(np.rot90(np.asarray(page.image) + grain, turns), effort=effort)
    assert len(found) == pytest.approx(len(page.words), rel=0.03)


@pytest.mark.parametrize("degrees", [90, -90, 45])
def test_turned_text_starts_at_its_own_top_left(degrees):
    page = Page(640, 640).write(90, 290, "Modern History", 60).tilt(degrees)
    found = textloc.detect(page.image)
    assert page.read_in_order(found) and len(found.lines) == 1
    assert reading_direction(found.lines[0].polygon) @ reading_direction(page.words[0]) > 0.98


@pytest.mark.parametrize(
    ("script", "text"), [("", "HOTEL"), ("CJK", "東京都の図書館"), ("CJK", "中華料理店")]
)
def test_a_stacked_column_beside_level_text(script, text):
    page = Page(640, 480).write(220, 200, "Main entrance", 48)
    for index, letter in enumerate(text):
        ImageDraw.Draw(page.image).text(
            (90, 70 + 52 * index), letter, "black", noto(script, 50), "mm"
        )
    found = textloc.detect(page.image)
    column, level = sorted(found.lines, key=lambda line: line.box[0])
    assert reading_direction(column.polygon)[1] > 0.95 and len(level.words) == 2
    assert ink_covered(page.image, found) > 0.95


def test_a_half_circle_around_a_straight_word():
    page = Page(560, 560).write(205, 235, "CLUB", 56)
    word, font = "CHAMPIONSHIPS", ImageFont.load_default(60)
    for index, letter in enumerate(word):
        layer = Image.new("L", page.image.size)
        ImageDraw.Draw(layer).text((280, 105), letter, 255, font, "mm", stroke_width=1)
        along = (font.getlength(word[:index]) + font.getlength(letter) / 2) / font.getlength(word)
        page.image.paste("black", mask=layer.rotate(90 - 180 * along, Image.Resampling.BICUBIC))
    found = textloc.detect(page.image)
    straight, curved = sorted(found, key=lambda word: len(word.polygon))
    assert page.matches([straight]) == [0] and ink_covered(page.image, found) > 0.95
    assert not shapely.Polygon(curved.polygon).intersects(shapely.Polygon(straight.polygon))


@pytest.mark.parametrize("degrees", [3, -10])
@pytest.mark.parametrize("scale", [1, 3])
def test_two_tilted_columns_are_read_in_order(degrees, scale):
    page = Page(820 * scale, 420 * scale)
    for x in (60, 440):
        for index, sentence in enumerate(SENTENCES):
            page.write(x * scale, (120 + 44 * index) * scale, sentence, 28 * scale)
    assert page.tilt(degrees).read_in_order(textloc.detect(page.image))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_land_on_the_upright_image(orientation):
    upright = two_lines().tilt(6).image
    turns = Image.Transpose
    undo = {2: turns.FLIP_LEFT_RIGHT, 3: turns.ROTATE_180, 4: turns.FLIP_TOP_BOTTOM}
    undo |= {5: turns.TRANSPOSE, 6: turns.ROTATE_90, 7: turns.TRANSVERSE, 8: turns.ROTATE_270}
    stored = upright.transpose(undo[orientation]) if orientation > 1 else upright
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    stored.save(file, "JPEG", exif=exif, quality=95)
    assert ink_covered(upright, textloc.detect(file.getvalue())) > 0.99


@pytest.mark.parametrize("ink", ["white", "black"])
def test_text_on_transparency(ink):
    page = two_lines((0, 0, 0, 0), ink, "RGBA")
    assert page.read_in_order(textloc.detect(page.image))
