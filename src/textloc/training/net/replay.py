"""Showing each crop several times, since a GPU learns from crops far faster than they are cut."""

from collections.abc import Sequence

import torch
from torch import Tensor

from textloc.methods.net import maps

_MIRRORED_SHARE = 0.25
_TINT, _MOST_NOISE = 0.08, 6.0


class Replay:
    """The latest batches, as many as fit in `room` bytes, on a device. Each is like `example`."""

    def __init__(self, example: Sequence[Tensor], room: int, device: torch.device) -> None:
        count = max(room // sum(part.nbytes for part in example), 1)
        self._parts = [part.new_empty(count, *part.shape, device=device) for part in example]
        self._added = 0
        # A tensor, so that a recorded `draw` sees it grow.
        self._crops = torch.zeros((), dtype=torch.int64, device=device)
        self.add(example)

    def add(self, batch: Sequence[Tensor]) -> None:
        """Keep this batch, in place of the oldest if there is no room."""
        count, size = self._parts[0].shape[:2]
        for kept, part in zip(self._parts, batch, strict=True):
            kept[self._added % count].copy_(part, non_blocking=True)
        self._added += 1
        self._crops.fill_(size * min(self._added, count))

    def draw(self, count: int) -> list[Tensor]:
        """A batch of kept crops, each changed a little so that no showing repeats another."""
        device = self._crops.device
        rows = torch.randint(2**31, (count,), device=device) % self._crops
        batch = [part.flatten(0, 1).index_select(0, rows) for part in self._parts]
        mirrored = round(_MIRRORED_SHARE * count)
        _mirror([part[:mirrored] for part in batch])
        return [_tinted_and_noisy(batch[0]), *batch[1:]]


def _mirror(batch: Sequence[Tensor]) -> None:
    for part in batch:
        part.copy_(part.flip(2))
    *_, shape, shape_weight = batch
    shape[..., maps.AXIS][..., 1].neg_()
    shape_weight[..., maps.HEADING].zero_()  # Mirrored text has no right way to read.


def _tinted_and_noisy(pixels: Tensor) -> Tensor:
    count, device = len(pixels), pixels.device
    gain = 1 + _TINT * torch.randn(count, 1, 1, 3, device=device)
    strength = _MOST_NOISE * torch.rand(count, 1, 1, 1, device=device) ** 3
    noise = strength * torch.randn(*pixels.shape[:3], 1, device=device)
    return torch.addcmul(noise, pixels, gain).clamp_(0, 255)
