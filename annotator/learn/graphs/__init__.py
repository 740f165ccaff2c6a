"""Turns numpy code into ONNX graphs and runs them, so that a prediction is written only once."""

import os

# Unless this is set before it is imported, onnxruntime reports its use to its maker.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
