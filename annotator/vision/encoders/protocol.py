"""What an encoder must offer."""

from typing import Protocol, runtime_checkable

from PIL import Image

from annotator.common.arrays import Floats, Ints
from annotator.common.errors import AnnotatorError


class Encoder(Protocol):
    """Turns pictures and their regions into vectors."""

    def encode(self, images: list[Image.Image], maps: list[Ints | None]) -> list[Floats]:
        """For each picture, rows of d numbers: its own vector, and then one for each region.

        A map gives each pixel's region, as `find_regions` does. An encoder that has no use for
        regions returns one row. Several threads may call this at once.
        """


@runtime_checkable
class DetailEncoder(Protocol):
    """An encoder whose one pass also gives the details that aspects are made of."""

    def encode_in_detail(
        self, images: list[Image.Image], maps: list[Ints | None], masks: list[Image.Image | None]
    ) -> tuple[list[Floats], list[Floats]]:
        """What `encode` gives, and for each picture one row of packed `Details`.

        A mask covers its picture, and says which part of it is the item.
        """


@runtime_checkable
class TextEncoder(Protocol):
    """An encoder that reads texts too."""

    def encode_texts(self, texts: list[str]) -> Floats:
        """The texts' unit vectors, in the space of the first columns of its pictures' vectors."""


class UnfitEncoder(AnnotatorError):
    """A model that exists, but cannot describe pictures in the way that is needed."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)

    def __str__(self) -> str:
        name, reason = self.args
        return (
            f"{name} cannot serve as an encoder: {reason}. Choose a plain vision transformer, "
            "such as DINOv2, ViT or SigLIP."
        )
