"""A model as one ONNX graph: its networks, then its saved graphs, then its rules."""
