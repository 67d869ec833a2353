"""Performing tasks in worker processes, each of which decodes and detects its own photos."""

import math
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import asdict, replace
from typing import Any

from textloc.batch.pool import Pool
from textloc.batch.records import Record, failure
from textloc.batch.settings import Settings, differences, fingerprint
from textloc.batch.tasks import Task, perform
from textloc.batch.worker import Worker, WorkerDiedError, WorkerStartError
from textloc.errors import ModelError
from textloc.options import Options

# Results wait for earlier ones. This many let the others work on behind one very slow photo.
_TASKS_AHEAD_PER_WORKER = 64
_LEAST_PHOTOS_PER_WORKER = 4
_MOST_WORKERS_ON_A_GPU = 8


class Performer:
    """A worker's handler. It refuses to start with another model than the batch began with."""

    def __init__(self, options: dict[str, Any], settings: Settings) -> None:
        from textloc.detector import Detector

        self._detector = Detector(**options)
        if changed := differences(fingerprint(self._detector.options), settings):
            raise ModelError(f"a worker differs from its batch: it has {changed}")

    def __call__(self, *task: Any) -> list[Record]:
        return perform(Task(*task), self._detector)


def detecting_worker(options: Options, settings: Settings) -> Worker:
    """A worker for `perform_on`. `settings` is the `fingerprint` that it must have."""
    return Worker(f"{__name__}:Performer", [asdict(options), settings], options.threads)


def perform_on(worker: Worker, task: Task) -> list[Record]:
    """As `perform`, with an error record if the photo ends the process twice."""
    with suppress(WorkerDiedError):  # It may have been killed for reasons of its own.
        return worker.ask(*task)
    try:
        return worker.ask(*task)
    except WorkerStartError:
        raise
    except WorkerDiedError as error:
        return failure(task.name, str(error))


def run_in_pool(tasks: Iterable[Task], count: int, options: Options) -> Generator[list[Record]]:
    """The records of `count` tasks, in order, from this machine's cores."""
    size = min(options.threads, math.ceil(count / _LEAST_PHOTOS_PER_WORKER))
    size = min(size, _MOST_WORKERS_ON_A_GPU) if options.device == "cuda" else size
    share, settings = replace(options, threads=options.threads // size), fingerprint(options)
    waiting: deque[Future[list[Record]]] = deque()
    with closing(Pool([detecting_worker(share, settings) for _ in range(size)])) as pool:
        for task in tasks:
            waiting.append(pool.submit(perform_on, task))
            while waiting and (waiting[0].done() or len(waiting) >= size * _TASKS_AHEAD_PER_WORKER):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
