"""The network: MobileNetV4's convolutions, a top-down neck, and one head for all the maps."""

import copy
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from textloc.methods.net.maps import SHAPE_CHANNELS

# The channels inside each bottleneck: MobileNetV4's, and those that slimming leaves.
_FULL_WIDTHS = (192, 192, 192, 192, 192, 384, 576, 512, 512, 384)
_SLIM_WIDTHS = (192, 160, 160, 160, 160, 320, 320, 320, 320, 288)

type Size = int | tuple[int, int]


class ConvNorm(nn.Module):
    """Convolution, batch normalisation and an optional ReLU; one convolution once folded."""

    def __init__(
        self, inputs: int, outputs: int, size: Size = 1, stride: int = 1, *,
        depthwise: bool = False, relu: bool = True,
    ) -> None:  # fmt: skip
        super().__init__()
        groups = inputs if depthwise else 1
        padding = size // 2 if isinstance(size, int) else (size[0] // 2, size[1] // 2)
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding, groups=groups, bias=False)
        self.bn: nn.Module = nn.BatchNorm2d(outputs, momentum=0.03)
        self.relu = relu

    def forward(self, x: Tensor) -> Tensor:
        if isinstance(self.bn, nn.BatchNorm2d) and not self.bn.training:
            x = self._convolve(x, *self._normalised_weights(self.bn))
        else:
            x = self.bn(self._convolve(x, self.conv.weight, self.conv.bias))
        return x.relu_() if self.relu else x

    def gain(self) -> Tensor:
        """What the normalisation multiplies each channel by, once training is over."""
        assert isinstance(self.bn, nn.BatchNorm2d) and self.bn.running_var is not None
        return self.bn.weight * (self.bn.running_var + self.bn.eps).rsqrt()

    def _normalised_weights(self, bn: nn.BatchNorm2d) -> tuple[Tensor, Tensor]:
        """Scaling the weights spares two passes over the activations, a third of a CPU's step."""
        assert bn.running_mean is not None
        scale = self.gain()
        weight = self.conv.weight * scale[:, None, None, None]
        bias = bn.bias - bn.running_mean * scale
        return (
            (weight, bias) if self.conv.weight.requires_grad else (weight.detach(), bias.detach())
        )

    def _convolve(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        conv = self.conv
        if (
            conv.groups > 1
            and conv.stride[0] == 2
            and self.training
            and not conv.weight.requires_grad
        ):
            return _StridedDepthwise.apply(x, weight.to(x.dtype), bias)
        return functional.conv2d(x, weight, bias, conv.stride, conv.padding, groups=conv.groups)

    def fold(self) -> None:
        """Merge the normalisation into the convolution, for good."""
        if isinstance(self.bn, nn.BatchNorm2d):
            self.conv = nn.utils.fuse_conv_bn_eval(self.conv.eval(), self.bn.eval())
            self.bn = nn.Identity()


class _StridedDepthwise(torch.autograd.Function):
    """Torch's own backward pass for this layer is very slow on a CPU; a forward pass is not."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(weight)
        return functional.conv2d(x, weight, bias, 2, weight.shape[-1] // 2, groups=len(weight))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        (weight,) = context.saved_tensors
        count, channels, height, width = gradient.shape
        spread = gradient.new_zeros(count, 2 * height, 2 * width, channels).permute(0, 3, 1, 2)
        spread[..., ::2, ::2] = gradient
        padding = weight.shape[-1] // 2
        flipped = weight.flip(2, 3)
        return functional.conv2d(spread, flipped, None, 1, padding, groups=channels), None, None


class Crossed(nn.Module):
    """Stands in for a 3x3 layer at about half its cost: a column filter, then a row filter."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.down = ConvNorm(inputs, rank, (3, 1), relu=False)
        self.across = ConvNorm(rank, outputs, (1, 3))

    def forward(self, x: Tensor) -> Tensor:
        return self.across(self.down(x))


class Bottleneck(nn.Module):
    """MobileNetV4's inverted bottleneck, with a depthwise layer at its start, middle or both."""

    def __init__(
        self, inputs: int, outputs: int, start: int, middle: int, wide: int, stride: int = 1
    ) -> None:
        super().__init__()
        skip = nn.Identity()
        self.dw_start = (
            ConvNorm(inputs, inputs, start, depthwise=True, relu=False) if start else skip
        )
        self.pw_exp = ConvNorm(inputs, wide)
        self.dw_mid = ConvNorm(wide, wide, middle, stride, depthwise=True) if middle else skip
        self.pw_proj = ConvNorm(wide, outputs, relu=False)
        self.residual = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        y = self.pw_proj(self.dw_mid(self.pw_exp(self.dw_start(x))))
        return x + y if self.residual else y


class TextNet(nn.Module):
    """RGB from 0 to 255 in; core logits, the shape map and stride-8 features out (see `maps`).

    The layers up to stride 4 only ever see edges and colours, and cost the most to train, so they
    are frozen, except on a GPU. A `slim` network is made from a trained one of full width.
    """

    def __init__(self, stem_width: int = 16, *, slim: bool = True) -> None:
        super().__init__()
        self.slim, widths = slim, iter(_SLIM_WIDTHS if slim else _FULL_WIDTHS)

        def square(inputs: int, outputs: int, rank: int) -> nn.Module:
            return Crossed(inputs, outputs, rank) if slim else ConvNorm(inputs, outputs, 3)

        self.stem = ConvNorm(3, stem_width, 3, 2)
        self.blocks = nn.ModuleList(
            [
                nn.Sequential(ConvNorm(stem_width, 32, 3, 2), ConvNorm(32, 32)),
                nn.Sequential(ConvNorm(32, 96, 3, 2), ConvNorm(96, 64)),
                nn.Sequential(
                    Bottleneck(64, 96, 5, 5, next(widths), stride=2),
                    *(Bottleneck(96, 96, 0, 3, next(widths)) for _ in range(4)),
                    Bottleneck(96, 96, 3, 0, next(widths)),
                ),
                nn.Sequential(
                    Bottleneck(96, 128, 3, 3, next(widths), stride=2),
                    Bottleneck(128, 128, 5, 5, next(widths)),
                    *(Bottleneck(128, 128, 0, 5, next(widths)) for _ in range(2)),
                ),
            ]
        )
        self.from32 = ConvNorm(128, 96, relu=False)
        self.mix16 = nn.Sequential(square(96, 64, rank=64), square(64, 64, rank=48))
        self.mix8 = nn.Sequential(square(64, 48, rank=48), square(48, 48, rank=32))
        self.from8 = ConvNorm(48, 16, relu=False)
        self.from4 = ConvNorm(32, 16, relu=False)
        self.mix4 = ConvNorm(16, 16, 3)
        self.core = nn.Conv2d(16, 4, 1)
        self.shape = nn.Conv2d(48, SHAPE_CHANNELS, 1)
        self._freeze()

    def _freeze(self) -> None:
        for layer in (self.stem, *self.blocks[0].children()):
            assert isinstance(layer, ConvNorm)
            layer.fold()
            layer.requires_grad_(False)
        # A CPU is slow to find these layers' gradients, and they hold few weights.
        for conv in self.modules():
            if isinstance(conv, nn.Conv2d) and conv.groups > 1:
                conv.requires_grad_(conv.kernel_size == (3, 3) and conv.stride == (1, 1))

    def hold_statistics(self) -> None:
        """Stop renormalising by each batch: steps are quicker, and a small set cannot skew them."""
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.eval()

    def folded(self) -> Self:
        """A copy to deploy: on the CPU, with each normalisation merged into its convolution."""
        network = copy.deepcopy(self).cpu()
        for layer in list(network.modules()):
            if isinstance(layer, ConvNorm):
                layer.fold()
        return network.eval()

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        by4 = self.blocks[0](self.stem(x))
        by8 = self.blocks[1](by4)
        by16 = self.blocks[2](by8)
        by32 = self.blocks[3](by16)
        by16 = self.mix16(by16 + _doubled(self.from32(by32)))
        features = self.mix8(by8 + _doubled(by16))
        fine = self.mix4((self.from4(by4) + _doubled(self.from8(features))).relu())
        return self.core(fine), self.shape(features), features


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0, mode="nearest")
