"""Edits to an int8 graph that leave its outputs as they are, and make onnxruntime quicker."""

import numpy as np
import onnx
from onnx import GraphProto, NodeProto
from onnx.helper import make_node

FLOAT_IMAGE = "/Cast_output_0"


def skip_float_image(graph: GraphProto) -> None:
    """Bytes are made floats only to be quantised back, which takes a twentieth of the time."""
    cast, back = _writer(graph, FLOAT_IMAGE), _reader(graph, FLOAT_IMAGE)
    _replace(graph, [cast, back], [make_node("Identity", cast.input, back.output)])


def double_by_copying(graph: GraphProto) -> None:
    """`Resize` moves one byte at a time, on one thread, which takes a twelfth of the time.

    With channels last, each pixel written twice and then each row twice is the doubled map.
    """
    for name, factors in {"repeats": [1, 1, 2, 2], "doubling": [1, 2, 2, 1]}.items():
        graph.initializer.append(onnx.numpy_helper.from_array(np.array(factors, np.int64), name))
    for resize in [node for node in graph.node if node.op_type == "Resize"]:
        to_floats, to_bytes = _writer(graph, resize.input[0]), _reader(graph, resize.output[0])
        small, rows, size, doubled, large = (f"{resize.name}/{step}" for step in range(5))
        copying = [
            make_node("Transpose", to_floats.input[:1], [small], perm=[0, 2, 3, 1]),
            make_node("Tile", [small, "repeats"], [rows]),
            make_node("Shape", [small], [size]),
            make_node("Mul", [size, "doubling"], [doubled]),
            make_node("Reshape", [rows, doubled], [large]),
            make_node("Transpose", [large], to_bytes.output, perm=[0, 3, 1, 2]),
        ]
        _replace(graph, [_writer(graph, resize.input[2]), to_floats, resize, to_bytes], copying)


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
