"""The training loop: steps against a time budget, and checkpoints to resume from."""

import ctypes
import platform
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from textloc.errors import ModelError
from textloc.files import atomic_path
from textloc.training.net.cutting import Batches, Cuts
from textloc.training.net.loss import imitation_losses, map_losses
from textloc.training.net.network import TextNet
from textloc.training.net.optimiser import Optimiser, fast_dtype
from textloc.training.recipe import Recipe

_WARM_UP_STEPS = 60
# The rate holds, then falls to zero over this last share of the budget.
_COOLING_SHARE = 0.6


class Trainer:
    """Trains `network` in place, for the recipe's minutes in all.

    Crops are cut by that many `cutters`, which are processes, or else by a thread. With a
    `teacher`, it learns that network's maps in place of the labels.
    """

    def __init__(
        self,
        network: TextNet,
        batches: Batches,
        recipe: Recipe,
        cutters: int = 0,
        teacher: TextNet | None = None,
    ) -> None:
        _keep_freed_memory()
        self.device = torch.device(recipe.device)
        self.network = network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._teacher = teacher and teacher.folded().to(self.device)
        self.budget = 60 * recipe.minutes
        self._cuts, self._cutters = Cuts(batches, recipe.seed), cutters
        self._peak_rate = recipe.rate
        self._optimiser = Optimiser(self.network)
        self._holds_statistics = recipe.start != "imagenet"
        self._seconds = torch.zeros((), dtype=torch.float64)
        self._step_count = torch.zeros((), dtype=torch.int64)
        self._losses_by_step: Generator[Tensor] | None = None

    @property
    def seconds(self) -> float:
        """Training time so far, over all resumptions."""
        return self._seconds.item()

    @property
    def steps(self) -> int:
        return int(self._step_count)

    def run(self, seconds: float) -> Tensor:
        """Train for that long, or to the end of the budget. Returns the mean of each loss term."""
        self.network.train()
        if self._holds_statistics:
            self.network.hold_statistics()
        # Setting up takes a GPU some seconds, which are not the budget's.
        self._losses_by_step = self._losses_by_step or self._steps()
        until = min(self.seconds + seconds, self.budget)
        losses: list[Tensor] = []
        while not losses or self.seconds < until:
            started = time.monotonic()
            losses.append(next(self._losses_by_step))
            self._step_count += 1
            self._seconds += time.monotonic() - started
        if self.seconds >= self.budget:
            self._losses_by_step.close()  # Ends the cutters.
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
        progress = {"seconds": self._seconds, "steps": self._step_count}
        return {**self.network.state_dict(), **self._optimiser.state, **progress}

    @property
    def _rate(self) -> float:
        warmth = min(1, (self.steps + 1) / _WARM_UP_STEPS)
        cooling = min(1, max(1 - self.seconds / self.budget, 0) / _COOLING_SHARE)
        return self._peak_rate * warmth * cooling

    def _steps(self) -> Generator[Tensor]:
        """Takes one step each time that it is asked for a step's losses."""
        if self._cutters:
            for batch in self._cuts.from_processes(self._cutters, self.steps, pinned=False):
                yield self._learn(self._losses(batch), self._rate)
        with ThreadPoolExecutor(1) as cutter:
            cut = cutter.submit(self._cuts.__getitem__, self.steps)
            while True:
                losses = self._losses([torch.from_numpy(part) for part in cut.result()])
                # The backward pass leaves the interpreter free, so the next crops cost no time.
                cut = cutter.submit(self._cuts.__getitem__, self.steps + 1)
                yield self._learn(losses, self._rate)

    def _losses(self, batch: Sequence[Tensor]) -> Tensor:
        pixels, *targets = batch
        outputs = self._outputs(self.network, pixels)
        if self._teacher is None:
            return map_losses(*outputs[:2], targets)
        with torch.no_grad():
            wanted = self._outputs(self._teacher, pixels)
        return imitation_losses(outputs, wanted)

    def _outputs(self, network: TextNet, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        dtype = fast_dtype(self.device)
        enabled = dtype == torch.bfloat16
        with torch.autocast(self.device.type, torch.bfloat16, enabled, cache_enabled=False):
            return network(pixels.permute(0, 3, 1, 2).to(dtype))

    def _learn(self, losses: Tensor, rate: float | Tensor) -> Tensor:
        losses.sum().backward()
        self._optimiser.step(rate)
        return losses.detach()


def _keep_freed_memory() -> None:
    """glibc hands large blocks back to the system, and faulting them in again doubles each step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 2**31 - 1)
        mallopt(mmap_max, 0)
