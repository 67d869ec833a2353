from pathlib import Path

import pytest

from textloc.errors import ImageError, OutputError
from textloc.files import atomic_path, refuse_to_overwrite, write_text
from textloc.photos import find_photos, output_paths


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_text(path := tmp_path / "new" / "a.txt", "old")
    with pytest.raises(OutputError, match=r"a\.txt.*No space"), atomic_path(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


def test_an_input_is_known_under_another_name(tmp_path):
    (photo := tmp_path / "a.jpg").touch()
    (link := tmp_path / "b.jpg").symlink_to(photo)
    with pytest.raises(OutputError, match="input"):
        refuse_to_overwrite([link], [photo])


def test_folders_are_searched_for_photos(tmp_path):
    for name in ("b.JPG", "a/c.png", "notes.txt", "._b.JPG", "out/b.jpg"):
        write_text(tmp_path / name, "")
    found = find_photos([tmp_path, tmp_path / "b.JPG"], skip=[tmp_path / "out"])
    assert found == [tmp_path / "a/c.png", tmp_path / "b.JPG"]
    (tmp_path / "none").mkdir()
    with pytest.raises(ImageError, match="no images"):
        find_photos([tmp_path / "none"])


@pytest.mark.parametrize(
    ("photos", "expected"),
    [
        (["x/a.jpg"], ["a.png"]),
        (["x/a.jpg", "y/a.jpg"], ["x/a.png", "y/a.png"]),
        (["a.jpg", "a.webp"], ["a.jpg.png", "a.webp.png"]),
    ],
)
def test_each_photo_has_its_own_output(photos, expected):
    outputs = output_paths([*map(Path, photos)], "out", ".png")
    assert list(outputs.values()) == [Path("out", name) for name in expected]
