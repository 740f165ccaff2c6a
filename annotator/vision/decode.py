"""The one place where image files become pixels, for display and for features alike."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from annotator.labels.arrays import Box
from annotator.labels.errors import AnnotatorError

MAX_PIXELS = 250_000_000
# Pillow refuses twice its limit, from the header alone, and only warns below that.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


class UnreadableImage(AnnotatorError):
    """The message is the cause alone, without the file's name."""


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
        x, y, width, height = (value * across / self.width for value in box)
        left, top = min(max(int(x), 0), across - 1), min(max(int(y), 0), down - 1)
        right = min(max(math.ceil(x + width), left + 1), across)
        bottom = min(max(math.ceil(y + height), top + 1), down)
        return self.pixels.crop((left, top, right, bottom))


def read_picture(path: Path, side: int | None = None, boxes: list[Box] | None = None) -> Picture:
    """Decode a file; at reduced size if the image and each box still get `side` pixels."""
    try:
        with Image.open(path) as image:
            width, height = image.size
            if side:
                smallest = min([max(width, height), *(max(*box[2:], 1) for box in boxes or [])])
                scale = side / smallest
                image.draft("RGB", (math.ceil(width * scale), math.ceil(height * scale)))
            if image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8):
                width, height = height, width
            return Picture(_rgb(ImageOps.exif_transpose(image)), width, height)
    except Image.DecompressionBombError:
        raise UnreadableImage(f"larger than {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise UnreadableImage("not an image, or damaged") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UnreadableImage(cause(error)) from None


def cause(error: Exception) -> str:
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
