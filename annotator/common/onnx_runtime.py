"""The one place that imports ONNX Runtime."""

import os
from typing import Any

# Unless this is set before it is imported, it reports its use to its maker.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime


def one_core_session(graph: bytes, fuses: bool = True) -> Any:
    """Callers spread their work over the cores themselves. `fuses` lets it merge operators."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if not fuses:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
