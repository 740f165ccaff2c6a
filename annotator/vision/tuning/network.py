"""An encoder with a head for each field, and the folder that keeps it."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file
from torch.nn.functional import layer_norm

from annotator.common.arrays import Floats, Ints
from annotator.vision.device import Device, best_device, takes_turns
from annotator.vision.hub import pretrained
from annotator.vision.tuning.framing import Framing

# Fewer than the encoder usually sees, which leaves a processor time for more steps.
PATCHES_ACROSS = 9
WEIGHTS_FILE = "weights.safetensors"
RECIPE_FILE = "network.json"


class FieldNetwork(torch.nn.Module):
    """A pretrained vision transformer, and a linear map from it to the fields' options."""

    def __init__(
        self, encoder: str, option_counts: list[int], framing: Framing, device: Device | None = None
    ) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.encoder = encoder
        self.option_counts = option_counts
        self.framing = framing
        self.device, self._quick_type = device or best_device()
        model = pretrained(
            transformers.AutoModel.from_pretrained,
            encoder,
            use_safetensors=True,
            dtype=torch.float32,
        )
        self.vision = getattr(model, "vision_model", model)
        self.side = PATCHES_ACROSS * self.vision.config.patch_size
        self.head = torch.nn.Linear(2 * self.vision.config.hidden_size, sum(option_counts))
        settings, _ = pretrained(
            transformers.ImageProcessingMixin.get_image_processor_dict, encoder
        )
        self._mean, self._deviation = (
            torch.tensor(settings[name], device=self.device).reshape(-1, 1, 1)
            for name in ("image_mean", "image_std")
        )
        self.to(self.device).eval().requires_grad_(False)

    @property
    def blocks(self) -> list[Any]:
        """The transformer's layers, the lowest first."""
        count = self.vision.config.num_hidden_layers
        lists = (part for part in self.vision.modules() if isinstance(part, torch.nn.ModuleList))
        return list(next(part for part in lists if len(part) == count))

    def squares(self, images: list[Image.Image], framing: Framing | None = None) -> torch.Tensor:
        """The images as crops for `Framing`, just large enough for their views."""
        side = round(self.side / (framing or self.framing).zoom)
        resized = [image.resize((side, side), Image.Resampling.BICUBIC) for image in images]
        return torch.from_numpy(np.array(resized))

    def describe(self, views: torch.Tensor) -> torch.Tensor:
        """What the head is given: each view's first token beside its mean token."""
        quick = self._quick_type != torch.float32
        pixels = (views.to(self.device) - self._mean) / self._deviation
        with torch.autocast(self.device.type, torch.bfloat16) if quick else nullcontext():
            output = self.vision(pixel_values=pixels, interpolate_pos_encoding=True)
        tokens = output.last_hidden_state.float()
        joined = torch.cat([tokens[:, 0], tokens.mean(dim=1)], dim=1)
        return layer_norm(joined, joined.shape[1:])

    def forward(self, views: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """For each field, the logits of views × options."""
        return self.head(self.describe(views)).split(self.option_counts, dim=1)

    def chances(self, views: torch.Tensor) -> torch.Tensor:
        """Views × all the fields' options."""
        return torch.cat([logits.softmax(dim=1) for logits in self(views)], dim=1)

    @takes_turns
    def encode(self, images: list[Image.Image], maps: list[Ints | None]) -> list[Floats]:
        """Each image's chances for all the fields' options, as one row."""
        chances = self.chances(self.framing.fixed(self.squares(images), self.side))
        return list(chances.cpu().numpy()[:, None])

    def save(self, folder: Path) -> None:
        """Write the weights that were tuned. The rest come from the pretrained model."""
        tuned = {
            name: weights.detach().half().cpu()
            for name, weights in self.named_parameters()
            if weights.requires_grad
        }
        save_file(tuned, folder / WEIGHTS_FILE)
        recipe = {"encoder": self.encoder, "options": self.option_counts, "framing": self.framing}
        (folder / RECIPE_FILE).write_text(json.dumps(recipe), "utf-8")

    @classmethod
    def load(cls, folder: Path, device: Device | None = None) -> Self:
        recipe = json.loads((folder / RECIPE_FILE).read_text("utf-8"))
        network = cls(recipe["encoder"], recipe["options"], Framing(*recipe["framing"]), device)
        network.load_state_dict(load_file(folder / WEIGHTS_FILE), strict=False)
        network.vision.to(network._quick_type)
        return network
