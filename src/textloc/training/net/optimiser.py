"""The weight update: Muon (Jordan et al. 2024) for dense convolutions, Adam for the rest."""

import torch
from torch import Tensor, nn

_MOMENTUM, _SECOND_MOMENT, _WEIGHT_DECAY = 0.9, 0.99, 0.05


class Optimiser:
    """Its whole `state` is named tensors, so that a checkpoint needs no pickle."""

    def __init__(self, network: nn.Module) -> None:
        self._weights = {n: w for n, w in network.named_parameters() if w.requires_grad}
        self.state = {"steps": torch.zeros(())}
        for name, weight in self._weights.items():
            self.state[f"{name}.mean"] = torch.zeros_like(weight)
            if not _is_dense(weight):
                self.state[f"{name}.square"] = torch.zeros_like(weight)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Apply the gradients, and clear them."""
        nn.utils.clip_grad_norm_(self._weights.values(), 5.0, foreach=True)
        steps = self.state["steps"].add_(1).item()
        for name, weight in self._weights.items():
            gradient, weight.grad = weight.grad, None
            if gradient is None:
                continue
            mean = self.state[f"{name}.mean"].lerp_(gradient, 1 - _MOMENTUM)
            if _is_dense(weight):
                update = _orthogonalised(gradient.lerp_(mean, _MOMENTUM))
                weight.mul_(1 - rate * _WEIGHT_DECAY)
            else:
                square = self.state[f"{name}.square"].lerp_(gradient.square(), 1 - _SECOND_MOMENT)
                update = mean / ((square / (1 - _SECOND_MOMENT**steps)).sqrt_() + 1e-8)
            weight.add_(update, alpha=-rate)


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


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; elsewhere it is emulated, and far slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
