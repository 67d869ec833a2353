"""Running tasks on this machine's cores."""

import math
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from queue import SimpleQueue

from textloc.batch.records import Record
from textloc.batch.settings import fingerprint
from textloc.batch.tasks import Task
from textloc.batch.worker import Worker
from textloc.options import Options

# Results wait for earlier ones. This many let the others work on behind one very slow photo.
_TASKS_AHEAD_PER_WORKER = 64
_LEAST_PHOTOS_PER_WORKER = 4
_MOST_WORKERS_ON_A_GPU = 8


def run_in_pool(
    tasks: Iterable[Task], count: int, options: Options
) -> Generator[list[Record], None, None]:
    """The records of `count` tasks, in order. Each worker decodes and detects its own photos."""
    size = min(options.threads, math.ceil(count / _LEAST_PHOTOS_PER_WORKER))
    size = min(size, _MOST_WORKERS_ON_A_GPU) if options.device == "cuda" else size
    share, settings = replace(options, threads=options.threads // size), fingerprint(options)
    workers = [Worker(share, settings) for _ in range(size)]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def perform(task: Task) -> list[Record]:
        worker = idle.get()
        try:
            return worker.perform(task)
        finally:
            idle.put(worker)

    waiting: deque[Future[list[Record]]] = deque()
    threads = ThreadPoolExecutor(size)
    try:
        for task in tasks:
            waiting.append(threads.submit(perform, task))
            while waiting and (waiting[0].done() or len(waiting) >= size * _TASKS_AHEAD_PER_WORKER):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.close()
