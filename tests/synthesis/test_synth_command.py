import json

import numpy as np
import pytest
from PIL import Image

from textloc.errors import OptionError
from textloc.images import load_image
from textloc.synthesis.vocabulary import read_words


@pytest.fixture
def synth(run, font):
    plain = ("--fonts", font("DejaVuSans.ttf"), "--size", "320x200", "--count", 4)
    return lambda folder, *options: run("synth", folder, *plain, *options)


def records(folder):
    return [json.loads(line) for line in (folder / "labels.jsonl").read_text("utf-8").splitlines()]


def test_the_files_hold_the_generators_scenes(synth, make_generator, tmp_path):
    outcome = synth(tmp_path, "--scripts", "latin, digits=1", "--seed", 5)
    assert (outcome.status, outcome.out) == (0, "")
    generator = make_generator("latin", "digits", size=(320, 200), seed=5)
    assert len(records(tmp_path)) == 4
    for index, record in enumerate(records(tmp_path)):
        scene = generator.scene(index)
        assert record == {"image": f"images/00000{index}.jpg", **scene.truth.to_dict()}
        assert np.abs(load_image(tmp_path / record["image"]) - scene.image.astype(int)).mean() < 4
        with Image.open(tmp_path / f"masks/00000{index}.png") as mask:
            assert np.array_equal(mask, scene.mask)


def test_layouts_are_chosen_by_name(synth, make_generator, tmp_path):
    synth(tmp_path, "--scripts", "latin", "--layouts", "Badge=2, table")
    generator = make_generator("latin", size=(320, 200), layouts={"table": 1, "badge": 2})
    expected = [generator.scene(index).truth.to_dict()["lines"] for index in range(4)]
    assert [record["lines"] for record in records(tmp_path)] == expected


def test_word_lists_set_the_text(synth, tmp_path):
    (tmp_path / "a.txt").write_text("вход\n", "utf-8")
    (tmp_path / "b.txt").write_text("exit\n", "utf-8")
    lists = ("--words", tmp_path / "a.txt", "--words", tmp_path / "b.txt")
    assert synth(tmp_path, *lists, "--count", 10).status == 0
    texts = {word.get("text") for record in records(tmp_path) for word in record["words"]}
    assert texts - {None} == {"вход", "exit"}


def test_earlier_scenes_are_not_written_over(synth, tmp_path):
    synth(tmp_path, "--scripts", "latin")
    before = records(tmp_path)
    outcome = synth(tmp_path, "--scripts", "digits")
    assert outcome.status == 1 and "already there" in outcome.err
    assert records(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (("--size", "big"), 2, "such as 1024x768"),
        (("--scripts", "latin=many"), 2, "such as tamil=3,latin"),
        (("--layouts", "sign=many"), 2, "such as sign=3,curved"),
        (("--scripts", "cjk"), 1, "apt install fonts-noto-cjk"),
        (("--words", "absent.txt"), 1, "absent.txt: cannot read"),
        (("--backgrounds", "absent.jpg"), 1, "absent.jpg: No such file"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(synth, tmp_path, options, status, message):
    outcome = synth(tmp_path / "scenes", *options)
    assert outcome.status == status and message in outcome.err
    assert not (tmp_path / "scenes").exists()


def test_a_word_list_is_read_however_it_is_spaced(tmp_path):
    (tmp_path / "words.txt").write_bytes("\ufeffಮೈಸೂರು\r\n\r\n  bus\tstop ".encode())
    assert read_words(tmp_path / "words.txt") == ["ಮೈಸೂರು", "bus", "stop"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_word_list_in_another_encoding_is_refused(tmp_path, encoding):
    (tmp_path / "words.txt").write_text("café" if encoding == "cp1252" else "cafe", encoding)
    with pytest.raises(OptionError, match=r"words\.txt: not UTF-8"):
        read_words(tmp_path / "words.txt")
