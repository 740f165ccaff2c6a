"""Describes every patch of a picture, to find objects that look like some examples."""

import numpy as np
import torch
import transformers
from PIL import Image

from annotator.common.arrays import Ints
from annotator.vision.device import best_device, takes_turns
from annotator.vision.objects.inputs import normalised, quietly

PATCHES = 640
MOST_ACROSS = 64
# A unit vector's numbers are kept as bytes, in which their typical size is this.
TYPICAL_BYTE = 25


class PatchEncoder:
    @takes_turns
    def __init__(self, name: str) -> None:
        self._device, self._dtype = best_device()
        self._model = quietly(transformers.AutoModel, name).to(self._device, self._dtype)

    @takes_turns
    def describe(self, picture: Image.Image) -> Ints:
        """Rows × columns × d signed bytes. The grid has the picture's shape."""
        columns = min(max(round((PATCHES * picture.width / picture.height) ** 0.5), 4), MOST_ACROSS)
        rows = min(max(round(PATCHES / columns), 4), MOST_ACROSS)
        side = self._model.config.patch_size
        pixels = normalised(picture, (columns * side, rows * side)).to(self._device, self._dtype)
        tokens = self._model(pixel_values=pixels).last_hidden_state[0, -rows * columns :].float()
        length = TYPICAL_BYTE * tokens.shape[1] ** 0.5
        scaled = (length * torch.nn.functional.normalize(tokens)).round().clamp(-127, 127)
        return scaled.cpu().numpy().astype(np.int8).reshape(rows, columns, -1)
