"""Part of an ONNX graph put behind a condition, so that onnxruntime passes it by when its result is not wanted."""

from collections.abc import Collection, Iterator

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def run_only_when(graph: onnx.GraphProto, costly: str, width: int, wanted: str) -> None:
    """In place: the (B, width) output `costly` becomes zeros unless one of the (B, 1) flags `wanted` is true.

    Both stop being outputs. Weights move into the branch too, since onnxruntime speeds up only a graph's own.
    """
    outputs = [output for output in graph.output if output.name not in (costly, wanted)]
    shared = _sources(graph, [wanted, *(output.name for output in outputs)], stop=costly)
    own = _sources(graph, [costly]) - shared
    inside = [node for node in graph.node if node.output[0] in own or node.output[0] == costly]
    place = list(graph.node).index(inside[-1])
    before, after = (
        [node for node in part if node.output[0] in shared] for part in (graph.node[:place], graph.node[place + 1 :])
    )
    inside[-1].output[0] = "worked_out"
    weights = [tensor for tensor in graph.initializer if tensor.name in own]
    blank = helper.make_node("Mul", ["flags", "zeros"], ["passed_by"])
    zeros = numpy_helper.from_array(np.zeros(width, np.float32), "zeros")
    choice = [
        helper.make_node("Cast", [wanted], ["flags"], to=TensorProto.FLOAT),
        helper.make_node("ReduceMax", ["flags"], ["most"], keepdims=0),
        helper.make_node("Cast", ["most"], ["any"], to=TensorProto.BOOL),
        helper.make_node(
            "If",
            ["any"],
            [costly],
            then_branch=helper.make_graph(inside, "work", [], [_floats("worked_out")], weights),
            else_branch=helper.make_graph(
                [helper.make_node("Constant", [], ["zeros"], value=zeros), blank], "pass", [], [_floats("passed_by")]
            ),
        ),
    ]
    kept = [tensor for tensor in graph.initializer if tensor.name not in own]
    graph.CopyFrom(helper.make_graph([*before, *choice, *after], graph.name, graph.input, outputs, kept))


def all_weights(graph: onnx.GraphProto) -> Iterator[TensorProto]:
    """Those of its branches too."""
    yield from graph.initializer
    for node in graph.node:
        for attribute in node.attribute:
            yield from attribute.g.initializer


def _sources(graph: onnx.GraphProto, names: Collection[str], stop: str = "") -> set[str]:
    """Those values and all that they are made from, other than by way of `stop`."""
    found = set(names)
    for node in reversed(graph.node):
        if stop not in node.output and not found.isdisjoint(node.output):
            found.update(node.input, node.output)
    return found


def _floats(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
