"""The shipped network on each CPU runtime, at one input size and at sizes that keep changing.

It needs the `train` extra, to export the float network.
"""

import os
import statistics
import time
from functools import partial
from itertools import product

os.environ.update(CI="true", ORT_DISABLE_TELEMETRY="1")  # No usage reports.

import numpy as np
import openvino
from tables import table

from textloc.methods.net.runtime import SHIPPED_NETWORK, Network, network_input
from textloc.training.net import export, weights

THREADS = 2
SCAN = (512, 704)
# Closer looks cover only the small text, so nearly each has a size of its own.
WINDOWS = list(product(range(64, 321, 32), repeat=2))


def on_openvino(model):
    core, settings = openvino.Core(), {"INFERENCE_NUM_THREADS": THREADS}
    compiled = core.compile_model(core.read_model(model), "CPU", settings)
    return lambda image: compiled(network_input(image)[None])


def milliseconds(run, size):
    image = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    started = time.perf_counter()
    run(image)
    return 1000 * (time.perf_counter() - started)


def rows():
    floats = weights.load_weights(SHIPPED_NETWORK.with_suffix(".safetensors"))
    models = {"int8": SHIPPED_NETWORK.read_bytes(), "float": export.to_onnx(floats, {})}
    runtimes = {"onnxruntime": partial(Network, threads=THREADS, name="-"), "OpenVINO": on_openvino}
    for (runtime, load), (kind, model) in product(runtimes.items(), models.items()):
        run = load(model)
        scan = statistics.median(milliseconds(run, SCAN) for _ in range(100))
        window = statistics.median(milliseconds(run, size) for size in WINDOWS)
        yield f"{runtime}, {kind}", f"{scan:.1f}", f"{window:.1f}"


if __name__ == "__main__":
    table(["Milliseconds", "A 704x512 scan", "A small window of a new size"], rows())
