"""Turns numpy code into ONNX graphs and runs them, so that a prediction is written only once."""
