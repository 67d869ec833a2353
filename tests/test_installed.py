"""The package as a user gets it: built into a wheel, away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from pages import two_lines

# Stands in for a machine with no network and none of the extras.
BARE_MACHINE = """
import sys
sys.modules.update(dict.fromkeys(["torch", "onnx", "av", "fastapi", "uvicorn", "ray"]))
def refuse_sockets(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("no network")
sys.addaudithook(refuse_sockets)
import textloc.cli
assert "unpacked" in textloc.__file__
textloc.cli.main()
"""


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    builders = pytest.importorskip("hatchling.builders.wheel", reason="needs the test group")
    folder = tmp_path_factory.mktemp("unpacked")
    builder = builders.WheelBuilder(str(Path(__file__).parents[1]))
    with zipfile.ZipFile(
        next(builder.build(directory=str(folder), versions=["standard"]))
    ) as wheel:
        wheel.extractall(folder)
    return folder


@pytest.fixture
def installed(unpacked, tmp_path):
    (home := tmp_path / "home").mkdir()
    two_lines().image.save(tmp_path / "sign.png")
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(unpacked)}

    def run(*arguments):
        command = [sys.executable, "-c", BARE_MACHINE, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert not list(home.iterdir())
        return done

    return run


@pytest.mark.parametrize("method", ["net", "mser-elm", "surf-svm"])
def test_detects_offline_and_writes_nothing(installed, method):
    done = installed("detect", "sign.png", "--method", method)
    assert done.stderr == "" and len(json.loads(done.stdout)["words"]) == 6


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [(["train", "."], "train"), (["video", "sign.png"], "video"), (["serve"], "serve")],
)
def test_a_missing_extra_names_its_install_command(installed, arguments, extra):
    done = installed(*arguments)
    assert done.returncode == 1 and f'pip install ".[{extra}]"' in done.stderr


def test_the_network_is_small_and_the_package_is_typed(unpacked):
    assert (unpacked / "textloc/models/net.onnx").stat().st_size < 5_000_000
    assert (unpacked / "textloc/py.typed").exists()
