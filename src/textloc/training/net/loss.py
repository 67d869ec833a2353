"""How far the network's maps are from their targets."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, max_pool2d

from textloc.methods.net import maps

_BACKGROUND_WEIGHT = 0.003  # in imitating the shape map and the features


def map_losses(core: Tensor, shape: Tensor, targets: Sequence[Tensor]) -> Tensor:
    """The weighted terms to be summed: core overlap, core pixels, height, angle, small text.

    `core` and `shape` are the network's outputs; `targets` are a batch of `Targets`.
    """
    true_core, core_weight, true_shape, shape_weight = targets
    logits = torch.pixel_shuffle(core.float(), maps.CORE_STRIDE)[:, 0]
    shape = shape.float().permute(0, 2, 3, 1)
    overlap, pixels = _mask_losses(logits, true_core, core_weight)

    error = (shape - true_shape).abs() * shape_weight
    words = shape_weight[..., maps.LOG_HEIGHT].sum() + 1
    height = error[..., maps.LOG_HEIGHT].sum() / words
    # Squared, so that the few turned words are not drowned by the many that are nearly right.
    heading = (error * (shape - true_shape).abs())[..., maps.HEADING].sum()
    angle = (error[..., maps.AXIS].sum() + 1.5 * heading) / words

    hint = shape[..., maps.SMALL_TEXT] * maps.SMALL_TEXT_GAIN
    small = _mask_losses(hint, true_shape[..., maps.SMALL_TEXT], shape_weight[..., maps.SMALL_TEXT])
    return torch.stack([overlap, 4 * pixels, height, 0.3 * angle, 0.1 * small[0] + 2 * small[1]])


def imitation_losses(ours: Sequence[Tensor], theirs: Sequence[Tensor]) -> Tensor:
    """The weighted terms between two networks' outputs: the core, the shape and the features."""
    core, shape, features = (one.float() for one in ours)
    true_core, true_shape, true_features = (one.float() for one in theirs)
    text, entropy = true_core.sigmoid(), binary_cross_entropy_with_logits
    near = max_pool2d(text.amax(1, keepdim=True), 2) + _BACKGROUND_WEIGHT
    return 100 * torch.stack(
        [
            entropy(core, text) - entropy(true_core, text),
            (near * (shape - true_shape).square()).mean(),
            0.03 * (near * (features - true_features).square()).mean() / true_features.var(),
        ]
    )


def _mask_losses(logits: Tensor, truth: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """Dice, which does not drown in background, and cross-entropy, which keeps scores honest."""
    found = logits.sigmoid()
    weighted = weight * found
    dice = 1 - (2 * (weighted * truth).sum() + 1) / (
        (weighted * found).sum() + (weight * truth * truth).sum() + 1
    )
    return dice, binary_cross_entropy_with_logits(logits, truth, weight)
