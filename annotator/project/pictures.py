"""Pixels to show: pictures, crops of them, and items' outlines."""

from pathlib import Path

from PIL import Image

from annotator.common.arrays import Box
from annotator.formats.shared.outlines import brushed, from_parts, moved, parts_of_shape, traced
from annotator.formats.shared.shapes import Outline
from annotator.vision.decode import Size, UnreadableImage, read_picture

__all__ = [
    "Outline",
    "Size",
    "UnreadableImage",
    "brushed",
    "from_parts",
    "moved",
    "parts_of_shape",
    "read_crop",
    "traced",
]


def read_crop(
    path: Path, box: Box | None, side: int, stated: Size | None
) -> tuple[Image.Image, Size]:
    """An RGB crop no larger than `side`, and the whole image's size.

    `stated` is the size that the box refers to, if a source gave one.
    """
    picture = read_picture(path, side, [box] if box else None, stated)
    pixels = picture.crop(box)
    pixels.thumbnail((side, side), Image.Resampling.BILINEAR)
    return pixels, (picture.width, picture.height)
