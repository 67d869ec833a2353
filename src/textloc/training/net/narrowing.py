"""Halving the backbone's stem, the costliest layer to run, at almost no loss."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from textloc.images import Pixels
from textloc.training.net.network import TextNet
from textloc.training.net.pruning import Usage, fewer_inputs, moments, patches_of

_STEM, _AFTER_STEM = "stem.conv", "blocks.0.0.conv"
_PATCHES, _PATCHES_TO_PRUNE_BY, _PATCH_SIDE = 32, 400, 64
_RATE = 0.02  # of the spread of a layer's weights


def narrowed(wide: TextNet, pictures: Sequence[Pixels], steps: int = 6000) -> TextNet:
    """A network of the usual stem, whose frozen layers have learnt to imitate those of `wide`."""
    random = Random(0)
    narrow = _pruned(wide.eval(), _patches(pictures, _PATCHES_TO_PRUNE_BY, random)).eval()
    frozen = [*narrow.stem.parameters(), *narrow.blocks[0].parameters()]
    optimiser = torch.optim.Adam([{"params": [weight.requires_grad_()]} for weight in frozen])
    rates = [_RATE * weight.std().item() for weight in frozen]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rates, steps, pct_start=0.1, cycle_momentum=False
    )
    for _ in range(steps):
        pixels = _patches(pictures, _PATCHES, random)
        with torch.no_grad():
            wanted = _passed_on(wide, pixels)
        backbone, neck = (
            (ours - theirs).square().mean() / theirs.var()
            for ours, theirs in zip(_passed_on(narrow, pixels), wanted, strict=True)
        )
        (backbone + 0.3 * neck).backward(inputs=frozen)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    for weight in frozen:
        weight.requires_grad_(False)
    return narrow


@torch.no_grad()
def _pruned(wide: TextNet, pixels: Tensor) -> TextNet:
    """Drops the stem's channels that the others best stand in for."""
    narrow, state = TextNet(slim=wide.slim), wide.state_dict()
    after = wide.get_submodule(_AFTER_STEM)
    assert isinstance(after, nn.Conv2d)
    usage = Usage(moments(patches_of(after, wide.stem(pixels))), torch.eye(after.out_channels))
    kept, weight, shift = fewer_inputs(after.weight, usage, narrow.stem.conv.out_channels)
    state |= {name: state[name][kept] for name in (f"{_STEM}.weight", f"{_STEM}.bias")}
    state[f"{_AFTER_STEM}.weight"] = weight
    state[f"{_AFTER_STEM}.bias"] = state[f"{_AFTER_STEM}.bias"] + shift
    narrow.load_state_dict(state)
    return narrow


def _passed_on(network: TextNet, pixels: Tensor) -> tuple[Tensor, Tensor]:
    """What the backbone and the neck each make of the frozen layers' output."""
    by4 = network.blocks[0](network.stem(pixels))
    return network.blocks[1](by4), network.from4(by4)


def _patches(pictures: Sequence[Pixels], count: int, random: Random) -> Tensor:
    patches = []
    for picture in random.choices(pictures, k=count):
        top, left = (random.randint(0, side - _PATCH_SIDE) for side in picture.shape[:2])
        patches.append(picture[top : top + _PATCH_SIDE, left : left + _PATCH_SIDE])
    return torch.from_numpy(np.stack(patches)).permute(0, 3, 1, 2).float()
