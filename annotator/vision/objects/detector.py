"""A detector of everyday objects."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers
from PIL import Image

from annotator.common.arrays import Floats
from annotator.vision.device import best_device, takes_turns
from annotator.vision.objects.inputs import normalised, quietly

# The picture's shorter side, and the most for its longer one.
SHORT_SIDE = 512
LONG_SIDE = 900
LEAST_CHANCE = 0.1
MOST_FOUND = 60


class Detector:
    @takes_turns
    def __init__(self, name: str, kinds: Sequence[str]) -> None:
        """`kinds` are the classes to look for. A detection's class is a place among them."""
        self._device, self._dtype = best_device()
        model = quietly(transformers.AutoModelForObjectDetection, name)
        self._model = model.to(self._device, self._dtype)
        columns = {kind: column for column, kind in model.config.id2label.items()}
        self._columns = [columns[kind] for kind in kinds]

    @takes_turns
    def detect(self, picture: Image.Image) -> Floats:
        """A row for each object: its class, its chance, its box in shares, and its embedding."""
        scale = min(SHORT_SIDE / min(picture.size), LONG_SIDE / max(picture.size))
        size = max(32, round(picture.width * scale)), max(32, round(picture.height * scale))
        output = self._model(pixel_values=normalised(picture, size).to(self._device, self._dtype))
        chances, classes = output.logits[0].float().softmax(dim=1)[:, self._columns].max(dim=1)
        centres, sizes = output.pred_boxes[0].float().split(2, dim=1)
        starts = (centres - sizes / 2).clamp(0, 1)
        boxes = torch.cat([starts, (centres + sizes / 2).clamp(0, 1) - starts], dim=1)
        embeddings = torch.nn.functional.normalize(output.last_hidden_state[0].float())
        rows = (
            torch.cat([classes[:, None], chances[:, None], boxes, embeddings], dim=1).cpu().numpy()
        )
        rows = rows[np.argsort(-rows[:, 1])[:MOST_FOUND]]
        return rows[rows[:, 1] >= LEAST_CHANCE]
