import shutil
from dataclasses import replace
from random import Random
from string import ascii_uppercase

import pytest
from fontTools.ttLib import TTFont
from PIL import features

from textloc.errors import MissingRequirementError, OptionError
from textloc.synthesis import SCRIPTS, SceneGenerator
from textloc.synthesis.fonts import FontShelf, find_faces
from textloc.synthesis.lettering import Lettering

needs_raqm = pytest.mark.skipif(not features.check("raqm"), reason="needs Pillow's Raqm engine")


def test_coverage_is_the_fonts_character_map(font):
    path = font("NotoSansKannada-Regular.ttf")
    (face,) = find_faces([path])
    with TTFont(path) as parsed:
        assert {code for code in range(0x11000) if face.covers(chr(code))} == set(
            parsed.getBestCmap()
        )


@needs_raqm
@pytest.mark.parametrize(("script", "package"), [("tamil", "noto-core"), ("cjk", "noto-cjk")])
def test_a_script_with_no_font_says_what_to_install(font, script, package):
    with pytest.raises(
        MissingRequirementError, match=f"no font for {script}.*install fonts-{package}"
    ):
        SceneGenerator(scripts=["latin", script], fonts=[font("DejaVuSans.ttf")])


def test_without_a_shaping_engine_only_shaped_scripts_are_refused(font, monkeypatch):
    monkeypatch.setattr(features, "check", lambda feature: False)
    faces = find_faces([font("DejaVuSans.ttf")])
    assert FontShelf(faces, SCRIPTS["latin"]).faces == faces
    with pytest.raises(MissingRequirementError, match=r"arabic needs text shaping.*libfribidi0"):
        FontShelf(faces, SCRIPTS["arabic"])


@needs_raqm
def test_a_font_that_cannot_form_conjuncts_is_not_used(font, tmp_path):
    with TTFont(font("NotoSansKannada-Regular.ttf")) as parsed:
        for record in parsed["GSUB"].table.FeatureList.FeatureRecord:
            record.Feature.LookupListIndex = []
        parsed.save(tmp_path / "unshaped.ttf")
    with pytest.raises(MissingRequirementError, match="no font for kannada"):
        SceneGenerator(scripts=["kannada"], fonts=tmp_path)


@needs_raqm
def test_a_conjunct_hangs_below_its_base(font):
    script = SCRIPTS["kannada"]
    shelf = FontShelf(find_faces([font("NotoSansKannada-Regular.ttf")]), script)
    lettering = Lettering(Random(0), script, shelf, (), stock=5)
    base, doubled = lettering.sprite("ಕ", 40), lettering.sprite("ಕ್ಕ", 40)
    assert doubled.width < 1.6 * base.width
    assert doubled.height - doubled.ascent > base.height - base.ascent + 0.2


def test_a_font_of_capitals_is_never_asked_for_anything_else(font, tmp_path):
    with TTFont(font("DejaVuSans.ttf")) as parsed:
        for table in parsed["cmap"].tables:
            table.cmap = {code: glyph for code, glyph in table.cmap.items() if 65 <= code <= 90}
        parsed.save(tmp_path / "capitals.ttf")
    generator = SceneGenerator(scripts="latin", fonts=tmp_path)
    letters = {c for i in range(30) for word in generator.scene(i).truth for c in word.text or ""}
    assert len(letters) > 20
    assert letters <= set(ascii_uppercase)


def test_a_folder_gives_its_text_fonts_and_passes_over_the_rest(font, tmp_path):
    shutil.copy(font("DejaVuSans.ttf"), tmp_path / "SIGN.TTF")
    shutil.copy(font("NotoSansSymbols-Regular.ttf"), tmp_path)
    (tmp_path / "cut.ttf").write_bytes(font("DejaVuSans.ttf").read_bytes()[:500])
    assert [face.path.name for face in find_faces([tmp_path])] == ["SIGN.TTF"]
    with pytest.raises(OptionError, match=r"cut\.ttf: no readable"):
        find_faces([tmp_path / "cut.ttf"])
    with pytest.raises(OptionError, match="absent: no such font"):
        find_faces([tmp_path / "absent"])


def test_the_styles_of_a_design_are_one_family(font):
    names = ["DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSerif.ttf"]
    families = {face.path.name: face.family for face in find_faces(list(map(font, names)))}
    assert [families[name] for name in names] == ["dejavu sans", "dejavu sans", "dejavu serif"]


@pytest.mark.parametrize("count", [2, 5, 40])
def test_training_and_held_out_families_part_the_fonts_in_any_order(font, count):
    (face,) = find_faces([font("DejaVuSans.ttf")])
    faces = [replace(face, family=f"family {number}") for number in range(count)]
    train = {face.family for face in FontShelf(faces, SCRIPTS["latin"], "train").faces}
    held = {face.family for face in FontShelf(faces[::-1], SCRIPTS["latin"], "held-out").faces}
    assert len(train) >= len(held) >= 1
    assert train.isdisjoint(held) and len(train | held) == count


def test_a_lone_family_cannot_be_held_out(make_generator):
    assert make_generator("latin", font_share="train").fonts["latin"].faces
    with pytest.raises(MissingRequirementError, match="only one font family has latin"):
        make_generator("latin", font_share="held-out")
