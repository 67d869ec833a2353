import math
import pickle
from collections import Counter
from random import Random

import cv2
import numpy as np
import pytest
import shapely
from PIL import Image

from textloc import geometry
from textloc.errors import ImageError, MissingRequirementError, OptionError
from textloc.synthesis import LAYOUTS, SCRIPTS, SceneGenerator
from textloc.synthesis.scripts import clusters, script_of


@pytest.fixture(scope="module")
def scenes(make_generator):
    generator = make_generator("latin", "digits", "kannada", "arabic")
    return [generator.scene(index) for index in range(300)]


def whole_words(scenes):
    return [(s, w) for s in scenes for w in s.truth if w.text and not w.ignore]


def inside(polygons, shape, margin):
    area = np.zeros(shape, np.uint8)
    for polygon in polygons:
        cv2.fillPoly(area, [np.round((polygon - 0.5) * 16).astype(np.int32)], 1, shift=4)
    return cv2.dilate(area, np.ones((2 * margin + 1,) * 2, np.uint8)) > 0


def ink_is_labelled(scene):
    labelled = inside([word.polygon for word in scene.truth], scene.mask.shape, margin=2)
    # A word that is trimmed to the frame may leave a corner out.
    stray = (scene.mask & ~labelled)[16:-16, 16:-16]
    return stray.sum() <= 0.02 * scene.mask.sum()


def test_a_scene_depends_on_its_seed_and_index_alone(make_generator):
    used, fresh = make_generator("latin", "tamil"), make_generator("tamil", "latin")
    for index in [*range(30), *range(0, 90_000, 1500)]:
        used.scene(index)
    for index in (17, 3, 4500):
        first, second = used.scene(index), fresh.scene(index)
        assert np.array_equal(first.image, second.image)
        assert np.array_equal(first.mask, second.mask)
        assert first.truth.to_dict() == second.truth.to_dict()
    other = make_generator("latin", "tamil", seed=1)
    assert not np.array_equal(other.scene(3).image, fresh.scene(3).image)


def test_scenes_repeat_to_the_pixel(scenes, make_generator):
    again = make_generator("latin", "digits", "kannada", "arabic")
    assert all(np.array_equal(again.scene(i).image, scenes[i].image) for i in range(0, 300, 5))


def test_a_used_generator_can_be_sent_to_a_worker(make_generator):
    generator = make_generator("latin")
    expected = generator.scene(1).image
    assert np.array_equal(pickle.loads(pickle.dumps(generator)).scene(1).image, expected)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_alone_gives_labelled_ink(make_generator, layout):
    generator = make_generator("latin", "digits", layouts=layout)
    scenes = [generator.scene(index) for index in range(20)]
    assert len(whole_words(scenes)) >= 15
    assert all(map(ink_is_labelled, scenes))


def test_layouts_turn_up_as_often_as_their_weights_say(make_generator):
    def curved_share(**layouts):
        generator = make_generator("latin", layouts=layouts, size=(512, 512))
        words = [word for index in range(40) for word in generator.scene(index).truth]
        return np.mean([len(word.polygon) > 4 for word in words])

    assert curved_share(lone=1, curved=0) == 0
    assert 0 < curved_share(lone=4, curved=1) < curved_share(lone=1, curved=4)


@pytest.mark.parametrize("script", ["latin", "tamil"])
def test_a_badge_holds_a_character_or_two_in_the_middle_of_a_square(make_generator, script):
    generator = make_generator(script, "digits")
    for seed in range(40):
        block = LAYOUTS["badge"](generator._brief(Random(seed), seed, 30, crowded=False))
        [[word]] = block.rows
        x0, y0, x1, y1 = word.box
        assert block.width == block.height == pytest.approx(max(x1 - x0, y1 - y0))
        assert (x0 + x1, y0 + y1) == pytest.approx((block.width, block.height))
        assert len(clusters(word.text)) <= 2


@pytest.mark.parametrize("script", SCRIPTS)
def test_each_script_is_written_and_labelled(make_generator, script):
    generator = make_generator(script)
    words = [word for _, word in whole_words(map(generator.scene, range(15)))]
    assert len(words) >= 15
    assert {word.script for word in words} == {script}
    assert {script_of(word.text) for word in words if word.text != "&"} == {script}
    assert all(generator.fonts[script].faces[0].covers(word.text) for word in words)


def test_the_ink_lies_within_the_outlines(scenes):
    assert all(map(ink_is_labelled, scenes))


def test_outlines_are_tight_on_all_four_sides(scenes):
    gaps = []
    for scene, word in whole_words(scenes):
        if len(word.polygon) == 4 and word.height > 16:
            ys, xs = np.nonzero(scene.mask & inside([word.polygon], scene.mask.shape, 0))
            ink = shapely.convex_hull(shapely.linestrings(xs + 0.5, ys + 0.5))
            sides = shapely.linestrings(np.stack([word.polygon, np.roll(word.polygon, 1, 0)], 1))
            gaps.append(shapely.distance(sides, ink).max())
    assert len(gaps) > 300
    assert np.percentile(gaps, 95) < 1.5


def test_outlines_are_clockwise_ribbons_in_the_frame_that_do_not_overlap(scenes):
    for scene in scenes:
        polygons = [word.polygon for word in scene.truth]
        for polygon in polygons:
            assert len(polygon) % 2 == 0
            assert geometry.signed_area(polygon) > 0
            assert 0 <= polygon.min() <= polygon.max() <= 256
        overlaps = geometry.iou_matrix(polygons, polygons)
        assert (np.triu(overlaps, 1) < 0.02).all()


def test_outlines_start_at_the_top_left_of_the_text_at_any_angle(make_generator):
    generator, angles = make_generator("latin", words=["L"]), []
    square = np.float32([[0, 0], [30, 0], [30, 30], [0, 30]])
    for scene, word in whole_words(map(generator.scene, range(200))):
        if len(word.polygon) == 4 and word.height > 14 and 0 < min(word.box) < max(word.box) < 256:
            to_square = cv2.getPerspectiveTransform(np.float32(word.polygon - 0.5), square)
            letter = cv2.warpPerspective(scene.coverage, to_square, (30, 30))
            quarters = letter.reshape(2, 15, 2, 15).mean(axis=(1, 3))
            assert quarters[0, 1] <= quarters.min()  # An L is empty at its top right.
            angles.append(abs(math.atan2(*geometry.reading_direction(word.polygon)[::-1])))
    assert max(angles) > 2


def test_scenes_are_mostly_level_and_hold_the_hard_cases(scenes):
    words = [word for _, word in whole_words(scenes)]
    across = np.array([geometry.reading_direction(word.polygon)[0] for word in words])
    heights = np.array([word.height for word in words])
    assert 0.7 < (across > 0.95).mean() < 0.97
    assert (abs(across) < 0.2).sum() > 10
    assert sum(len(word.polygon) > 4 for word in words) > 10
    assert heights.min() < 8 and heights.max() > 90
    assert ((heights >= 10) & (heights <= 48)).mean() > 0.6
    assert 0.03 < np.mean([not scene.truth.words for scene in scenes]) < 0.15
    assert 0 < np.mean([word.ignore for scene in scenes for word in scene.truth]) < 0.15


def test_lines_list_their_words_in_reading_order(scenes):
    seen = set()
    for line in (line for scene in scenes for line in scene.truth.lines):
        if len(line.words) > 1 and len(line.polygon) == 4:
            first, last = line.words[0], line.words[-1]
            step = last.polygon.mean(axis=0) - first.polygon.mean(axis=0)
            seen.add((first.script, bool(step @ geometry.reading_direction(line.polygon) > 0)))
    assert seen == {("latin", True), ("digits", True), ("kannada", True), ("arabic", False)}


@pytest.mark.parametrize("size", [(32, 32), (40, 700), (900, 48), (1024, 768)])
def test_any_size_works(make_generator, size):
    generator = make_generator("latin", "digits", size=size)
    made = [generator.scene(index) for index in range(12)]
    for scene in made:
        assert (scene.image.shape, scene.image.dtype) == ((size[1], size[0], 3), np.uint8)
        assert (scene.mask.shape, scene.mask.dtype) == ((size[1], size[0]), bool)
        assert (scene.truth.width, scene.truth.height) == size
    assert whole_words(made)


def test_scripts_follow_their_weights(font):
    weights = {"Latin": 1, "cyrillic": 4, "tamil": 0}
    generator = SceneGenerator(scripts=weights, fonts=font("DejaVuSans.ttf"))
    counts = Counter(
        line.words[0].script for i in range(150) for line in generator.scene(i).truth.lines
    )
    assert set(counts) == {"latin", "cyrillic"}
    assert 2.5 < counts["cyrillic"] / counts["latin"] < 6.5


def test_only_the_users_words_appear_exactly_as_given(font):
    generator = SceneGenerator(words=["Mysuru road", "метро", "42"], fonts=font("DejaVuSans.ttf"))
    found = {(w.text, w.script) for _, w in whole_words(map(generator.scene, range(80)))}
    assert found == {
        ("Mysuru", "latin"),
        ("road", "latin"),
        ("метро", "cyrillic"),
        ("42", "digits"),
    }


def test_a_very_long_word_is_set_small(make_generator):
    generator = make_generator("latin", words=["W" * 200], size=(2000, 200))
    assert any(generator.scene(index).truth.words for index in range(5))


def test_a_word_that_no_font_can_write_is_refused(make_generator):
    with pytest.raises(MissingRequirementError, match="no latin font has every character of 'a🦖'"):
        make_generator("latin", words=["fine", "a🦖"])


def test_backgrounds_come_from_the_photos_given(make_generator, tmp_path):
    Image.new("RGB", (20, 9), (255, 0, 255)).save(tmp_path / "wall.png")

    def magenta_scenes(share):
        generator = make_generator("latin", backgrounds=tmp_path, photo_share=share)
        images = [generator.scene(index).image.astype(int) for index in range(30)]
        return sum((i[..., ::2].min(axis=2) - i[..., 1] > 110).mean() > 0.1 for i in images)

    assert magenta_scenes(1) >= 20
    assert magenta_scenes(0) <= 1


def test_a_bad_background_is_refused_at_once(make_generator, tmp_path):
    (tmp_path / "wall.jpg").write_text("not a photo")
    with pytest.raises(ImageError, match=r"wall\.jpg: not an image"):
        make_generator("latin", backgrounds=[tmp_path])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": (8, 256)}, "sides must be 32 to 4096"),
        ({"size": 256}, "width and height"),
        ({"scripts": ["klingon"]}, "unknown script 'klingon'; choose from latin"),
        ({"scripts": {"latin": -1}}, "weight of latin"),
        ({"scripts": []}, "at least one script"),
        ({"layouts": ["banner"]}, "unknown layout 'banner'; choose from sign"),
        ({"layouts": {"lone": 0}}, "at least one layout"),
        ({"font_share": "test"}, "all, train or held-out"),
        ({"photo_share": 2}, "from 0 to 1"),
        ({"words": ["ދިވެހި"]}, "'ދިވެހި' is in none of the scripts"),
        ({"words": ["-", " "]}, "no words"),
        ({"words": ["a" * 201]}, "over 200 characters"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(OptionError, match=message):
        SceneGenerator(**options)
