from functools import cache

import pytest

from textloc.errors import MissingRequirementError
from textloc.synthesis import SceneGenerator
from textloc.synthesis.fonts import system_folders


@cache
def _installed_fonts():
    return {path.name: path for folder in system_folders() for path in folder.rglob("*.tt[fc]")}


def _font(name):
    if name not in _installed_fonts():
        pytest.skip(f"needs the font {name} (fonts-dejavu-core, fonts-noto-core or fonts-noto-cjk)")
    return _installed_fonts()[name]


@pytest.fixture(scope="session")
def font():
    """The path of an installed font, by its file name."""
    return _font


@pytest.fixture(scope="session")
def font_for():
    """The path of a plain font for a script."""
    special = dict.fromkeys(("latin", "digits", "cyrillic"), "DejaVuSans.ttf")
    special |= {
        "greek": "DejaVuSans.ttf",
        "cjk": "NotoSansCJK-Regular.ttc",
        "burmese": "NotoSansMyanmar-Regular.ttf",
        "odia": "NotoSansOriya-Regular.ttf",
        "tibetan": "NotoSerifTibetan-Regular.ttf",
    }
    return lambda script: _font(special.get(script, f"NotoSans{script.title()}-Regular.ttf"))


@pytest.fixture(scope="session")
def make_generator(font_for):
    """A generator with one font for each of its scripts, whatever else is installed."""

    def make(*scripts, size=(256, 256), **options):
        fonts = [font_for(script) for script in scripts]
        try:
            return SceneGenerator(size, **{"scripts": scripts, "fonts": fonts, **options})
        except MissingRequirementError as error:
            if "Raqm" in str(error):
                pytest.skip(str(error))
            raise

    return make
