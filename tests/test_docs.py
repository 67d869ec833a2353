"""The manual's links lead somewhere, and its examples run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from lettering import write_video
from PIL import Image

import textloc
from textloc.images import load_image
from textloc.labels import LabelledPhoto, write_labels

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Batches and teaching have tests of their own, which follow their pages step by step.
RUN_HERE = [page for page in PAGES if page.stem not in ("batches", "teaching")]
# These run for minutes or for ever, or need the user's own model, fonts or second engine.
NOT_RUN = re.compile(r"^textloc (train|teach|serve|synth)|my\.npz|signs\.(npz|onnx)|rapidocr")
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.+?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    script = "".join(blocks(page, "(?:sh|bash|console)")).replace("\\\n", " ")
    return re.findall(r"^(?:\$ )?(textloc \w[^|\n]+)", script, re.MULTILINE)


def program(page):
    return "".join(block for block in blocks(page, "python") if not NOT_RUN.search(block))


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """Every file that the manual supposes its reader to have."""
    home = tmp_path_factory.mktemp("home")
    pixels = load_image(ROOT / "src/textloc/web/example.jpg")
    picture, found = Image.fromarray(pixels), textloc.detect(pixels)
    for name in ("street.jpg", "photo.jpg", "screenshot.png", "scan.tif"):
        picture.save(home / name)
    for name in ("clip", "lesson", "walk"):
        write_video(home / f"{name}.mp4", [pixels[:360, :640]] * 8)
    for folder in ("photos", "set/images", "signs"):
        (home / folder).mkdir(parents=True)
        paths = [shutil.copy(home / "photo.jpg", home / folder / f"img_{n}.jpg") for n in (1, 2)]
    labelled = [LabelledPhoto(path, found.words, size=picture.size) for path in paths]
    write_labels(labelled, home / "signs/Label.txt", "paddle")
    write_labels(labelled, home / "gt.zip", "icdar2015")
    write_labels([LabelledPhoto.of(path, found) for path in paths], home / "other.jsonl", "jsonl")
    return home


@pytest.fixture
def at_home(users_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(users_files, tmp_path / "home"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", [*filter(commands, PAGES)], ids=lambda page: page.name)
def test_commands_use_real_options(page, run):
    for line in commands(page):
        _, command, *arguments = shlex.split(line, comments=True)
        known = re.findall(r"--[\w-]+", run(command, "--help").out)
        assert {word for word in arguments if word.startswith("--")} <= set(known), line


@needs_tesseract
@pytest.mark.parametrize(
    "line", [line for page in RUN_HERE for line in commands(page) if not NOT_RUN.search(line)]
)
def test_commands_succeed(line, at_home, run):
    if "--results submit.zip" in line:
        run("detect", "photos", "--format", "icdar2015", "--output", "submit.zip")
    before = set(Path().rglob("*"))
    status, out, err = run(*shlex.split(line, comments=True)[1:])
    assert status == 0, err
    assert out or set(Path().rglob("*")) > before


@needs_tesseract
@pytest.mark.parametrize("page", [*filter(program, RUN_HERE)], ids=lambda page: page.name)
def test_python_examples_run(page, at_home, capsys):
    before = set(Path().rglob("*"))
    exec(program(page), {})
    assert capsys.readouterr().out or set(Path().rglob("*")) > before
