"""The one place where image files become pixels, for display and for features alike."""

import base64
import io
import json
import logging
import math
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageFile, ImageOps

from annotator.common.arrays import Box
from annotator.common.errors import AnnotatorError
from annotator.common.levels import AUTOMATIC, Levels
from annotator.vision import deep
from annotator.vision.colours import as_srgb, needs_work

MAX_PIXELS = 250_000_000
MAX_VALUES = 4 * MAX_PIXELS
# A point or a level line has no extent, so its crop is its surroundings.
AROUND_POINT = 64
Size = tuple[int, int]
TIFF_SUFFIXES = (".tif", ".tiff")
RECOLOURED = "recoloured"
"""The kind of an 8-bit picture with a colour profile or transparency."""
# Pillow refuses twice its limit, from the header alone, and only warns below that.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
ImageFile.LOAD_TRUNCATED_IMAGES = True
pi_heif.register_heif_opener()
logging.getLogger("tifffile").setLevel(logging.CRITICAL)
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


class _Opened(NamedTuple):
    """A file whose header has been read. It has an `image` or a `header`."""

    file: IO[bytes]
    image: Image.Image | None
    header: deep.DeepHeader | None = None
    page: Any = None
    """tifffile's page, for a deep TIFF."""

    def deep_pixels(self) -> deep.DeepPixels:
        assert self.header
        pixels = math.prod(self.header.size)
        if pixels > MAX_PIXELS or pixels * self.header.bands > MAX_VALUES:
            raise Image.DecompressionBombError
        self.file.seek(0)
        return deep.read_tiff(self.page, self.header) if self.page else deep.read_png(self.file)

    def with_8_bits(self, levels: Levels) -> Image.Image:
        """Like Pillow's own, a TIFF is turned already, and any other has its EXIF."""
        if self.image:
            return self.image
        image = self.deep_pixels().as_image(levels)
        if self.page:
            image = deep.turned_as_tagged(image, self.page)
            image.format = "TIFF"
            image.info["icc_profile"] = self.page.iccprofile
        else:
            image.info |= Image.open(self.file).info
            image.info.pop("transparency", None)
        return image


@contextmanager
def _plain_failures() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise UnreadableImage(f"larger than {MAX_PIXELS // 10**6} megapixels") from None
    except UnreadableImage:
        raise
    except Exception as error:  # The decoders' errors have no common base.
        is_system = isinstance(error, OSError) and error.errno
        raise UnreadableImage(cause(error) if is_system else "not an image, or damaged") from None


@contextmanager
def _open(path: Path, page: int = 0) -> Iterator[_Opened]:
    # Given a path, Pillow maps an uncompressed TIFF into memory and garbles a turned one.
    with _plain_failures(), open(path, "rb") as on_disk:
        file: IO[bytes] = on_disk
        if path.suffix.lower() == ".json":
            # labelme can keep the picture inside its own file.
            file = io.BytesIO(base64.b64decode(json.load(file).get("imageData") or ""))
        head = file.read(deep.PNG_HEADER_BYTES)
        file.seek(0)
        found = None
        if head.startswith(deep.TIFF_STARTS):
            found = next(islice(deep.tiff_pages(file), page, None), None)
        if page and found is None:
            raise UnreadableImage(f"it has no page {page + 1}")
        if header := (deep.png_header(head) if found is None else deep.tiff_header(found)):
            yield _Opened(file, None, header, found)
            return
        image = Image.open(file)
        if found is not None:
            image.seek(found.index)
        yield _Opened(file, image)


def _sideways(image: Image.Image) -> bool:
    # Pillow turns a TIFF itself, and states its size as turned.
    return image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)


def page_count(path: Path) -> int:
    """How many pictures a TIFF holds; 1 for any other file."""
    if path.suffix.lower() in TIFF_SUFFIXES:
        with suppress(UnreadableImage), _plain_failures(), open(path, "rb") as file:
            return sum(1 for _ in deep.tiff_pages(file)) or 1
    return 1


def has_unread_frames(path: Path) -> bool:
    """Whether it is an animation, or a stack whose slices have no pages, as ImageJ's largest."""
    if path.suffix.lower() in TIFF_SUFFIXES:
        with suppress(UnreadableImage), _plain_failures(), open(path, "rb") as file:
            tiff = next(deep.tiff_pages(file)).parent
            return (tiff.imagej_metadata or {}).get("images", 1) > len(tiff.pages)
    if path.suffix.lower() in (".gif", ".webp"):
        with suppress(UnreadableImage), _open(path) as opened:
            return getattr(opened.image, "is_animated", False)
    return False


def kind_of(path: Path, page: int = 0) -> str:
    """From its header: a deep picture's kind, `RECOLOURED`, or empty for a plain picture."""
    with suppress(UnreadableImage), _open(path, page) as opened:
        if opened.header:
            return opened.header.kind
        return RECOLOURED if opened.image and needs_work(opened.image) else ""
    return ""


def read_deep(path: Path, page: int) -> deep.DeepPixels:
    with _open(path, page) as opened:
        return opened.deep_pixels()


def upright_size(path: Path, page: int = 0) -> tuple[int, int]:
    """An image's width and height after its EXIF rotation; zeros if it cannot be read."""
    with suppress(UnreadableImage), _open(path, page) as opened:
        if opened.header and opened.page:
            width, height = opened.header.size
            is_sideways = opened.page.tags.valueof("Orientation", 1) > 4
            return (height, width) if is_sideways else (width, height)
        image = opened.image or Image.open(opened.file)
        return (image.height, image.width) if _sideways(image) else image.size
    return 0, 0


def read_picture(
    path: Path,
    side: int | None = None,
    boxes: list[Box] | None = None,
    stated: Size | None = None,
    page: int = 0,
    levels: Levels = AUTOMATIC,
) -> Picture:
    """Decode a file; at reduced size if the image and each box still get `side` pixels.

    `stated` is the size that its boxes refer to. It shows when a tool ignored the EXIF rotation, or
    the file was shrunk afterwards.
    """
    with _open(path, page) as opened:
        image = opened.with_8_bits(levels)
        sideways = _sideways(image)
        upright = (image.height, image.width) if sideways else image.size
        as_stored = sideways and not _alike(stated, upright) and _alike(stated, image.size)
        width, height = stated if stated and (as_stored or _alike(stated, upright)) else upright
        if side:
            smallest = min([max(width, height), *(max(*box[2:], 1) for box in boxes or [])])
            scale = side / smallest * max(width, height) / max(image.size)
            image.draft("RGB", (math.ceil(image.width * scale), math.ceil(image.height * scale)))
        pixels = image.copy() if as_stored else ImageOps.exif_transpose(image)
        return Picture(_rgb(pixels, levels), width, height)


def picture_of(image: Image.Image, levels: Levels = AUTOMATIC) -> Picture:
    """An image that is in memory, turned and converted as a file's would be."""
    if not min(image.size):
        raise UnreadableImage("it has no pixels")
    with _plain_failures():
        pixels = _rgb(ImageOps.exif_transpose(image), levels)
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


def _rgb(image: Image.Image, levels: Levels) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        # Pillow's own conversion clips deep images at 255 instead of scaling them.
        image = deep.DeepPixels(np.atleast_3d(np.asarray(image))).as_image(levels)
    return as_srgb(image)


def copy_as_shown(
    source: Path, target: Path, stated: Size | None, page: int, levels: Levels
) -> None:
    """Copy a picture so that programs see the frame of its boxes, whether they read EXIF or not."""
    with suppress(UnreadableImage), _open(source, page) as opened:
        if opened.header and opened.page:
            orientation = opened.page.tags.valueof("Orientation", 1)
            size = opened.header.size
            format = "TIFF"
        else:
            image = opened.image or Image.open(opened.file)
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
            size = image.size
            format = str(image.format)
        if page_count(source) > 1 or orientation != 1 or stated not in (None, size):
            shown = read_picture(source, None, None, stated, page, levels)
            pixels = shown.pixels.resize(stated or shown.pixels.size, Image.Resampling.LANCZOS)
            options = {} if format == "TIFF" else {"quality": 95, "exif": b""}
            pixels.save(target, format, **options)
            return
    shutil.copyfile(source, target)
