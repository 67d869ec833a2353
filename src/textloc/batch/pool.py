"""Handing work to whichever worker is free."""

import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from textloc.batch.worker import Worker, python_command


def usable_cores() -> int:
    """As `Detector` counts them. OpenCV is asked elsewhere, since it would cost 40 MB here."""
    question = "import cv2; print(cv2.getNumberOfCPUs())"
    return int(subprocess.check_output(python_command(question)))


class Pool:
    """Workers, with a thread for each to wait on it. The caller bounds what it submits."""

    def __init__(self, workers: Sequence[Worker]) -> None:
        self._workers, self._threads = workers, ThreadPoolExecutor(len(workers))
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in workers:
            self._idle.put(worker)

    def submit[Result](self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Call `work(worker, *arguments)` with the next free worker."""

        def with_a_worker() -> Result:
            worker = self._idle.get()
            try:
                return work(worker, *arguments)
            finally:
                self._idle.put(worker)

        return self._threads.submit(with_a_worker)

    def close(self) -> None:
        """Drop the work that waits, and end the workers at once."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()
