import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from lettering import RED, captioned, red_detector, red_ink
from PIL import Image

from textloc.detections import Word
from textloc.errors import LabelError
from textloc.geometry import box_polygon, reading_direction
from textloc.labels import LabelledPhoto, read_labels, write_labels
from textloc.synthesis import Reletterer
from textloc.synthesis.slots import find_slots

BOARD = np.full((240, 400, 3), (210, 225, 235), np.uint8)
SIGN = captioned(BOARD, "HARBOUR ROAD", at=(30, 100), size=40)
WORDS = red_detector(cv2.dilate(255 - SIGN, np.ones((1, 5))) ^ 255).words


@pytest.fixture
def photo(tmp_path):
    def save(pixels=SIGN, words=WORDS, name="sign.png"):
        Image.fromarray(pixels).save(tmp_path / name)
        return LabelledPhoto(tmp_path / name, tuple(words), size=pixels.shape[1::-1])

    return save


@pytest.fixture
def reletterer(font):
    plain = {"fonts": font("DejaVuSans.ttf"), "words": ["mill", "lane", "way"]}
    return lambda *photos, **options: Reletterer(photos, **plain, **options)


@pytest.mark.parametrize("index", range(4))
def test_new_words_take_the_old_ones_place_and_colour(photo, reletterer, index):
    scene = reletterer(photo()).scene(index)
    assert scene.truth.words
    line = shapely.box(*shapely.total_bounds([shapely.Polygon(word.polygon) for word in WORDS]))
    for word in scene.truth.words:
        assert word.text in ("mill", "lane", "way") and not word.ignore
        assert line.contains(shapely.Polygon(word.polygon))
    assert np.abs(np.median(scene.image[scene.coverage > 240], axis=0) - RED).max() < 25
    near = cv2.dilate(scene.mask.view(np.uint8), np.ones((7, 7))).view(bool)
    assert not (red_ink(scene.image) & ~near).any()
    assert np.abs(scene.image[~near] - BOARD[~near].astype(int)).mean() < 2


def test_new_words_follow_a_turned_sign(photo, reletterer):
    turn = cv2.getRotationMatrix2D((200, 120), -25, 1)
    pixels = cv2.warpAffine(SIGN, turn, (400, 240), borderMode=cv2.BORDER_REPLICATE)
    words = [Word(cv2.transform(word.polygon[None], turn)[0]) for word in WORDS]
    found = reletterer(photo(pixels, words)).scene(0).truth.words
    runs = np.array([reading_direction(word.polygon) for word in found if word.text])
    assert np.degrees(np.arctan2(runs[:, 1], runs[:, 0])) == pytest.approx([25] * len(found), abs=1)


@pytest.mark.parametrize("sigma", [0, 1, 1.6])
def test_blur_is_measured(sigma):
    bold = cv2.erode(SIGN, np.ones((3, 3)))
    [slot] = find_slots(cv2.GaussianBlur(bold, (0, 0), sigma or 0.01), WORDS)
    assert slot.blur == pytest.approx(sigma, abs=0.45)


def test_text_that_cannot_be_wiped_keeps_its_pixels_and_labels(photo, reletterer):
    pixels = captioned(captioned(SIGN, "KEPT", at=(30, 20)), "FAINT", at=(30, 180))
    curved = Word([(28, 24), (60, 22), (102, 24), (102, 52), (60, 50), (28, 52)], text="KEPT")
    ignored = Word(box_polygon([28, 182, 115, 212]), ignore=True)
    scene = reletterer(photo(pixels, [curved, *WORDS, ignored])).scene(0)
    assert scene.truth.words[0] is curved and scene.truth.words[-1] is ignored
    old = red_ink(pixels)
    for rows in np.s_[:70], np.s_[170:]:
        assert red_ink(scene.image)[rows][old[rows]].mean() > 0.85
        assert scene.mask[rows][old[rows]].mean() > 0.9


def test_nothing_is_written_over_a_mark_between_words():
    pixels = captioned(captioned(BOARD, "EAST", (30, 100), 40), "WEST", (160, 100), 40)
    words = red_detector(cv2.dilate(255 - pixels, np.ones((1, 5))) ^ 255).words
    assert [len(slot.words) for slot in find_slots(pixels, words)] == [2]
    marked = cv2.circle(pixels.copy(), (143, 125), 6, (0, 0, 0), -1)
    assert [len(slot.words) for slot in find_slots(marked, words)] == [1, 1]


def test_photos_take_turns_and_a_scene_depends_only_on_its_seed_and_index(photo, reletterer):
    photos = [photo(SIGN[:height].copy(), name=f"{height}.png") for height in (200, 220, 240)]
    photos.append(photo(BOARD[:180].copy(), name="nothing.png"))
    make = reletterer(*photos)
    scenes = [make.scene(index) for index in range(8)]
    assert {scene.truth.height for scene in scenes[:4]} == {200, 220, 240}
    for index in range(4, 8):
        assert np.array_equal(reletterer(*photos).scene(index).image, scenes[index].image)
    one = photos[0]
    assert (reletterer(one).scene(0).mask != reletterer(one, seed=1).scene(0).mask).any()


def test_labels_with_nothing_to_replace_are_refused(photo, reletterer):
    with pytest.raises(LabelError, match=r"no word in .*sign\.png can be replaced"):
        reletterer(photo(BOARD)).scene(0)
    with pytest.raises(LabelError, match="hold no word"):
        reletterer(photo(words=[]))


corners = st.tuples(st.integers(-100, 500), st.integers(-100, 340))


@given(st.lists(st.lists(corners, min_size=3, max_size=6), max_size=3))
def test_any_labels_give_slots_that_lie_in_the_photo(polygons):
    words = [*WORDS, *map(Word, polygons)]
    slots = find_slots(SIGN, words)
    wiped = [word for slot in slots for word in slot.words]
    assert len(set(wiped)) == len(wiped) and set(wiped) <= set(words)
    assert all(slot.hole.any() and slot.ground.shape == SIGN[slot.window].shape for slot in slots)


def test_the_command_writes_a_set_that_reads_back(run, photo, font, tmp_path):
    write_labels([photo()], tmp_path / "Label.txt", "paddle")
    options = "--reletter", tmp_path / "Label.txt", "--fonts", font("DejaVuSans.ttf")
    outcome = run("synth", tmp_path / "new", *options, "--scripts", "cyrillic", "--count", 2)
    assert outcome.status == 0
    made = read_labels(tmp_path / "new/labels.jsonl")
    assert [one.load().shape for one in made] == [SIGN.shape] * 2
    assert {word.script for one in made for word in one.words} == {"cyrillic"}

    outcome = run("synth", tmp_path / "other", *options, "--size", "640x480")
    assert outcome.status and "takes no --size" in outcome.err
