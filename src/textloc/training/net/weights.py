"""Where training starts from: ImageNet's backbone, or float weights of our own."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from textloc.errors import ModelError
from textloc.files import atomic_path
from textloc.training.net.network import TextNet

BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


def from_imagenet() -> TextNet:
    """A new network around the backbone from Hugging Face, with its stem still wide."""
    from huggingface_hub import hf_hub_download

    try:
        stored = load_file(hf_hub_download(BACKBONE, "model.safetensors"))
    except OSError as error:
        raise ModelError(f"cannot fetch the backbone {BACKBONE}: {error}") from error
    weights = {_our_name(name): tensor for name, tensor in stored.items()}
    for layer in ("stem", "blocks.0.0", "blocks.0.1"):
        gain = weights[f"{layer}.bn.weight"] / (weights[f"{layer}.bn.running_var"] + 1e-5).sqrt()
        weights[f"{layer}.conv.weight"] *= gain.view(-1, 1, 1, 1)
        shift = gain * weights[f"{layer}.bn.running_mean"]
        weights[f"{layer}.conv.bias"] = weights[f"{layer}.bn.bias"] - shift
    # The stem takes over the input's normalisation, so that the network reads plain pixels.
    stem = weights["stem.conv.weight"].div_(torch.tensor(_IMAGENET_DEVIATION).view(3, 1, 1))
    weights["stem.conv.bias"] -= (stem * torch.tensor(_IMAGENET_MEAN).view(3, 1, 1)).sum((1, 2, 3))

    network = TextNet(stem_width=len(stem), slim=False)
    weights["core.bias"] = torch.full((4,), -3.0)  # Most of a photo is not text.
    network.load_state_dict({n: weights.get(n, new) for n, new in network.state_dict().items()})
    return network


def load_weights(path: Path) -> TextNet:
    """The network that `save_weights` wrote."""
    try:
        stored = load_file(path)
        network = TextNet(slim="mix8.0.down.conv.weight" in stored)
        network.load_state_dict(stored)
    except (OSError, SafetensorError, RuntimeError) as error:
        cause = (
            "no such file" if not path.exists() else "not the float weights of a textloc network"
        )
        raise ModelError(f"{path}: {cause}") from error
    return network


def save_weights(network: TextNet, path: Path) -> None:
    """Write the float weights that further training starts from."""
    compact = {name: _halved(name, tensor) for name, tensor in network.state_dict().items()}
    with atomic_path(path) as scratch:
        scratch.write_bytes(save(compact, metadata={"format_version": "1"}))


def _halved(name: str, tensor: Tensor) -> Tensor:
    # The stem's weights are too small for half precision, and the vectors take no room anyway.
    bulky = tensor.ndim == 4 and not name.startswith("stem")
    return (tensor.half() if bulky else tensor).cpu().contiguous()


def _our_name(name: str) -> str:
    if name.startswith(("conv_stem", "bn1")):
        name = "stem." + name.replace("conv_stem", "conv")
    return name.replace("bn1", "bn")
