"""A recording as an ONNX graph, and such a graph as a function of arrays or of traced arrays."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from annotator.common.onnx_runtime import one_core_session
from annotator.learn.graphs.tracing import GraphNode, Recording, Traced

OPSET = 18
IR_VERSION = 10


def graph_of(recording: Recording, outputs: Mapping[str, Any]) -> onnx.ModelProto:
    """The graph that gives these traced values under these names."""
    named = {name: recording.traced(value) for name, value in outputs.items()}
    last = [GraphNode("Identity", [value.name], [name], {}) for name, value in named.items()]
    graph = helper.make_graph(
        [helper.make_node(*node[:3], **node.attributes) for node in recording.nodes + last],
        "annotator",
        [_declared(name, value) for name, value in recording.inputs.items()],
        [_declared(name, value) for name, value in named.items()],
        [numpy_helper.from_array(array, name) for name, array in recording.constants.items()],
    )
    opset = helper.make_opsetid("", OPSET)
    return helper.make_model(graph, opset_imports=[opset], ir_version=IR_VERSION)


def _declared(name: str, value: Traced) -> onnx.ValueInfoProto:
    kind = helper.np_dtype_to_tensor_dtype(value.example.dtype)
    return helper.make_tensor_value_info(name, kind, [None] * len(value.shape))


class StoredGraph:
    """A graph that `graph_of` made. Given traced inputs, it copies itself into their recording."""

    def __init__(self, content: bytes) -> None:
        """Raises ValueError for anything but plain arithmetic on the graph's own constants."""
        self._content = content
        try:
            graph = onnx.load_from_string(content).graph
            if not _is_plain(graph):
                raise ValueError("it holds other graphs, or refers to files")
            self._session = one_core_session(content, fuses=False)
        except Exception as error:
            # Neither protobuf's errors nor onnxruntime's have a common base.
            raise ValueError(f"not a usable graph: {error}") from error
        self._types = {
            own.name: helper.tensor_dtype_to_np_dtype(own.type.tensor_type.elem_type)
            for own in graph.input
        }
        self.input_names = list(self._types)

    def __call__(self, inputs: Callable[[str], Any]) -> list[Any]:
        """`inputs` gives each input by its name."""
        given = {name: inputs(name) for name in self._types}
        traced = [value for value in given.values() if isinstance(value, Traced)]
        arrays = {
            name: np.asarray(getattr(value, "example", value), self._types[name])
            for name, value in given.items()
        }
        results = self._session.run(None, arrays)
        if not traced:
            return results
        recording = traced[0].recording
        names = self._copy_into(recording, given)
        return [Traced(recording, *pair) for pair in zip(names, results, strict=True)]

    def _copy_into(self, recording: Recording, given: dict[str, Any]) -> list[str]:
        """Returns the names that the outputs have there."""
        prefix = f"graph {len(recording.nodes)}/"
        graph = onnx.compose.add_prefix_graph(onnx.load_from_string(self._content).graph, prefix)
        for name, value in given.items():
            source = recording.traced(value).name
            recording.nodes.append(GraphNode("Identity", [source], [prefix + name], {}))
        for constant in graph.initializer:
            recording.constants[constant.name] = numpy_helper.to_array(constant)
        for node in graph.node:
            attributes = {own.name: helper.get_attribute_value(own) for own in node.attribute}
            recording.nodes.append(
                GraphNode(node.op_type, [*node.input], [*node.output], attributes)
            )
        return [own.name for own in graph.output]


def _is_plain(graph: onnx.GraphProto) -> bool:
    """A model file may come from anyone, so its graph must neither loop nor read the disk."""
    return (
        not graph.sparse_initializer
        and not any(constant.external_data for constant in graph.initializer)
        and all(own.type == own.INT for node in graph.node for own in node.attribute)
    )
