"""Running the ONNX network on an image of any size."""

import filecmp
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from textloc.errors import MissingRequirementError, ModelError
from textloc.images import Pixels
from textloc.methods.net.maps import SIDE_MULTIPLE, STRIDES, Maps
from textloc.options import Device

FORMAT_KEY, FORMAT_VERSION = "textloc_format_version", "1"
SHIPPED_NETWORK = Path(__file__).parents[2] / "models" / "net.onnx"

# Larger images run in tiles, which bounds memory. Each tile sees a margin of its neighbours.
_LARGEST_RUN, _TILE, _TILE_MARGIN = 1440 * 1120, 1024, 96


class Network:
    """An ONNX session. `model` is a file, or its bytes together with a `name` for messages."""

    def __init__(
        self, model: Path | bytes, *, threads: int = 1, device: Device = "cpu", name: str = ""
    ) -> None:
        name = name or str(model)
        provider = f"{device.upper()}ExecutionProvider"
        if provider not in onnxruntime.get_available_providers():
            raise _no_cuda()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = threads
        settings.log_severity_level = 4
        # Sizes seldom repeat, so a memory plan for each would only pile up.
        settings.enable_mem_pattern = False
        settings.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            content = model if isinstance(model, bytes) else model.read_bytes()
            self._session = onnxruntime.InferenceSession(
                content, settings, providers=[provider], enable_fallback=False
            )
            self.provenance: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        except Exception as error:  # The runtime's errors share no base class.
            cause = getattr(error, "strerror", None) or "not an ONNX network, or a damaged one"
            raise ModelError(f"{name}: {cause}") from error
        if provider not in self._session.get_providers():
            raise _no_cuda()
        if (version := self.provenance.get(FORMAT_KEY)) is None:
            raise ModelError(f"{name}: this network was not made by textloc")
        if version != FORMAT_VERSION:
            raise ModelError(f"{name}: format version {version} needs a newer textloc")

    def __call__(self, image: Pixels) -> Maps:
        """The maps of an RGB image, padded below and to the right to whole `SIDE_MULTIPLE`s."""
        padded = network_input(image)
        height, width = padded.shape[:2]
        if height * width <= _LARGEST_RUN:
            return self._run(padded)
        whole: list[np.ndarray] = []
        for top, left in product(range(0, height, _TILE), range(0, width, _TILE)):
            y, x = max(top - _TILE_MARGIN, 0), max(left - _TILE_MARGIN, 0)
            reach = _TILE + _TILE_MARGIN
            tile = self._run(np.ascontiguousarray(padded[y : top + reach, x : left + reach]))
            whole = whole or [
                np.empty((height // stride, width // stride, *part.shape[2:]), np.float32)
                for part, stride in zip(tile, STRIDES, strict=True)
            ]
            for canvas, part, stride in zip(whole, tile, STRIDES, strict=True):
                side = _TILE // stride
                inner = part[(top - y) // stride :, (left - x) // stride :][:side, :side]
                canvas[top // stride :, left // stride :][:side, :side] = inner
        return Maps(*whole)

    def _run(self, pixels: Pixels) -> Maps:
        core, shape, features = (out[0] for out in self._session.run(None, {"image": pixels[None]}))
        # Each cell holds the logits of its four quarters.
        rows, columns = core.shape[:2]
        pairs = core.view(np.uint64).transpose(0, 2, 1).copy()
        return Maps(pairs.view(np.float32).reshape(2 * rows, 2 * columns), shape, features)


def is_shipped(model: Path) -> bool:
    """Whether the file is the shipped network, or a copy of it."""
    return filecmp.cmp(model, SHIPPED_NETWORK, shallow=False)


def network_input(image: Pixels) -> Pixels:
    """The image, with its last row and column repeated to fill whole `SIDE_MULTIPLE`s."""
    height, width = image.shape[:2]
    below, right = -height % SIDE_MULTIPLE, -width % SIDE_MULTIPLE
    if below or right:
        image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
    return image


def _no_cuda() -> MissingRequirementError:
    return MissingRequirementError(
        "device 'cuda' is not available: it needs an NVIDIA GPU, its CUDA and cuDNN libraries, "
        "and onnxruntime-gpu installed in place of onnxruntime"
    )
