"""Running tasks on Ray Data.

Only names go out and only records come back: each node reads its own photos. Ray runs a lost
chunk again elsewhere and hands each over once, and the driver alone writes the results.
"""

import json
import logging
import math
import sys
import tempfile
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from textloc.batch.delegating import detecting_worker, perform_on
from textloc.batch.local_ray import private_cluster
from textloc.batch.records import Record
from textloc.batch.settings import Settings, fingerprint
from textloc.batch.tasks import Task
from textloc.batch.worker import unwrap, wrap
from textloc.errors import MissingRequirementError, TextlocError
from textloc.options import Options

# A few seconds of work: long beside Ray's cost for each task, and short to do again.
_LARGEST_CHUNK = 256
_CHUNKS_PER_ACTOR = 8
_ACTORS_PER_GPU = 4


class ChunkWorker:
    """Ray's actor. It owns a `Worker`, so a photo that crashes a decoder is not retried forever."""

    def __init__(self, options: Options, settings: Settings, model: bytes | None) -> None:
        if options.model is not None and model is not None:
            self._folder = tempfile.TemporaryDirectory()
            options = replace(options, model=(path := Path(self._folder.name, options.model.name)))
            path.write_bytes(model)
        self._worker = detecting_worker(options, settings)

    def __call__(self, chunks: Mapping[str, Any]) -> dict[str, list[str]]:
        tasks = [Task(*fields) for chunk in chunks["tasks"] for fields in json.loads(chunk)]
        return {"results": [wrap(lambda: [perform_on(self._worker, task) for task in tasks])]}


def run_on_ray(
    tasks: Iterable[Task], count: int, options: Options, address: str, most_actors: int | None
) -> Generator[list[Record]]:
    """The records of `count` tasks, in order, from the cluster at `address` or a `local` one."""
    settings = fingerprint(options)
    model = None if options.model is None else options.model.read_bytes()
    with _connected(address, options.threads) as ray:
        on_gpu = options.device == "cuda"
        slots = _slots(ray.cluster_resources(), on_gpu)
        size = min(math.ceil(count / (slots * _CHUNKS_PER_ACTOR)), _LARGEST_CHUNK)
        chunks = [{"tasks": json.dumps(chunk)} for chunk in _chunks(tasks, size)]
        # The pool may outgrow today's cluster, if that scales itself up.
        most = min(most_actors or len(chunks), len(chunks))
        dataset = ray.data.from_items(chunks, override_num_blocks=len(chunks)).map_batches(
            ChunkWorker,
            fn_constructor_args=(replace(options, threads=1), settings, model),
            compute=ray.data.ActorPoolStrategy(
                min_size=1, initial_size=min(slots, most), max_size=most
            ),
            batch_size=None,
            num_cpus=1,
            num_gpus=1 / _ACTORS_PER_GPU if on_gpu else 0,
        )
        for row in dataset.iter_rows():
            yield from unwrap(row["results"])


def _chunks(tasks: Iterable[Task], size: int) -> Iterator[list[Task]]:
    remaining = iter(tasks)
    while chunk := list(islice(remaining, size)):
        yield chunk


def _slots(resources: Mapping[str, float], on_gpu: bool) -> int:
    """How many actors the cluster can hold now."""
    cores = max(int(resources.get("CPU", 0)), 1)
    if on_gpu and not resources.get("GPU"):
        raise MissingRequirementError("device 'cuda' is not available: the cluster has no GPU")
    return min(cores, int(resources["GPU"] * _ACTORS_PER_GPU)) if on_gpu else cores


@contextmanager
def _connected(address: str, cores: int) -> Iterator[Any]:
    """Ray, connected. A connection that the caller has already made is used, and left open."""
    with ExitStack() as cleanup:
        connected = "ray" in sys.modules and sys.modules["ray"].is_initialized()
        private = address == "local" and not connected
        settings = cleanup.enter_context(private_cluster(cores)) if private else {}
        import ray.data

        try:
            if not connected:
                cleanup.callback(ray.shutdown)
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **settings)
        except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            raise TextlocError(f"{address}: cannot use this Ray cluster: {error}") from error
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        try:
            yield ray
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise TextlocError(f"{address}: the Ray job failed: {cause}") from error
