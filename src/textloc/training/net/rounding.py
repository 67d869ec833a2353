"""Rounding the weights to int8's steps so that the errors cancel.

Rounded one by one, a layer's weights shift its outputs, and with them every outline. So each
rounding error is made up for by the weights not yet rounded (Frantar et al. 2023, "GPTQ").
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from textloc.images import Pixels
from textloc.training.net.network import ConvNorm, TextNet
from textloc.training.net.pruning import patches_of

_STEPS = 64  # on each side of zero, as onnxruntime has them with `reduce_range`
_DAMPING = 0.01  # of the inputs' mean variance


@torch.no_grad()
def rounded(network: TextNet, pictures: Sequence[Pixels]) -> TextNet:
    """A folded copy whose weights int8 holds exactly. `pictures` are typical, and of one size."""
    network = network.folded()
    layers = [layer for layer in network.modules() if isinstance(layer, ConvNorm)]
    hooks = [
        layer.register_forward_pre_hook(_round) for layer in (*layers, network.core, network.shape)
    ]
    network(torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2).float())
    for hook in hooks:
        hook.remove()
    return network


def _round(layer: nn.Module, inputs: tuple[Tensor]) -> None:
    conv = layer.conv if isinstance(layer, ConvNorm) else layer
    assert isinstance(conv, nn.Conv2d) and conv.bias is not None
    patches = patches_of(conv, inputs[0]).unflatten(0, (conv.groups, -1))
    means = patches.mean(2, keepdim=True)
    patches -= means
    covariance = (patches @ patches.mT).double() / patches.shape[2]

    exact = conv.weight.flatten(1).unflatten(0, (conv.groups, -1))
    step = exact.abs().amax(2, keepdim=True).clamp(min=1e-12) / _STEPS
    weights = step * _whole_numbers((exact / step).numpy(), covariance.numpy())
    conv.bias += ((exact - weights) @ means).flatten()
    conv.weight.copy_(weights.reshape(conv.weight.shape))


def _whole_numbers(exact: NDArray[np.float32], covariance: NDArray[np.float64]) -> Tensor:
    """Rounds (groups, outputs, inputs) weights, given how each group's inputs vary together."""
    count = exact.shape[2]
    damping = _DAMPING * np.trace(covariance, axis1=1, axis2=2) / count + 1e-9
    inverse = np.linalg.inv(covariance + damping[:, None, None] * np.eye(count))
    stand_ins = np.linalg.cholesky(inverse, upper=True)
    # The quantiser finds the steps again from each output's largest weight, so that one stays.
    stays = np.abs(exact) == _STEPS
    weights = exact.copy()
    for i in range(count):
        wanted = np.where(stays[..., i], exact[..., i], weights[..., i])
        error = weights[..., i] - wanted.round().clip(-_STEPS, _STEPS)
        shares = stand_ins[:, None, i, i:] / stand_ins[:, None, i, i, None]
        weights[..., i:] -= error[..., None] * shares
    return torch.from_numpy(weights.round())
