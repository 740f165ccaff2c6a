"""A model as one ONNX graph: its networks, with the fitted heads written again in torch.

Each function follows the `predict` or `apply` of the part that it takes, for items with no answers.
"""
