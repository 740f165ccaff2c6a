"""The pretrained networks in the graph, and the measures that they give."""

from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor

from annotator.common.aspects import SWATCH_SIDE
from annotator.labels.kinds import SheetKind
from annotator.labels.tables import NONE
from annotator.learn import measures as names
from annotator.model.fitting import FittedProject
from annotator.model.graph.pixels import CropTensors, constant, lab
from annotator.vision.encoders.details import pool_layers
from annotator.vision.encoders.neural import ImageNetClassifier, TransformerEncoder
from annotator.vision.tuning.network import FieldNetwork

EXACT = torch.device("cpu"), torch.float32
# Normalized cuts cannot run in a graph, so a grid of this many cells across stands for regions.
REGIONS_ACROSS = 3


class GraphNetworks(torch.nn.Module):
    """From pixels and boxes to the `wanted` measures. What none of them needs is not exported."""

    def __init__(self, fitted: FittedProject, wanted: list[tuple[SheetKind, str]]) -> None:
        super().__init__()
        self._wanted = wanted
        self._encoder = TransformerEncoder(fitted.encoder, EXACT)
        self._classifier = (
            ImageNetClassifier(fitted.classifier, EXACT) if fitted.classifier else None
        )
        self._tuned = {
            name: FieldNetwork.load(folder, EXACT) for name, folder in fitted.tunings.items()
        }
        self._views = {name: _view_matrix(network) for name, network in self._tuned.items()}
        # Their weights are exported only if torch can find them.
        self.weights = torch.nn.ModuleList([self._encoder.vision, *self._tuned.values()])
        if self._classifier:
            self.weights.append(self._classifier.network)
        steps = np.arange(self._encoder.grid) * REGIONS_ACROSS // self._encoder.grid
        self._covers = self._encoder.cover(steps[:, None] * REGIONS_ACROSS + steps)

    def forward(self, pixels: Tensor, boxes: Tensor | None = None) -> tuple[Tensor, ...]:
        crops = CropTensors(pixels, boxes)
        items = self._encoded(crops)
        vectors = items[names.VECTORS]
        if boxes is None:
            images = items
            boxes = vectors[:, :4] * torch.nan
        else:
            images = self._encoded(CropTensors(pixels))
        items = items | self._by_other_networks(crops)
        items[names.BOXES] = boxes + 0
        items[names.WHOLE_PICTURES] = images[names.VECTORS] * ~boxes[:, :1].isnan()
        items[names.CATEGORIES] = (0 * vectors[:, 0]).long() + NONE
        return tuple((items if what.has_items else images)[name] for what, name in self._wanted)

    def _encoded(self, crops: CropTensors) -> dict[str, Tensor]:
        encoder = self._encoder
        batch = _normalised(crops.bicubic(encoder.side), *encoder.statistics)
        summaries, patches, layers = encoder.run(batch)
        pooled = torch.nn.functional.normalize(constant(self._covers) @ patches, dim=-1)
        rows = torch.cat([summaries[:, None].expand(-1, pooled.shape[1], -1), pooled], dim=2)
        return {
            names.VECTORS: rows[:, 0],
            names.REGIONS: rows[:, 1:],
            names.AREAS: torch.ones_like(rows[:, 1:, 0]),
            names.ASPECT_MEASURES: _details(crops, layers, encoder.grid),
        }

    def _by_other_networks(self, crops: CropTensors) -> dict[str, Tensor]:
        found = {}
        if self._classifier:
            side, *statistics = self._classifier.preparation
            batch = _normalised(crops.bicubic(side), *statistics)
            found[names.POSTERIORS] = self._classifier.network(batch).softmax(dim=1)
        for name, matrix in self._views.items():
            view = constant(matrix)
            framed = view @ crops.bicubic(view.shape[1]) @ view.T
            found[names.OF_TUNED + name] = self._tuned[name].chances(framed)
        return found


def _normalised(pixels: Tensor, mean: Any, deviation: Any) -> Tensor:
    return (pixels - constant(mean)[:, None, None]) / constant(deviation)[:, None, None]


def _view_matrix(network: FieldNetwork) -> Any:
    """The matrix that draws the plain view of a square crop, along either direction."""
    side = round(network.side / network.framing.zoom)
    stripes = 255 * torch.eye(side)[:, :, None, None].expand(-1, -1, side, 3)
    return network.framing.fixed(stripes, network.side)[:, 0, :, 0].T.numpy()


def _details(crops: CropTensors, layers: Tensor, grid: int) -> Tensor:
    """What `packed_details` gives, for items without an outline."""
    coarse, pools = pool_layers(torch, layers, [])
    enlarge = constant(cv2.resize(np.eye(grid, dtype=np.float32), (grid, SWATCH_SIDE)))
    parts = lab(crops.nearest(SWATCH_SIDE)), enlarge @ coarse @ enlarge.T, pools
    return torch.cat([part.flatten(1) for part in parts], dim=1)
