"""The one place where image files become pixels, for display and for features alike."""

import base64
import io
import json
import math
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from annotator.common.arrays import Box
from annotator.common.errors import AnnotatorError

MAX_PIXELS = 250_000_000
# A point or a level line has no extent, so its crop is its surroundings.
AROUND_POINT = 64
Size = tuple[int, int]
# Pillow refuses twice its limit, from the header alone, and only warns below that.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
pi_heif.register_heif_opener()
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


class UnreadableImage(AnnotatorError):
    """An image cannot be decoded. The message is the cause alone, without the file's name."""


@dataclass(frozen=True)
class Picture:
    """Upright RGB pixels, perhaps reduced, and the full upright size that boxes refer to."""

    pixels: Image.Image
    width: int
    height: int

    def crop(self, box: Box | None) -> Image.Image:
        """The part under a box: at least one pixel, even for a box off the image."""
        if box is None:
            return self.pixels
        across, down = self.pixels.size
        grow = 0 if min(box[2:]) else AROUND_POINT
        grown = box[0] - grow / 2, box[1] - grow / 2, box[2] + grow, box[3] + grow
        x, y, width, height = (value * across / self.width for value in grown)
        left = min(max(int(x), 0), across - 1)
        top = min(max(int(y), 0), down - 1)
        right = min(max(math.ceil(x + width), left + 1), across)
        bottom = min(max(math.ceil(y + height), top + 1), down)
        return self.pixels.crop((left, top, right, bottom))


@contextmanager
def _open(path: Path) -> Iterator[Image.Image]:
    # Given a path, Pillow maps an uncompressed TIFF into memory and garbles a turned one.
    with open(path, "rb") as file:
        if path.suffix.lower() == ".json":
            # labelme can keep the picture inside its own file.
            yield Image.open(io.BytesIO(base64.b64decode(json.load(file).get("imageData") or "")))
        else:
            yield Image.open(file)


def _sideways(image: Image.Image) -> bool:
    # Pillow turns a TIFF itself, and states its size as turned.
    return image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)


def upright_size(path: Path) -> tuple[int, int]:
    """An image's width and height after its EXIF rotation; zeros if it cannot be read."""
    try:
        with _open(path) as image:
            return (image.height, image.width) if _sideways(image) else image.size
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        return 0, 0


def read_picture(
    path: Path, side: int | None = None, boxes: list[Box] | None = None, stated: Size | None = None
) -> Picture:
    """Decode a file; at reduced size if the image and each box still get `side` pixels.

    `stated` is the size that its boxes refer to. It shows when a tool ignored the EXIF rotation, or
    the file was shrunk afterwards.
    """
    try:
        with _open(path) as image:
            sideways = _sideways(image)
            upright = (image.height, image.width) if sideways else image.size
            as_stored = sideways and not _alike(stated, upright) and _alike(stated, image.size)
            width, height = stated if stated and (as_stored or _alike(stated, upright)) else upright
            if side:
                smallest = min([max(width, height), *(max(*box[2:], 1) for box in boxes or [])])
                scale = side / smallest * max(width, height) / max(image.size)
                image.draft(
                    "RGB", (math.ceil(image.width * scale), math.ceil(image.height * scale))
                )
            pixels = image.copy() if as_stored else ImageOps.exif_transpose(image)
            return Picture(_rgb(pixels), width, height)
    except Image.DecompressionBombError:
        raise UnreadableImage(f"larger than {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise UnreadableImage("not an image, or damaged") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UnreadableImage(cause(error)) from None


def picture_of(image: Image.Image) -> Picture:
    """An image that is in memory, turned and converted as a file's would be."""
    try:
        pixels = _rgb(ImageOps.exif_transpose(image))
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UnreadableImage(cause(error)) from None
    if not min(pixels.size):
        raise UnreadableImage("it has no pixels")
    return Picture(pixels, *pixels.size)


def _alike(stated: Size | None, size: Size) -> bool:
    """Whether a stated size has the same aspect ratio as `size`."""
    return stated is not None and math.isclose(
        stated[0] * size[1], stated[1] * size[0], rel_tol=0.01
    )


def cause(error: Exception) -> str:
    """Why a file could not be read, in a few words and without its name."""
    if isinstance(error, FileNotFoundError):
        return "file not found"
    return getattr(error, "strerror", None) or str(error)


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        # Pillow's own conversion clips deep images at 255 instead of scaling them.
        deep = np.asarray(image, np.float32)
        image = Image.fromarray((deep.clip(0) * (255 / (deep.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def copy_as_shown(source: Path, target: Path, stated: Size | None) -> None:
    """Copy a picture so that programs see the frame of its boxes, whether they read EXIF or not."""
    with suppress(UnreadableImage, OSError, ValueError, SyntaxError), _open(source) as image:
        is_turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        if is_turned or stated not in (None, image.size):
            shown = read_picture(source, stated=stated)
            pixels = shown.pixels.resize(stated or shown.pixels.size, Image.Resampling.LANCZOS)
            pixels.save(target, image.format, quality=95, exif=b"")
            return
    shutil.copyfile(source, target)
