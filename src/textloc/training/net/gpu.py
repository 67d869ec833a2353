"""Training on a GPU, where the work is to keep it busy."""

from collections.abc import Generator

import torch
from torch import Tensor

from textloc.training.net.cutting import Batches
from textloc.training.net.network import TextNet
from textloc.training.net.replay import Replay
from textloc.training.net.trainer import Trainer
from textloc.training.recipe import Recipe

_SHOWINGS_OF_A_CROP = 3  # At 8, crops are learnt by heart.
_REPLAY_SHARE_OF_MEMORY = 0.5
_REHEARSALS = 3


def trainer_for(
    network: TextNet,
    batches: Batches,
    recipe: Recipe,
    cutters: int = 0,
    teacher: TextNet | None = None,
) -> Trainer:
    """The trainer for the recipe's device. `cutters` are the processes that a CPU can spare."""
    if recipe.device == "cuda":
        return GpuTrainer(network, batches, recipe, teacher)
    return Trainer(network, batches, recipe, cutters, teacher)


class GpuTrainer(Trainer):
    """Trains every layer, on large batches from a `Replay` that the processor's cores fill."""

    def __init__(
        self, network: TextNet, batches: Batches, recipe: Recipe, teacher: TextNet | None = None
    ) -> None:
        cutters = max(torch.get_num_threads() - 1, 1)
        super().__init__(network.requires_grad_(), batches, recipe, cutters, teacher)

    def _steps(self) -> Generator[Tensor]:
        batches = self._cuts.from_processes(self._cutters, self.steps, pinned=True)
        first = next(batches)
        free, _ = torch.cuda.mem_get_info()
        replay = Replay(first, int(_REPLAY_SHARE_OF_MEMORY * free), self.device)
        rate = torch.zeros((), device=self.device)

        def step() -> Tensor:
            return self._learn(self._losses(replay.draw(_SHOWINGS_OF_A_CROP * len(first[0]))), rate)

        # A step is thousands of tiny kernels, so it is recorded once and launched as one.
        recording, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            for _ in range(_REHEARSALS):  # cuDNN must pick its kernels first.
                step()
        with torch.cuda.graph(recording, stream=stream, capture_error_mode="thread_local"):
            losses = step()

        def recorded_step(batch: list[Tensor]) -> Tensor:
            replay.add(batch)
            rate.fill_(self._rate)
            recording.replay()
            return losses.clone()

        return (recorded_step(batch) for batch in batches)
