"""From a trained network of full width to a slim one that gives nearly the same maps."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from textloc.images import Pixels
from textloc.training.net.network import Bottleneck, ConvNorm, Crossed, TextNet
from textloc.training.net.pruning import Usage, crossed, fewer_inputs, moments, patches_of

_PLACES_A_PICTURE, _LEAST_ODDS = 4000, 0.05


def slimmed(full: TextNet, pictures: Sequence[Pixels]) -> TextNet:
    """Prunes each bottleneck and crosses the 3x3 layers. `pictures` are typical, of one size."""
    slim, state = TextNet(), full.eval().state_dict()
    parts = dict(slim.named_modules())
    crossings = {n: part for n, part in parts.items() if isinstance(part, Crossed)}
    bottlenecks = {
        f"{n}.pw_proj": part for n, part in parts.items() if isinstance(part, Bottleneck)
    }
    for name, usage in _usages(full, [*crossings, *bottlenecks], pictures).items():
        weight = state.pop(f"{name}.conv.weight")
        if name in crossings:
            down, weight, shift = crossed(weight, usage, crossings[name].down.conv.out_channels)
            state |= {f"{name}.across.{k}": v for k, v in _entries(state, name).items()}
            state[f"{name}.down.conv.weight"], name = down, f"{name}.across"
        else:
            kept, weight, shift = fewer_inputs(
                weight, usage, bottlenecks[name].pw_exp.conv.out_channels
            )
            for layer in (name.replace("pw_proj", inner) for inner in ("pw_exp", "dw_mid")):
                state |= {f"{layer}.{k}": v[kept] for k, v in _entries(state, layer).items()}
        state[f"{name}.conv.weight"] = weight
        state[f"{name}.bn.running_mean"] = state[f"{name}.bn.running_mean"] - shift
    slim.load_state_dict({name: state.get(name, new) for name, new in slim.state_dict().items()})
    return slim.eval()


def _entries(state: dict[str, Tensor], layer: str) -> dict[str, Tensor]:
    """A layer's tensors that have a row for each channel."""
    own = {name: tensor for name, tensor in state.items() if name.startswith(f"{layer}.")}
    return {name[len(layer) + 1 :]: tensor for name, tensor in own.items() if tensor.ndim}


def _usages(network: TextNet, names: list[str], pictures: Sequence[Pixels]) -> dict[str, Usage]:
    """What each named layer reads, mostly where it matters, and how the maps depend on it."""
    layers = {name: layer for name, layer in network.named_modules() if name in names}
    seen: dict[torch.nn.Module, tuple[Tensor, Tensor]] = {}
    hooks = [
        layer.register_forward_hook(lambda layer, x, y: seen.update({layer: (x[0].detach(), y)}))
        for layer in layers.values()
    ]
    found: dict[str, list[Usage]] = {name: [] for name in layers}
    for picture in pictures:
        core, shape, _ = network(torch.from_numpy(picture[np.newaxis]).permute(0, 3, 1, 2).float())
        outputs = [seen[layer][1] for layer in layers.values()]
        gradients = torch.autograd.grad(_random_error(core, shape), outputs)
        for (name, layer), gradient in zip(layers.items(), gradients, strict=True):
            assert isinstance(layer, ConvNorm)
            found[name].append(_usage(layer, *seen[layer], gradient))
    for hook in hooks:
        hook.remove()
    return {
        name: Usage(*(torch.stack(part).mean(0) for part in zip(*usages, strict=True)))
        for name, usages in found.items()
    }


def _random_error(core: Tensor, shape: Tensor) -> Tensor:
    """The products of its gradients average to the curvature of a loss on the maps."""
    text = core.detach().sigmoid()
    near = functional.avg_pool2d(text.mean(1, keepdim=True), 2) + 0.002
    weighted = core * (text * (1 - text)).sqrt(), shape * near.sqrt()
    return torch.stack([(one * torch.randn_like(one)).sum() for one in weighted]).sum()


@torch.no_grad()
def _usage(layer: ConvNorm, x: Tensor, y: Tensor, gradient: Tensor) -> Usage:
    gradient = gradient * (y > 0) if layer.relu else gradient
    pulls = gradient[0].flatten(1) * layer.gain()[:, None]
    strength = pulls.norm(dim=0)
    odds = strength + _LEAST_ODDS * strength.square().mean().sqrt() + 1e-12
    places = torch.multinomial(odds, _PLACES_A_PICTURE, replacement=True)
    return Usage(moments(patches_of(layer.conv, x)[:, places]), pulls @ pulls.T)
