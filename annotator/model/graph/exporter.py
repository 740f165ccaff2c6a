"""Exports a model's networks with PyTorch's exporter."""

import logging
import warnings

import onnx
import torch

from annotator.common.arrays import Array
from annotator.labels.kinds import ATTRIBUTES
from annotator.learn.graphs.onnx_graph import OPSET
from annotator.model.fitting import FittedProject
from annotator.model.graph.networks import GraphNetworks


def networks_graph(fitted: FittedProject) -> tuple[onnx.ModelProto, dict[str, Array]]:
    """The graph, and an example of each of its outputs, which are named `SHEET/MEASURE`."""
    wanted = [(what, name) for what, own in fitted.models.items() for name in own.measure_names]
    names = [f"{what}/{name}" for what, name in wanted]
    networks = GraphNetworks(fitted, wanted).eval()
    # Sizes of 0 and 1, and equal sizes, would be taken as fixed.
    examples = {"pixels": torch.zeros(2, 37, 41, 3, dtype=torch.uint8)}
    if fitted.has_boxes and ATTRIBUTES in fitted.models:
        examples["boxes"] = torch.ones(2, 4)
    free = {"pixels": {0: "items", 1: "height", 2: "width"}, "boxes": {0: "items"}}
    # The exporter talks of its own workings.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        for logger in ("torch.onnx", "onnxscript", "onnx_ir"):
            logging.getLogger(logger).setLevel(logging.ERROR)
        outputs = [own.numpy() for own in networks(*examples.values())]
        program = torch.onnx.export(
            networks,
            tuple(examples.values()),
            input_names=list(examples),
            output_names=names,
            dynamic_shapes=tuple(free[name] for name in examples),
            opset_version=OPSET,
            verbose=False,
        )
    graph = program.model_proto
    # These hold stack traces, and so the paths of this computer.
    for part in (
        graph.graph,
        *graph.graph.node,
        *graph.graph.value_info,
        *graph.graph.initializer,
        *graph.graph.input,
        *graph.graph.output,
    ):
        del part.metadata_props[:]
    return graph, dict(zip(names, outputs, strict=True))
