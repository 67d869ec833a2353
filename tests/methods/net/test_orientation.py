import numpy as np
import pytest
from pages import Page
from PIL import Image, ImageDraw, ImageFont

import textloc
from textloc import Word
from textloc.geometry import reading_direction
from textloc.methods.net.orientation import right_way_up, strip


def spine(text, degrees, y=290):
    return Page(640, 640).write(40, y, text, 48).tilt(degrees)


@pytest.mark.parametrize("degrees", [90, -90, 70, -105])
@pytest.mark.parametrize("text", ["The Winter Garden", "EARLY RAILWAY MAPS", "bread and butter"])
def test_a_steep_line_is_put_right_whichever_words_were_upside_down(text, degrees):
    page = spine(text, degrees)
    for wrong in ((), (1,), (0, 1, 2)):
        words = [Word(np.roll(p, 2 * (i in wrong), axis=0)) for i, p in enumerate(page.words)]
        settled = right_way_up(np.asarray(page.image), words)
        assert np.allclose([word.polygon for word in settled], page.words)


def test_a_spine_far_down_an_image_too_long_for_opencv_4_to_warp():
    page, image = spine("The Winter Garden", 90), np.full((33_000, 640, 3), 255, np.uint8)
    image[32_000:32_640] = page.image
    right = np.add(page.words, [0, 32_000])
    settled = right_way_up(image, [Word(np.roll(polygon, 2, axis=0)) for polygon in right])
    assert np.allclose([word.polygon for word in settled], right)


def test_spines_on_one_shelf_may_run_opposite_ways():
    rising, falling = spine("The Winter Garden", 90, 100), spine("Early Railway Maps", -90, 100)
    found = textloc.detect(np.minimum(rising.image, falling.image))
    left, right = sorted(found.lines, key=lambda line: line.box[0])
    assert rising.read_in_order(left.words) and falling.read_in_order(right.words)
    assert reading_direction(left.polygon)[1] < -0.98 < 0.98 < reading_direction(right.polygon)[1]


def test_a_curved_word_is_shown_to_the_compass_straight():
    spokes = np.exp(1j * np.radians(np.linspace(120, 240, 9)))
    ribbon = np.concatenate([200 * spokes, 160 * spokes[::-1]]) + 250 + 250j
    y, x = np.mgrid[:500, :500]
    outer_half = np.abs(x + 1j * y - 250 - 250j) > 180
    seen = strip(
        np.dstack([255 * outer_half.astype(np.uint8)] * 3), ribbon.view(float).reshape(-1, 2)
    )
    assert (seen[:13] > 0.9).all() and (seen[-13:] < -0.9).all()


@pytest.mark.parametrize("degrees", [180, 165, -150])
def test_an_upside_down_page_is_read_in_order(degrees):
    page = Page(800, 800).write(120, 300, "Please keep this door", 48)
    page = page.write(120, 380, "closed after midnight", 48).tilt(degrees)
    found = textloc.detect(page.image)
    assert page.read_in_order(found) and len(found.lines) == 2
    assert all(reading_direction(word.polygon)[0] < -0.8 for word in found)


def test_an_upright_caption_on_an_upside_down_sign_stays_upright():
    sign = Page(900, 500).write(60, 60, "Emergency telephone", 72).tilt(180)
    caption = Page(900, 500).write(60, 60, "taken last August", 32)
    first, second = sorted(
        textloc.detect(np.minimum(sign.image, caption.image)).lines, key=lambda line: line.box[1]
    )
    assert caption.read_in_order(first.words) and sign.read_in_order(second.words)


@pytest.mark.parametrize(
    ("font", "text"),
    [
        ("Hebrew", "ברוכים הבאים לתחנה המרכזית"),
        ("Myanmar", "ကြိုဆိုပါသည် ရန်ကုန်မြို့ ဘူတာကြီး"),
        ("Oriya", "ଭୁବନେଶ୍ୱର ରେଳ ଷ୍ଟେସନ ସ୍ୱାଗତ"),
        ("Armenian", "Բարի գալուստ կենտրոնական կայարան"),
        ("Tifinagh", "ⵜⴰⵎⴰⵣⵉⵖⵜ ⴰⵏⵙⵓⴼ ⵜⴰⵎⴷⵉⵏⵜ"),
        ("CanadianAboriginal", "ᐃᓄᒃᑎᑐᑦ ᑐᙵᓱᒋᑦ ᐃᖃᓗᐃᑦ"),
    ],
)
def test_upright_text_in_other_scripts_is_not_turned_over(font, text):
    try:
        face = ImageFont.truetype(f"NotoSans{font}-Regular.ttf", 36)
    except OSError:
        pytest.skip("needs fonts-noto-core")
    image = Image.new("RGB", (800, 300), "white")
    ImageDraw.Draw(image).text((30, 40), f"{text}\n{text}", "black", face, spacing=40)
    found = textloc.detect(image)
    assert len(found) >= 2 and all(reading_direction(word.polygon)[0] > 0.9 for word in found)
