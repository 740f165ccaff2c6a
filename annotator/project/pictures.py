"""Pixels to show: pictures, crops of them, and items' outlines."""

from pathlib import Path

from PIL import Image

from annotator.common.arrays import Box
from annotator.formats.shared.shapes import mask_of
from annotator.vision.decode import Size, UnreadableImage, read_picture

__all__ = ["Size", "UnreadableImage", "mask_of", "read_crop"]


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
