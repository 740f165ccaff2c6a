"""Runs DINOv2 on the processor, with ONNX Runtime."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from annotator.common.arrays import Array, Floats
from annotator.common.onnx_runtime import one_core_session
from annotator.labels.settings import is_quick
from annotator.vision.encoders.details import pool_layers
from annotator.vision.encoders.dinov2_graph import PIXELS, Dinov2Graph, is_plain_dinov2
from annotator.vision.encoders.patch_grid import DINOV2_SIDE, PatchGridEncoder, layers_needed
from annotator.vision.hub import network_file


def _settings(source: str, name: str) -> dict[str, Any]:
    return json.loads(Path(network_file(source, name)).read_bytes())


def runs_without_torch(source: str) -> bool:
    return is_plain_dinov2(_settings(source, "config.json"))


class Dinov2Encoder(PatchGridEncoder):
    def __init__(self, source: str) -> None:
        config = _settings(source, "config.json")
        preparation = _settings(source, "preprocessor_config.json")
        self.statistics = preparation["image_mean"], preparation["image_std"]
        self.side = DINOV2_SIDE
        self.grid = self.side // config["patch_size"]
        weights = load_file(network_file(source, "model.safetensors"))
        graph = Dinov2Graph(config, weights, is_rounded=is_quick(source))
        layers = layers_needed(config["num_hidden_layers"])
        self._session = one_core_session(graph.serialised(self.grid, layers))

    def _pooled(
        self, squares: Array, covers: Floats, masks: list[Image.Image | None]
    ) -> tuple[Floats, Floats, Floats]:
        # One at a time, or the rounding of a picture would depend on the others in its batch.
        results = map(self._pooled_alone, squares, covers, masks)
        vectors, foregrounds, pools = map(np.array, zip(*results, strict=True))
        return vectors, foregrounds, pools

    def _pooled_alone(
        self, square: Array, covers: Floats, mask: Image.Image | None
    ) -> tuple[Floats, Floats, Floats]:
        grid = self.grid
        patch = self.side // grid
        mean, deviation = (np.tile(np.float32(own), patch**2) for own in self.statistics)
        patches = square.reshape(grid, patch, grid, -1).swapaxes(1, 2).reshape(1, grid**2, -1)
        pixels = (patches - 255 * mean) * (1 / (255 * deviation))
        *layers, tokens = self._session.run(None, {PIXELS: pixels})
        parts = _unit(covers @ tokens[0, 1:])
        vectors = np.hstack([np.broadcast_to(_unit(tokens[0, :1]), parts.shape), parts])
        foregrounds, pools = pool_layers(np, np.stack(layers, axis=1)[:, :, 1:], [mask])
        return vectors, foregrounds[0], pools[0]


def _unit(rows: Floats) -> Floats:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
