"""Cheaper stand-ins for one convolution, fitted to what it reads and to what its errors cost."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_DAMPING = 1e-5  # of the inputs' mean square
_FITTING_STEPS = 150


class Usage(NamedTuple):
    """How a convolution is used.

    Attributes:
        inputs: the `moments` of the patches that it reads.
        costs: an error `e` in its outputs costs `e @ costs @ e`.
    """

    inputs: Tensor
    costs: Tensor


def patches_of(conv: nn.Conv2d, x: Tensor) -> Tensor:
    """A column for each place where `conv` reads `x`, in the order of its weights."""
    patches = functional.unfold(x, conv.kernel_size, 1, conv.padding, conv.stride)  # type: ignore[arg-type]
    return patches.transpose(0, 1).flatten(1)


def moments(patches: Tensor) -> Tensor:
    """The mean products of the rows of `patches`, with a last row of ones for the bias."""
    rows = functional.pad(patches, (0, 0, 0, 1), value=1.0)
    return (rows @ rows.T).double() / rows.shape[1]


def fewer_inputs(weight: Tensor, usage: Usage, count: int) -> tuple[list[int], Tensor, Tensor]:
    """The `count` channels to keep, the weights for them, and what to add to the bias.

    One by one, the channel that is cheapest to lose hands its work to the others (Hassibi and
    Stork 1993, "Optimal Brain Surgeon").
    """
    kept, taps = list(range(weight.shape[1])), weight[0, 0].numel()
    weights, costs = functional.pad(weight.flatten(1), (0, 1)).double(), usage.costs.double()
    damping = _DAMPING * usage.inputs.diag().mean() * torch.eye(len(usage.inputs))
    inverse = torch.linalg.inv(usage.inputs + damping)
    while len(kept) > count:
        own = inverse[:-1, :-1].reshape(-1, taps, len(kept), taps).diagonal(0, 0, 2)
        ours, costly = (w[:, :-1].unflatten(1, (-1, taps)) for w in (weights, costs @ weights))
        losses = torch.einsum("ocs,oct,cst->c", ours, costly, own.permute(2, 0, 1).inverse())
        cheapest = int(losses.argmin())
        gone = torch.arange(len(inverse)) // taps == cheapest
        stand_ins = torch.linalg.solve(inverse[gone][:, gone], inverse[gone])
        weights = (weights - weights[:, gone] @ stand_ins)[:, ~gone]
        inverse = (inverse - inverse[:, gone] @ stand_ins)[~gone][:, ~gone]
        del kept[cheapest]
    return kept, weights[:, :-1].unflatten(1, (count, *weight.shape[2:])), weights[:, -1]


def crossed(weight: Tensor, usage: Usage, rank: int) -> tuple[Tensor, Tensor, Tensor]:
    """Column filters and row filters that act as `weight` does, and what to add to the bias.

    The `rank` maps between them (Jaderberg et al. 2014) are equally strong, which suits int8.
    """
    outputs, inputs, rows, columns = weight.shape
    by_column = weight.permute(0, 3, 1, 2).reshape(outputs * columns, inputs * rows)
    left, strengths, right = torch.linalg.svd(by_column, full_matrices=False)
    roots = strengths[:rank].sqrt()
    across = (left[:, :rank] * roots).reshape(outputs, columns, rank).contiguous()
    down = (right[:rank] * roots[:, None]).reshape(rank, inputs, rows).contiguous()

    squares, means = usage.inputs[:-1, :-1].float(), usage.inputs[:-1, -1].float()
    covariance, costs = squares - means.outer(means), usage.costs / usage.costs.trace()
    factors = [across.requires_grad_(), down.requires_grad_()]
    optimiser = torch.optim.LBFGS(factors, max_iter=_FITTING_STEPS, line_search_fn="strong_wolfe")

    def error() -> Tensor:
        return (weight - torch.einsum("oxr,riy->oiyx", across, down)).flatten(1)

    def cost() -> Tensor:
        optimiser.zero_grad()
        total = (costs @ error() * (error() @ covariance)).sum() * outputs
        total.backward(inputs=factors)
        return total

    optimiser.step(cost)
    with torch.no_grad():
        filters, of_a_column = down.flatten(1), squares[::columns, ::columns]
        sizes = (filters @ of_a_column * filters).sum(1).sqrt()
        scale = sizes / sizes.mean()
        row_filters = (across * scale).mT[:, :, None]
        return down[..., None] / scale.view(-1, 1, 1, 1), row_filters, error() @ means
