"""The training loop: steps against a time budget, and checkpoints to resume from."""

import ctypes
import platform
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from random import Random

import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from textloc.errors import ModelError
from textloc.files import atomic_path
from textloc.training.net.loss import map_losses
from textloc.training.net.network import TextNet
from textloc.training.net.optimiser import Optimiser, fast_dtype
from textloc.training.recipe import Recipe

_WARM_UP_STEPS = 60
# The rate holds, then falls to zero over this last share of the budget.
_COOLING_SHARE = 0.6


# Makes the pixels and each of the `Targets`, stacked for one step.
Batches = Callable[[Random], list[NDArray]]


class Trainer:
    """Trains `network` in place, for the recipe's minutes in all."""

    def __init__(self, network: TextNet, batches: Batches, recipe: Recipe) -> None:
        _keep_freed_memory()
        self.device = torch.device(recipe.device)
        self.network = network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.budget = 60 * recipe.minutes
        self._batches, self._rate, self._seed = batches, recipe.rate, recipe.seed
        self._optimiser = Optimiser(self.network)
        self._holds_statistics = recipe.start != "imagenet"
        self._seconds = torch.zeros((), dtype=torch.float64)
        self._next_batch: Future[list[NDArray]] | None = None

    @property
    def seconds(self) -> float:
        """Training time so far, over all resumptions."""
        return self._seconds.item()

    @property
    def steps(self) -> int:
        return int(self._optimiser.state["steps"])

    def run(self, seconds: float) -> Tensor:
        """Train for that long, or to the end of the budget. Returns the mean of each loss term."""
        self.network.train()
        if self._holds_statistics:
            self.network.hold_statistics()
        until = min(self.seconds + seconds, self.budget)
        losses: list[Tensor] = []
        with ThreadPoolExecutor(1) as cutter:
            while not losses or self.seconds < until:
                started = time.monotonic()
                losses.append(self._step(cutter))
                self._seconds += time.monotonic() - started
        return torch.stack(losses).mean(0)

    def save(self, path: Path) -> None:
        """Write all that `restore` needs."""
        with atomic_path(path) as scratch:
            save_file(
                {n: tensor.cpu().contiguous() for n, tensor in self._state().items()}, scratch
            )

    def restore(self, path: Path) -> None:
        """Go on from a checkpoint."""
        try:
            stored = load_file(path)
            for name, tensor in self._state().items():
                tensor.copy_(stored[name])
        except (OSError, SafetensorError, KeyError, RuntimeError) as error:
            raise ModelError(f"{path}: not a checkpoint that training can resume from") from error

    def _state(self) -> dict[str, Tensor]:
        return {**self.network.state_dict(), **self._optimiser.state, "seconds": self._seconds}

    def _batch(self, step: int) -> list[NDArray]:
        return self._batches(Random(f"{self._seed}/{step}"))

    def _step(self, cutter: ThreadPoolExecutor) -> Tensor:
        batch = self._next_batch.result() if self._next_batch else self._batch(self.steps)
        pixels, *targets = (torch.from_numpy(part).to(self.device) for part in batch)
        dtype = fast_dtype(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
            core, shape, _ = self.network(pixels.permute(0, 3, 1, 2).to(dtype))
        losses = map_losses(core, shape, targets)
        # The backward pass leaves the interpreter free, so the next crops cost no time.
        self._next_batch = cutter.submit(self._batch, self.steps + 1)
        losses.sum().backward()
        warmth = min(1, (self.steps + 1) / _WARM_UP_STEPS)
        cooling = min(1, max(1 - self.seconds / self.budget, 0) / _COOLING_SHARE)
        self._optimiser.step(self._rate * warmth * cooling)
        return losses.detach()


def _keep_freed_memory() -> None:
    """glibc hands large blocks back to the system, and faulting them in again doubles each step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 2**31 - 1)
        mallopt(mmap_max, 0)
