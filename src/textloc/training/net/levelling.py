"""Giving a layer's channels similar ranges, since int8 has one step for them all.

A channel can be written larger and read smaller, with the same maps in the end (Nagel et al. 2019).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, fx, nn

from textloc.images import Pixels
from textloc.training.net.network import ConvNorm, TextNet

# At 1, all ranges would be equal, and the readers' weights would be the uneven ones.
_STRENGTH = 0.6
_NARROWEST = 1 / 16  # of the widest range: a channel may be livelier on other pictures


@dataclass(eq=False)
class _Channels:
    """What some layers write and others read. Sums, doublings and ReLUs only pass it on."""

    writers: list[nn.Conv2d]
    ranges: Tensor
    readers: list[nn.Conv2d] = field(default_factory=list)


class _Layers(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, _: str) -> bool:
        return isinstance(module, ConvNorm | nn.Conv2d)


@torch.no_grad()
def levelled(network: TextNet, pictures: Sequence[Pixels]) -> TextNet:
    """A folded copy with the same outputs. `pictures` are typical, and of one size."""
    network = network.folded()
    for channels in _inner_channels(network, pictures):
        shares = channels.ranges / channels.ranges.max().clamp(min=1e-12)
        gains = shares.clamp(min=_NARROWEST) ** -_STRENGTH
        for conv in channels.writers:
            assert conv.bias is not None
            conv.weight.mul_(gains[:, None, None, None])
            conv.bias.mul_(gains)
        for conv in channels.readers:
            conv.weight.div_(gains.view(conv.groups, -1, 1, 1))
    return network


def _inner_channels(network: TextNet, pictures: Sequence[Pixels]) -> list[_Channels]:
    graph = _Layers().trace(network)
    ranges = _ranges(network, graph, pictures)
    carried: dict[fx.Node, _Channels] = {}
    for node in ranges:
        inputs = [carried[source] for source in node.all_input_nodes if source in carried]
        if node.op == "call_module":
            layer = network.get_submodule(str(node.target))
            conv = layer.conv if isinstance(layer, ConvNorm) else layer
            assert isinstance(conv, nn.Conv2d)
            for channels in inputs:
                channels.readers.append(conv)
            carried[node] = _Channels([conv], ranges[node])
        elif inputs:
            joined = _Channels(
                [conv for channels in inputs for conv in channels.writers],
                torch.stack([ranges[node], *(channels.ranges for channels in inputs)]).amax(0),
                [conv for channels in inputs for conv in channels.readers],
            )
            carried = {key: joined if old in inputs else old for key, old in carried.items()}
            carried[node] = joined
    outputs = [carried[node] for node in graph.output_node().all_input_nodes]
    return [channels for channels in dict.fromkeys(carried.values()) if channels not in outputs]


def _ranges(network: TextNet, graph: fx.Graph, pictures: Sequence[Pixels]) -> dict[fx.Node, Tensor]:
    """Each channel's largest magnitude in a picture, on average."""
    peaks: dict[fx.Node, list[Tensor]] = {n: [] for n in graph.nodes if n.op != "output"}
    runner = fx.Interpreter(network, garbage_collect_values=False, graph=graph)
    for picture in pictures:
        runner.run(torch.from_numpy(picture[np.newaxis]).permute(0, 3, 1, 2).float())
        for node, found in peaks.items():
            found.append(runner.env[node].abs().amax((0, 2, 3)))
    return {node: torch.stack(found).mean(0) for node, found in peaks.items()}
