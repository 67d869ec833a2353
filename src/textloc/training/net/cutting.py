"""Cutting batches of crops in other processes, while this one trains."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from random import Random

import cv2
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

# Makes the pixels and each of the `Targets`, stacked for one step.
Batches = Callable[[Random], list[NDArray]]


class Cuts(Dataset):
    """A run's batches, by step."""

    def __init__(self, batches: Batches, seed: int) -> None:
        self._batches, self._seed = batches, seed

    def __getitem__(self, step: int) -> list[NDArray]:
        return self._batches(Random(f"{self._seed}/{step}"))

    def from_processes(self, count: int, step: int, *, pinned: bool) -> Iterator[list[Tensor]]:
        """Every batch from that step on. Only forks can share the decoded photos."""
        forks = "fork" in multiprocessing.get_all_start_methods()
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=range(step, sys.maxsize),
            num_workers=count if forks else 0,
            multiprocessing_context="fork" if forks else None,
            worker_init_fn=lambda _: threadpool_limits(1),
            pin_memory=pinned,
        )
        # A fork inherits the locks of OpenCV's threads, but not the threads that would free them.
        threads = cv2.getNumThreads()
        cv2.setNumThreads(0)
        try:
            return iter(loader)
        finally:
            cv2.setNumThreads(threads)
