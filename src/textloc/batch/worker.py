"""Work in a process of its own, so that a crash costs one photo and not the batch or the server.

The two sides exchange lines of JSON over pipes. The process ends when its input closes, so it
never outlives its owner, however the owner ends.
"""

import json
import os
import pkgutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from textloc import errors


class WorkerDiedError(errors.TextlocError):
    """The process ended during a request. The next request starts another."""


class WorkerStartError(WorkerDiedError):
    """The process ended before it saw the request, so the request is not to blame."""


class Worker:
    """Answers one request at a time, in a process that is started on demand.

    Args:
        handler: `module:Class`. The process makes one from `arguments`, and calls it on requests.
        threads: how many the process's libraries may use.
    """

    def __init__(self, handler: str, arguments: Sequence[object], threads: int = 1) -> None:
        self._opening, self._threads = (handler, *arguments), threads
        self._process: subprocess.Popen[bytes] | None = None
        self._closed, self._lock = False, threading.Lock()

    def ask(self, *request: object) -> Any:
        """What the handler returns, or the textloc error that it raises."""
        if (process := self._process) is None or process.poll() is not None:
            self._stop()
            process = self._start()
        return self._exchange(process, request)

    def close(self) -> None:
        """End the process at once, from any thread. A request in progress raises."""
        with self._lock:
            self._closed = True
        self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        limits = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
        variables = dict.fromkeys(limits, str(self._threads))
        with self._lock:
            if self._closed:
                raise errors.TextlocError("the worker is closed")
            process = self._process = subprocess.Popen(
                python_command(f"from {__name__} import main; main()"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **variables},
                # Ctrl-C is for the owner: a worker that it ended would be taken for a crash.
                start_new_session=True,
            )
        try:
            self._exchange(process, self._opening)
        except errors.TextlocError as error:
            self._stop()
            if isinstance(error, WorkerDiedError):
                raise WorkerStartError(f"{error} as it started") from error
            raise
        return process

    def _exchange(self, process: subprocess.Popen[bytes], request: Sequence[object]) -> Any:
        assert process.stdin and process.stdout
        reply = b""
        with suppress(OSError, ValueError):  # The pipe is broken, or `close` has closed it.
            process.stdin.write(json.dumps(request, default=str).encode() + b"\n")
            process.stdin.flush()
            reply = process.stdout.readline()
        if reply.endswith(b"\n"):
            return unwrap(reply)
        status = process.wait()
        cause = signal.strsignal(-status) if status < 0 else f"status {status}"
        raise WorkerDiedError(f"the worker process died ({cause})")

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None:
            with suppress(BrokenPipeError), process:
                process.kill()


def python_command(code: str) -> list[str]:
    """A command that runs `code` with the modules that this process sees, and no others."""
    return [
        sys.executable,
        "-P",
        "-c",
        f"import sys; sys.path[:] = sys.argv[1:]; {code}",
        *sys.path,
    ]


def wrap(work: Callable[..., object], *arguments: object) -> str:
    """What `work` returns, or the textloc error that it raises, as one line of JSON."""
    try:
        return json.dumps({"result": work(*arguments)})
    except errors.TextlocError as error:
        return json.dumps({"raised": type(error).__name__, "message": str(error)})


def unwrap(line: str | bytes) -> Any:
    """Return or raise what `wrap` took."""
    reply = json.loads(line)
    if "raised" in reply:
        raise getattr(errors, reply["raised"], errors.TextlocError)(reply["message"])
    return reply["result"]


def main() -> None:
    """The process itself: the first line names the handler, and the rest are requests."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever a library prints must not pass for a reply.
    handler = None

    def answer(first: Any, *rest: Any) -> Any:
        nonlocal handler
        if handler is not None:
            return handler(first, *rest)
        handler = pkgutil.resolve_name(first)(*rest)
        return None

    with suppress(BrokenPipeError), replies:
        for line in sys.stdin:
            print(wrap(answer, *json.loads(line)), file=replies, flush=True)
