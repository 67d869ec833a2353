"""From the trained network to the ONNX file that detection loads."""

import io
import logging
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from textloc.images import Pixels
from textloc.methods.net.runtime import FORMAT_KEY, FORMAT_VERSION, network_input
from textloc.training.net import shortcuts
from textloc.training.net.levelling import levelled
from textloc.training.net.network import TextNet
from textloc.training.net.rounding import rounded

_OUTPUTS = ["core", "shape", "features"]


class _Deployed(nn.Module):
    """The network as `runtime` calls it: channels last, and bytes in."""

    def __init__(self, network: TextNet) -> None:
        super().__init__()
        self.network = network.folded()

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        outputs = self.network(image.permute(0, 3, 1, 2).float())
        return tuple(output.permute(0, 2, 3, 1) for output in outputs)


def to_onnx(network: TextNet, provenance: Mapping[str, str]) -> bytes:
    """The float network, with the format version and `provenance` inside."""
    example = torch.zeros(1, 64, 64, 3, dtype=torch.uint8)
    model = traced(_Deployed(network), example, "image", _OUTPUTS, {1: "rows", 2: "columns"})
    onnx.helper.set_model_props(model, {FORMAT_KEY: FORMAT_VERSION, **provenance})
    return model.SerializeToString()


def traced(
    network: nn.Module, example: Tensor, name: str, outputs: list[str], axes: Mapping[int, str]
) -> onnx.ModelProto:
    """Any network of one input, with the size of each of its `axes` left open."""
    exported = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            network,
            (example,),
            exported,  # type: ignore[arg-type]
            input_names=[name],
            output_names=outputs,
            dynamic_axes={n: {i: f"{n}_{axes[i]}" for i in axes} for n in (name, *outputs)},
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(exported.getvalue())


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, pictures: Iterable[Pixels]) -> None:
        self._inputs = ({"image": picture[None]} for picture in pictures)

    def get_next(self) -> dict[str, Pixels] | None:
        return next(self._inputs, None)


def to_int8(network: TextNet, provenance: Mapping[str, str], crops: Sequence[Pixels]) -> bytes:
    """The quantised network, with each layer's range taken from `crops`, which are of one size."""
    pictures = [network_input(crop) for crop in crops]
    # Rounding holds all its crops' activations at once, so it gets only a quarter of them.
    model = to_onnx(rounded(levelled(network, pictures), pictures[::4]), provenance)
    as_it_is = {"scale": np.array(1, np.float32), "zero_point": np.array(0, np.uint8)}
    # The quantiser logs advice about a preparation step that a folded network does not need.
    logging.disable(logging.WARNING)
    try:
        with tempfile.TemporaryDirectory() as folder:
            source, result = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
            source.write_bytes(model)
            quantization.quantize_static(
                source,
                result,
                _Calibration(pictures),
                per_channel=True,
                activation_type=quantization.QuantType.QUInt8,
                # Full 8-bit weights overflow the 16-bit sums of x86 processors without VNNI.
                reduce_range=True,
                extra_options={
                    "CalibMovingAverage": True,
                    "TensorQuantOverrides": {shortcuts.FLOAT_IMAGE: [as_it_is]},
                },
            )
            quantised = onnx.load(result)
    finally:
        logging.disable(logging.NOTSET)
    shortcuts.take_all(quantised.graph)
    return quantised.SerializeToString()
