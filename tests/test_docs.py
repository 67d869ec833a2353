"""The manual's links lead somewhere, and its examples run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.+?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_use_real_options(page, run):
    script = "".join(blocks(page, "(?:sh|bash|console)")).replace("\\\n", " ")
    for line in re.findall(r"^(?:\$ )?textloc (\w.+)$", script, re.MULTILINE):
        command, *arguments = shlex.split(line.split("|")[0], comments=True)
        known = re.findall(r"--[\w-]+", run(command, "--help").out)
        assert {word for word in arguments if word.startswith("--")} <= set(known), line


@pytest.mark.parametrize("page", ["README.md", "docs/detecting.md"])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "src/textloc/web/example.jpg", "street.jpg")
    exec("".join(blocks(ROOT / page, "python")), names := {})
    assert len(names["found"].words) >= 15
