import numpy as np
import onnxruntime
import pytest
from pages import Page
from PIL import ImageFont

from textloc import Word
from textloc.labels import LabelledPhoto
from textloc.methods.net.orientation import strip
from textloc.synthesis.fonts import find_faces

pytest.importorskip("torch", reason="needs the train extra")
from textloc.training.net.compass import train_compass
from textloc.training.net.strangers import strange_words


def test_a_compass_learns_which_way_is_up(tmp_path):
    page = Page(900, 200).write(20, 20, "the quick brown fox jumps over a lazy dog", 40)
    page.write(20, 100, "pack my box with five dozen liquor jugs", 40)
    page.image.save(tmp_path / "page.png")
    photo = LabelledPhoto(tmp_path / "page.png", tuple(map(Word, page.words)))
    train_compass([photo], tmp_path / "compass.onnx", scenes=0, steps=60)

    unseen = Page(400, 100).write(20, 20, "harbour", 50)
    upright = strip(np.asarray(unseen.image), unseen.words[0])
    session = onnxruntime.InferenceSession(tmp_path / "compass.onnx")
    votes = [
        session.run(None, {"strip": pixels[None, None]})[0].mean()
        for pixels in (upright, upright[::-1, ::-1].copy())
    ]
    assert votes[0] > 0 > votes[1]


def test_strangers_are_outlined_words_from_fonts_of_other_scripts():
    try:
        latin, thaana = (
            find_faces([ImageFont.truetype(f"NotoSans{name}-Regular.ttf").path])
            for name in ("", "Thaana")
        )
    except OSError:
        pytest.skip("needs fonts-noto-core")
    assert not list(strange_words(latin, 5, seed=0))
    words = list(strange_words(latin + thaana, 5, seed=0))
    assert len(words) == 5
    for pixels, word in words:
        x0, y0, x1, y1 = map(int, word.box)
        assert pixels[y0:y1, x0:x1].mean() < pixels[: y0 - 4].mean() - 5
