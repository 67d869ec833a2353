import re
import signal
import subprocess
import sys
from importlib.resources import files
from importlib.util import find_spec
from typing import NamedTuple

import pytest


class Server(NamedTuple):
    url: str
    port: int
    pid: int


@pytest.fixture(scope="session")
def example():
    return (files("textloc") / "web/example.jpg").read_bytes()


@pytest.fixture(scope="package")
def server():
    """The real command, with one worker and room for eight requests."""
    if not all(map(find_spec, ["fastapi", "uvicorn", "python_multipart"])):
        pytest.skip("needs the 'serve' extra")
    command = [sys.executable, "-m", "textloc", "serve", "--port=0", "--threads=1", "--queue=7"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            greeting = process.stderr.readline()
            match = re.search(r"http://127\.0\.0\.1:(\d+)", greeting)
            assert match, greeting + process.stderr.read()
            yield Server(match[0], int(match[1]), process.pid)
        finally:
            process.send_signal(signal.SIGTERM)
        # The worker shares this pipe, so it closes only when that too has gone.
        assert "Traceback" not in process.communicate(timeout=60)[1]
