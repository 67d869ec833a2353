from pathlib import Path

import pytest

from textloc.errors import LabelError
from textloc.labels import LabelledPhoto, split_validation


def photos(folder, count):
    return [LabelledPhoto(Path(folder, f"{number}.jpg")) for number in range(count)]


def test_the_same_names_are_held_out_of_any_combination():
    def held(labelled):
        return {photo.image.name for photo in split_validation(labelled)[1]}

    assert 70 < len(held(photos("a", 1000))) < 130
    assert held(photos("b", 300)[::-1]) == held(photos("a", 1000)) & {
        photo.image.name for photo in photos("b", 300)
    }


@pytest.mark.parametrize("share", [0.001, 0.999])
def test_neither_side_is_empty(share):
    assert [len(side) for side in split_validation(photos("a", 2), share)] == [1, 1]


def test_one_photo_cannot_be_split():
    with pytest.raises(LabelError, match="two photos"):
        split_validation(photos("a", 1))
