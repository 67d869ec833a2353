"""A detector in a process of its own, so that a crash costs one photo and not the batch.

The two sides exchange lines of JSON over pipes. The process ends when its input closes, so it
never outlives its owner, however the owner ends.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from textloc import errors
from textloc.batch.records import Record, failure
from textloc.batch.settings import Settings, differences, fingerprint
from textloc.batch.tasks import Task, perform
from textloc.options import Options

# A process may be killed for reasons of its own, so its photo gets a second chance.
_ATTEMPTS = 2


class Worker:
    """Performs one task at a time, in a process that is started on demand.

    Args:
        settings: the `fingerprint` that the process must find for `options`.
    """

    def __init__(self, options: Options, settings: Settings) -> None:
        self._options, self._settings = options, settings
        self._process: subprocess.Popen[bytes] | None = None
        self._closed, self._lock = False, threading.Lock()

    def perform(self, task: Task) -> list[Record]:
        """As `tasks.perform`, with an error record if the photo keeps ending the process."""
        for _ in range(_ATTEMPTS):
            loaded = False
            try:
                if self._process is None:
                    self._start()
                loaded = True
                return self._ask(task)
            except (EOFError, BrokenPipeError):
                ending = self._stop()
        if not loaded:
            raise errors.TextlocError(f"a worker process cannot start: it {ending}")
        return failure(task.name, f"the worker process {ending}")

    def close(self) -> None:
        """End the process at once, from any thread. A task in progress raises."""
        with self._lock:
            self._closed = True
        self._stop()

    def _start(self) -> None:
        threads = str(self._options.threads)
        limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
        with self._lock:
            if self._closed:
                raise errors.TextlocError("the worker is closed")
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import main; main()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **limits, "PYTHONPATH": os.pathsep.join(sys.path)},
                # Ctrl-C is for the owner: a worker that it ended would be taken for a crash.
                start_new_session=True,
            )
        self._ask([asdict(self._options), self._settings])

    def _ask(self, request: object) -> Any:
        if not ((process := self._process) and process.stdin and process.stdout):
            raise EOFError
        process.stdin.write(json.dumps(request, default=str).encode() + b"\n")
        process.stdin.flush()
        if not (reply := process.stdout.readline()).endswith(b"\n"):
            raise EOFError
        return unwrap(reply)

    def _stop(self) -> str:
        """End the process, and say how it ended."""
        with self._lock:
            process, self._process = self._process, None
        if process is None:
            return "was stopped"
        with suppress(BrokenPipeError), process:
            process.kill()
        if (status := process.wait()) < 0:
            return f"died ({signal.strsignal(-status)})"
        return f"exited with status {status}"


def wrap(work: Callable[[], object]) -> str:
    """What `work` returns, or the textloc error that it raises, as one line of JSON."""
    try:
        return json.dumps({"result": work()})
    except errors.TextlocError as error:
        return json.dumps({"raised": type(error).__name__, "message": str(error)})


def unwrap(line: str | bytes) -> Any:
    """Return or raise what `wrap` took."""
    reply = json.loads(line)
    if "raised" in reply:
        raise getattr(errors, reply["raised"], errors.TextlocError)(reply["message"])
    return reply["result"]


def main() -> None:
    """The process itself: load the detector that the first line describes, then perform tasks."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever a library prints must not pass for a reply.
    loaded = []

    def answer(line: str) -> list[Record] | None:
        if loaded:
            return perform(Task(*json.loads(line)), loaded[0])
        loaded.append(_load(*json.loads(line)))
        return None

    with suppress(BrokenPipeError), replies:
        for line in sys.stdin:
            print(wrap(lambda: answer(line)), file=replies, flush=True)  # noqa: B023


def _load(options: dict[str, Any], settings: Settings) -> Any:
    import cv2

    from textloc.detector import Detector

    cv2.setNumThreads(options["threads"])
    detector = Detector(**options)
    if changed := differences(fingerprint(detector.options), settings):
        raise errors.ModelError(f"a worker differs from its batch: it has {changed}")
    return detector
