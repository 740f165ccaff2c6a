"""Reads the pictures that have more than 8 bits or more bands than colours, and scales them."""

from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps

from annotator.common.arrays import Array, Floats
from annotator.common.levels import Levels, Range

if TYPE_CHECKING:
    from tifffile import TiffPage

TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
PNG_START = b"\x89PNG\r\n\x1a\n"
PNG_HEADER_BYTES = 26
PNG_BANDS = {0: 1, 2: 3, 4: 2, 6: 4}
"""By colour type."""
# TIFF's photometric interpretations.
WHITE_IS_ZERO = 0
BLACK_IS_ZERO = 1
RGB = 2
EIGHT_BITS = "uint8"
# None, fax, LZW, JPEG, deflate and PackBits. tifffile reads the newer ones too.
PILLOWS_COMPRESSIONS = (1, 2, 3, 4, 5, 6, 7, 8, 32946, 32773)
# This share of a picture's values may lie outside its range, at each end.
OUTLIERS = 0.001
MOST_SAMPLED = 250_000
# Programs write such values where there is no data.
NO_DATA_FROM = 1e30
USUAL_WHITES = (1, 255, 1023, 4095, 16383, 65535)


class DeepHeader(NamedTuple):
    """What is known of a deep picture before its pixels are read."""

    dtype: str
    bands: int
    size: tuple[int, int]
    may_have_alpha: bool = False

    @property
    def kind(self) -> str:
        """Pictures of one kind share their range."""
        return f"{self.dtype} × {self.bands}"


class DeepPixels(NamedTuple):
    values: Array
    """Height × width × bands."""
    may_have_alpha: bool = False
    no_data: float | None = None
    is_inverted: bool = False

    @property
    def kind(self) -> str:
        return DeepHeader(self.values.dtype.name, self.values.shape[2], (0, 0)).kind

    def own_range(self, levels: Levels) -> Range | None:
        """The range of the bands on show, without outliers. None if no value is known."""
        step = max(int((self.values[..., 0].size / MOST_SAMPLED) ** 0.5), 1)
        sample = self._shown(self.values[::step, ::step], levels)
        if not len(known := sample[np.isfinite(sample)]):
            return None
        low = np.quantile(known, OUTLIERS, method="higher")
        high = np.quantile(known, 1 - OUTLIERS, method="lower")
        return (float(low), float(high)) if low < high else (float(known.min()), float(known.max()))

    def as_image(self, levels: Levels) -> Image.Image:
        """With 8 bits. What is not a number is black."""
        low, high = levels.range_for(self.kind) or shared_range(self.kind, [self.own_range(levels)])
        shown = self._shown(self.values, levels)
        shown = np.nan_to_num((shown - low) * (255 / (high - low)), copy=False).clip(0, 255)
        pixels = np.rint(255 - shown if self.is_inverted else shown).astype(np.uint8)
        image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
        if not levels.bands and (alpha := self._alpha()) is not None:
            image.putalpha(Image.fromarray(alpha))
        return image

    def _shown(self, values: Array, levels: Levels) -> Floats:
        count = values.shape[2]
        bands = [band - 1 for band in levels.bands]
        if not bands or max(bands) >= count:
            bands = [0, 1, 2] if count > 2 else [0]
        chosen = np.abs(values[..., bands]) if np.iscomplexobj(values) else values[..., bands]
        with np.errstate(over="ignore"):
            shown = chosen.astype(np.float32)
        if self.no_data is not None:
            shown[chosen == self.no_data] = np.nan
        if values.dtype.kind == "f":
            shown[np.isfinite(shown) & (np.abs(shown) > NO_DATA_FROM)] = np.nan
        return shown

    def _alpha(self) -> Array | None:
        """Many programs call infrared alpha. True alpha is mostly clear or opaque."""
        if not self.may_have_alpha:
            return None
        band = self.values[..., -1]
        opaque = np.iinfo(band.dtype).max if band.dtype.kind in "iu" else 1
        if (band == opaque).any() and np.mean((band == 0) | (band == opaque)) > 0.5:
            return (np.nan_to_num(band / opaque).clip(0, 1) * 255).astype(np.uint8)
        return None


def shared_range(kind: str, ranges: list[Range | None]) -> Range:
    """One for pictures with these ranges. If they fill most of a usual one, it is that."""
    if kind.startswith(EIGHT_BITS) or not any(ranges):
        return 0.0, 255.0
    lows, highs = np.array(list(filter(None, ranges))).T
    low = float(np.quantile(lows, 0.05, method="lower"))
    high = float(np.quantile(highs, 0.95, method="higher"))
    for white in USUAL_WHITES:
        if 0 <= low <= 0.1 * white and 0.8 * white <= high <= white:
            return 0.0, float(white)
    return (low, high) if low < high else (low - (abs(low) or 1), high + (abs(high) or 1))


def png_header(head: bytes) -> DeepHeader | None:
    """From a file's first bytes. None unless it is a PNG of 16 bits."""
    if len(head) < PNG_HEADER_BYTES or not head.startswith(PNG_START) or head[24] != 16:
        return None
    bands = PNG_BANDS.get(head[25], 1)
    size = int.from_bytes(head[16:20]), int.from_bytes(head[20:24])
    return DeepHeader("uint16", bands, size, may_have_alpha=bands % 2 == 0)


def read_png(file: IO[bytes]) -> DeepPixels:
    """Pillow would drop the lower 8 bits of colours."""
    import imagecodecs

    values = np.atleast_3d(imagecodecs.png_decode(file.read()))
    return DeepPixels(values, values.shape[2] % 2 == 0)


def tiff_pages(file: IO[bytes]) -> Iterator["TiffPage"]:
    """Its pages, without previews, masks and the smaller levels of a pyramid."""
    # Imported late, since it slows the window's start.
    from tifffile import TiffFile

    pages: Any = TiffFile(file).pages
    proper = (page for page in pages if not (page.is_reduced or page.is_mask))
    yield next(proper, pages.first)
    yield from proper


def tiff_header(page: "TiffPage") -> DeepHeader | None:
    """None for a page that Pillow shows as it is."""
    bands = page.samplesperpixel
    is_plain = page.photometric not in (WHITE_IS_ZERO, BLACK_IS_ZERO, RGB) or page.dtype is None
    colours = 3 if page.photometric == RGB else 1
    is_usual = str(page.dtype) in ("bool", EIGHT_BITS) and page.compression in PILLOWS_COMPRESSIONS
    if is_plain or (is_usual and bands == colours):
        return None
    may_have_alpha = bands == colours + 1 and any(page.extrasamples)
    size = page.imagewidth, page.imagelength
    return DeepHeader(np.dtype(page.dtype).name, bands, size, may_have_alpha)


def read_tiff(page: "TiffPage", header: DeepHeader) -> DeepPixels:
    # Planes × depth × height × width × samples. Either the first or the last is one.
    planes = page.asarray(maxworkers=1).reshape(page.shaped)[:, 0]
    values = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, 2)
    no_data = page.nodata if "GDAL_NODATA" in page.tags else None
    return DeepPixels(values, header.may_have_alpha, no_data, page.photometric == WHITE_IS_ZERO)


def turned_as_tagged(image: Image.Image, page: "TiffPage") -> Image.Image:
    image.getexif()[ExifTags.Base.Orientation] = int(page.tags.valueof("Orientation", 1))
    return ImageOps.exif_transpose(image)
