"""What an encoder must offer."""

from typing import Protocol, runtime_checkable

from PIL import Image

from annotator.common.arrays import Floats, Ints


class Encoder(Protocol):
    """Turns pictures and their regions into vectors."""

    def encode(self, images: list[Image.Image], maps: list[Ints | None]) -> list[Floats]:
        """For each picture, rows of d numbers: its own vector, and then one for each region.

        A map gives each pixel's region, as `find_regions` does. An encoder that has no use for
        regions returns one row. Several threads may call this at once.
        """


@runtime_checkable
class TextEncoder(Protocol):
    """An encoder that reads texts too."""

    def encode_texts(self, texts: list[str]) -> Floats:
        """The texts' unit vectors, in the space of the first columns of its pictures' vectors."""
