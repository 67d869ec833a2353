"""The weight update: Muon (Jordan et al. 2024) for dense convolutions, Adam for the rest."""

from functools import cache

import torch
from torch import Tensor, nn

_MOMENTUM, _SECOND_MOMENT, _WEIGHT_DECAY = 0.9, 0.99, 0.05
# The stem reads pixels of up to 255, so its weights are that much smaller, and must move so.
_STEM, _STEM_PACE = "stem.conv.weight", 1 / 64


class Optimiser:
    """Its whole `state` is named tensors, so that a checkpoint needs no pickle."""

    def __init__(self, network: nn.Module) -> None:
        self._weights = {n: w for n, w in network.named_parameters() if w.requires_grad}
        self._dense = {name for name, weight in self._weights.items() if _is_dense(weight)}
        self.state = {"updates": next(network.parameters()).new_zeros(())}
        for name, weight in self._weights.items():
            self.state[f"{name}.mean"] = torch.zeros_like(weight)
            if name not in self._dense:
                self.state[f"{name}.square"] = torch.zeros_like(weight)

    @torch.no_grad()
    def step(self, rate: float | Tensor) -> None:
        """Apply the gradients, and clear them. Nothing here waits for a GPU."""
        gradients = {n: w.grad for n, w in self._weights.items() if w.grad is not None}
        if _STEM in gradients:
            gradients[_STEM] *= _STEM_PACE
        nn.utils.clip_grad_norm_(self._weights.values(), 5.0, foreach=True)
        means = [self.state[f"{name}.mean"] for name in gradients]
        torch._foreach_lerp_(means, list(gradients.values()), 1 - _MOMENTUM)
        updates = self._adam({n: g for n, g in gradients.items() if n not in self._dense})
        updates |= {n: self._muon(n, g) for n, g in gradients.items() if n in self._dense}
        if _STEM in updates:
            updates[_STEM] *= _STEM_PACE
        weights: list[Tensor] = [self._weights[name] for name in updates]
        torch._foreach_sub_(weights, torch._foreach_mul(list(updates.values()), rate))
        for weight in weights:
            weight.grad = None

    def _muon(self, name: str, gradient: Tensor) -> Tensor:
        ahead = gradient.lerp_(self.state[f"{name}.mean"], _MOMENTUM)
        return (_WEIGHT_DECAY * self._weights[name]).add_(_orthogonalised(ahead))

    def _adam(self, gradients: dict[str, Tensor]) -> dict[str, Tensor]:
        means, squares = (
            [self.state[f"{name}.{moment}"] for name in gradients] for moment in ("mean", "square")
        )
        latest = torch._foreach_pow(list(gradients.values()), 2)
        torch._foreach_lerp_(squares, latest, 1 - _SECOND_MOMENT)
        spreads = torch._foreach_div(squares, 1 - _SECOND_MOMENT ** self.state["updates"].add_(1))
        torch._foreach_sqrt_(spreads)
        torch._foreach_add_(spreads, 1e-8)
        return dict(zip(gradients, torch._foreach_div(means, spreads), strict=True))


def _is_dense(weight: Tensor) -> bool:
    return weight.ndim == 4 and min(weight.shape[:2]) >= 16


def _orthogonalised(update: Tensor) -> Tensor:
    """The update with its singular values brought near 1, at the size of a typical Adam step."""
    matrix = update.flatten(1).to(fast_dtype(update.device))
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = x / (x.norm() + 1e-7)
    for _ in range(5):  # Newton-Schulz, with Muon's coefficients
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.T if tall else x).reshape(update.shape) * (0.2 * max(matrix.shape) ** 0.5)


@cache
def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; elsewhere it is emulated, and far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
