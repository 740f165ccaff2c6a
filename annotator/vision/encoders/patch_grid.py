"""What the encoders share that see a picture as a square grid of patches."""

from abc import ABC, abstractmethod
from typing import Any

import cv2
import numpy as np
from PIL import Image

from annotator.common.arrays import Array, Floats, Ints
from annotator.vision.encoders.details import DEPTHS, packed_details

DINOV2_SIDE = 224
"""It has learnt to see any size. At 196 pixels it is an eighth quicker, and costs half a point."""


def as_squares(images: list[Image.Image], side: int) -> Array:
    """The images' bytes. Each is squeezed rather than cropped, so that patches cover all of it."""
    squares = (image.resize((side, side), Image.Resampling.BICUBIC) for image in images)
    return np.stack([np.asarray(square) for square in squares])


def layers_needed(count: int) -> list[int]:
    """For each of the `DEPTHS`, its layer among so many, counted from 1."""
    return [max(1, round(depth * count)) for depth in DEPTHS]


class PatchGridEncoder(ABC):
    side: int
    grid: int
    """How many pixels, and how many patches, it sees across."""
    statistics: tuple[Any, Any]
    """The colours' means and deviations, by which pixels are normalised."""

    def encode(self, images: list[Image.Image], maps: list[Ints | None]) -> list[Floats]:
        """Per image, (1 + regions) × d: its summary token beside the mean patch of each part."""
        return self.encode_in_detail(images, maps, [None] * len(images))[0]

    def encode_in_detail(
        self, images: list[Image.Image], maps: list[Ints | None], masks: list[Image.Image | None]
    ) -> tuple[list[Floats], list[Floats]]:
        """What `encode` gives, and each image's packed details."""
        covers = [self.cover(regions) for regions in maps]
        most = max(map(len, covers))
        stacked = np.stack([np.pad(own, ((0, most - len(own)), (0, 0))) for own in covers])
        vectors, foregrounds, pools = self._pooled(as_squares(images, self.side), stacked, masks)
        encoded = [rows[: len(own)] for rows, own in zip(vectors, covers, strict=True)]
        return encoded, list(map(packed_details, images, masks, foregrounds, pools))

    def cover(self, regions: Ints | None) -> Floats:
        """How much of each patch the whole image, and then each region, covers."""
        size = self.grid, self.grid
        covers: list[Floats] = [np.ones(size, np.float32)]
        for region in range(0 if regions is None else regions.max() + 1):
            mask = np.asarray(regions == region, np.float32)
            covers.append(cv2.resize(mask, size, interpolation=cv2.INTER_AREA))
        return np.stack(covers).reshape(len(covers), -1)

    @abstractmethod
    def _pooled(
        self, squares: Array, covers: Floats, masks: list[Image.Image | None]
    ) -> tuple[Floats, Floats, Floats]:
        """For each picture, a vector for each cover, and what `pool_layers` gives."""
