"""What the object networks share: how they are loaded, and how they are given a picture."""

from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from annotator.vision.hub import pretrained

# All three were trained with ImageNet's statistics.
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def quietly(kind: Any, name: str) -> Any:
    """A pretrained network, ready to run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # Safetensors only: other weight files are pickles.
    return pretrained(kind.from_pretrained, name, use_safetensors=True).eval().requires_grad_(False)


def normalised(picture: Image.Image, size: tuple[int, int]) -> torch.Tensor:
    """1 × 3 × height × width."""
    pixels = np.asarray(picture.resize(size, Image.Resampling.BILINEAR), np.float32) / 255
    return torch.from_numpy((pixels - MEAN) / DEVIATION).permute(2, 0, 1)[None]
