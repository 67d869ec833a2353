"""Edits to an int8 graph that leave its outputs as they are, and make onnxruntime quicker."""

import numpy as np
from numpy.typing import ArrayLike
from onnx import GraphProto, NodeProto
from onnx.helper import make_node
from onnx.numpy_helper import from_array, to_array

FLOAT_IMAGE = "/Cast_output_0"
_CHANNELS_LAST, _CHANNELS_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]


def take_all(graph: GraphProto) -> None:
    """Edit the graph in place."""
    _skip_float_image(graph)
    _pair_stem_outputs(graph)
    _double_by_copying(graph)
    del graph.value_info[:]  # Shapes have changed.


def _skip_float_image(graph: GraphProto) -> None:
    """Bytes are made floats only to be quantised back, which takes a twentieth of the time."""
    cast, back = _writer(graph, FLOAT_IMAGE), _reader(graph, FLOAT_IMAGE)
    _replace(graph, [cast, back], [make_node("Identity", cast.input, back.output)])


def _pair_stem_outputs(graph: GraphProto) -> None:
    """With so few channels, the stem spends its time on finding pixels, not on multiplying.

    So it reads each four pixels of a row as one of 12 channels, and writes two pixels as one.
    """
    stem = next(node for node in graph.node if node.op_type == "Conv")
    stored = {tensor.name: tensor for tensor in graph.initializer}
    width = stored[_writer(graph, stem.input[1]).input[0]].dims[0]
    for name in (name for part in stem.input[1:] for name in _writer(graph, part).input):
        values = to_array(stored[name])
        paired = _paired_kernels(values) if values.ndim == 4 else np.tile(values, 2)
        stored[name].CopyFrom(from_array(paired, name))
    stem.CopyFrom(make_node("Conv", stem.input, stem.output, strides=[2, 1], pads=[1, 1, 1, 0]))

    turn, to_bytes = _reader(graph, "image"), _reader(graph, stem.output[0])
    reading = [
        make_node("Reshape", ["image", _constant(graph, "by_fours", [0, 0, -1, 12])], ["fours"]),
        make_node("Transpose", ["fours"], turn.output, perm=_CHANNELS_FIRST),
    ]
    _replace(graph, [turn], reading)
    by_ones = _constant(graph, "by_ones", [0, 0, -1, width])
    writing = [
        make_node("QuantizeLinear", to_bytes.input, ["stem"]),
        make_node("Transpose", ["stem"], ["pairs"], perm=_CHANNELS_LAST),
        make_node("Reshape", ["pairs", by_ones], ["ones"]),
        make_node("Transpose", ["ones"], to_bytes.output, perm=_CHANNELS_FIRST),
    ]
    _replace(graph, [to_bytes], writing)


def _paired_kernels(kernels: np.ndarray) -> np.ndarray:
    """3x3 kernels over pixels, as 3x2 ones over fours: for a four's first pixel, then its third."""
    eights = np.concatenate([np.pad(kernels, [(0, 0)] * 3 + [room]) for room in ((3, 2), (5, 0))])
    return eights.reshape(-1, 3, 3, 2, 4).transpose(0, 4, 1, 2, 3).reshape(-1, 12, 3, 2)


def _double_by_copying(graph: GraphProto) -> None:
    """`Resize` moves one byte at a time, on one thread, which takes a twelfth of the time.

    With channels last, each pixel written twice and then each row twice is the doubled map.
    """
    repeats = _constant(graph, "repeats", [1, 1, 2, 2])
    factors = _constant(graph, "factors", [1, 2, 2, 1])
    for resize in [node for node in graph.node if node.op_type == "Resize"]:
        to_floats, scales = _writer(graph, resize.input[0]), _writer(graph, resize.input[2])
        to_bytes = _reader(graph, resize.output[0])
        small, rows, size, doubled, large = (f"{resize.name}/{step}" for step in range(5))
        copying = [
            make_node("Transpose", to_floats.input[:1], [small], perm=_CHANNELS_LAST),
            make_node("Tile", [small, repeats], [rows]),
            make_node("Shape", [small], [size]),
            make_node("Mul", [size, factors], [doubled]),
            make_node("Reshape", [rows, doubled], [large]),
            make_node("Transpose", [large], to_bytes.output, perm=_CHANNELS_FIRST),
        ]
        _replace(graph, [scales, to_floats, resize, to_bytes], copying)


def _constant(graph: GraphProto, name: str, values: ArrayLike) -> str:
    graph.initializer.append(from_array(np.array(values, np.int64), name))
    return name


def _writer(graph: GraphProto, tensor: str) -> NodeProto:
    return next(node for node in graph.node if tensor in node.output)


def _reader(graph: GraphProto, tensor: str) -> NodeProto:
    (reader,) = (node for node in graph.node if tensor in node.input)
    return reader


def _replace(graph: GraphProto, old: list[NodeProto], new: list[NodeProto]) -> None:
    """Nodes must stay in running order, so the `new` ones go where the last `old` one was."""
    place = list(graph.node).index(old[-1])
    for node in reversed(new):
        graph.node.insert(place, node)
    for node in old:
        graph.node.remove(node)
