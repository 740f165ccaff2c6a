"""DINOv2 as an ONNX graph, built from its weights without PyTorch.

It can multiply in whole numbers. Each weight then has 7 bits, with a scale for each output, and
each layer's input has 8, with a scale for each picture. With an eighth bit, the sums would overflow
on processors that lack VNNI.
"""

from typing import Any

import cv2
import numpy as np
from onnx import TensorProto, helper, numpy_helper

from annotator.common.arrays import Array, Floats

RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""
PIXELS = "pixels"
LARGEST_WEIGHT = 63
# A few of their values are far larger than the rest, so rounding them does most of the harm.
UNROUNDED = ("encoder.layer.0.mlp.fc1", "encoder.layer.0.mlp.fc2")


def is_plain_dinov2(config: dict[str, Any]) -> bool:
    usual = {"use_swiglu_ffn": False, "hidden_act": "gelu", "qkv_bias": True}
    is_usual = all(config.get(name, value) == value for name, value in usual.items())
    return config.get("model_type") == "dinov2" and is_usual


class Dinov2Graph:
    """From one picture's normalised patches, 1 × patches × (rows, columns, colours), to tokens."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Array], is_rounded: bool) -> None:
        self._config = config
        self._weights = weights
        self._is_rounded = is_rounded
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def serialised(self, grid: int, layers: list[int]) -> bytes:
        """Its outputs are the tokens after each of `layers`, counted from 1, and the final ones."""
        states = [self._embedded(grid)]
        for layer in range(self._config["num_hidden_layers"]):
            states.append(self._block(states[-1], f"encoder.layer.{layer}"))
        outputs = [self._node("Identity", states[layer]) for layer in layers]
        outputs.append(self._normalised(states[-1], "layernorm"))
        shape = 1, grid**2, 3 * self._config["patch_size"] ** 2
        graph = helper.make_graph(
            self._nodes,
            "dinov2",
            [helper.make_tensor_value_info(PIXELS, TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()

    def _embedded(self, grid: int) -> str:
        kernel, bias = self._pair("embeddings.patch_embeddings.projection")
        positions = self._weight("embeddings.position_embeddings")[0]
        learnt_grid = round((len(positions) - 1) ** 0.5)
        planes = positions[1:].T.reshape(-1, learnt_grid, learnt_grid)
        resized = [cv2.resize(own, (grid, grid), interpolation=cv2.INTER_CUBIC) for own in planes]
        matrix = kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel))
        offsets = np.reshape(resized, (len(kernel), -1)).T + bias
        patches = self._node("Add", self._node("MatMul", PIXELS, matrix), offsets)
        summary = self._weight("embeddings.cls_token") + positions[0]
        return self._node("Concat", summary, patches, axis=1)

    def _block(self, tokens: str, name: str) -> str:
        pairs = [
            self._pair(f"{name}.attention.attention.{own}") for own in ("query", "key", "value")
        ]
        matrix, bias = map(np.concatenate, zip(*pairs, strict=True))
        joined = self._product(self._normalised(tokens, f"{name}.norm1"), matrix, bias, name)
        parts = [f"{joined}/{part}" for part in range(3)]
        self._nodes.append(helper.make_node("Split", [joined], parts, axis=2, num_outputs=3))
        heads = self._config["num_attention_heads"]
        mixed = self._node("MultiHeadAttention", *parts, domain=RUNTIME, num_heads=heads)
        change = self._linear(mixed, f"{name}.attention.output.dense", f"{name}.layer_scale1")
        tokens = self._node("Add", tokens, change)
        hidden = self._linear(self._normalised(tokens, f"{name}.norm2"), f"{name}.mlp.fc1")
        hidden = self._node("Gelu", hidden, domain=RUNTIME)
        change = self._linear(hidden, f"{name}.mlp.fc2", f"{name}.layer_scale2")
        return self._node("Add", tokens, change)

    def _normalised(self, tokens: str, name: str) -> str:
        epsilon = self._config["layer_norm_eps"]
        return self._node("LayerNormalization", tokens, *self._pair(name), epsilon=epsilon)

    def _linear(self, tokens: str, name: str, scaled_by: str = "") -> str:
        matrix, bias = self._pair(name)
        if scaled_by:
            scales = self._weight(f"{scaled_by}.lambda1")
            matrix = matrix * scales[:, None]
            bias = bias * scales
        return self._product(tokens, matrix, bias, name)

    def _product(self, tokens: str, matrix: Floats, bias: Floats, name: str) -> str:
        """`matrix` is outputs × inputs."""
        if not self._is_rounded or name in UNROUNDED:
            return self._node("Add", self._node("MatMul", tokens, matrix.T), bias)
        scales = np.abs(matrix).max(axis=1) / LARGEST_WEIGHT + np.float32(1e-12)
        rounded = np.rint(matrix.T / scales).astype(np.int8)
        no_offset = ""
        inputs = tokens, rounded, scales, no_offset, bias
        return self._node("DynamicQuantizeMatMul", *inputs, domain=RUNTIME)

    def _weight(self, name: str) -> Floats:
        return self._weights[name].astype(np.float32, copy=False)

    def _pair(self, name: str) -> tuple[Floats, Floats]:
        return self._weight(f"{name}.weight"), self._weight(f"{name}.bias")

    def _node(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        """Add an operator, and return the name of its result. Arrays become constants."""
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        result = f"{kind} {len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def _constant(self, array: Array) -> str:
        name = f"constant {len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
