"""Pixels to show: pictures, crops of them, and items' outlines."""

import io
import os
import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from annotator.common.arrays import Box, Ints
from annotator.common.errors import AnnotatorError
from annotator.formats.shared.outlines import brushed, from_parts, moved, parts_of_shape, traced
from annotator.formats.shared.shapes import Outline
from annotator.project.stored_project import StoredProject
from annotator.store.cache.analysis_cache import FileState
from annotator.store.cache.row_store import RowStore, file_key
from annotator.store.export_log import digest_of
from annotator.vision.decode import Size, UnreadableImage
from annotator.vision.picture_file import PictureFile

__all__ = [
    "Outline",
    "PictureFile",
    "Size",
    "UnreadableImage",
    "brushed",
    "from_parts",
    "moved",
    "parts_of_shape",
    "read_crop",
    "read_thumbnail",
    "replaced_since_analysis",
    "traced",
]


THUMBNAILS = "previews-1.sqlite"
# A smaller file is decoded as quickly as its thumbnail would be looked up.
SMALLEST_KEPT_BYTES = 60_000
SIZE_LAYOUT = struct.Struct("<II")


def read_crop(file: PictureFile, box: Box | None, side: int) -> tuple[Image.Image, Size]:
    """An RGB crop no larger than `side`, and the whole image's size."""
    picture = file.read(side, [box] if box else None)
    pixels = picture.crop(box)
    pixels.thumbnail((side, side), Image.Resampling.BILINEAR)
    return pixels, (picture.width, picture.height)


def read_thumbnail(
    cache: Path, file: PictureFile, box: Box | None, side: int
) -> tuple[Image.Image, Size]:
    """What `read_crop` gives, kept in a project's cache if it is slow to make."""
    key = None
    # Without the cache, or with a damaged row in it, a thumbnail only takes longer.
    with suppress(OSError, ValueError, AnnotatorError, struct.error):
        if file.path.stat().st_size >= SMALLEST_KEPT_BYTES:
            key = file_key(file.path, file.look(), str(file.path), box, side, file.stated)
            with RowStore(cache / THUMBNAILS) as store:
                if data := store.get(key):
                    kept = Image.open(io.BytesIO(data[SIZE_LAYOUT.size :]), formats=["JPEG"])
                    return kept.convert("RGB"), SIZE_LAYOUT.unpack_from(data)
    pixels, size = read_crop(file, box, side)
    if key:
        pixels.save(packed := io.BytesIO(), "JPEG", quality=92, subsampling=0)
        with suppress(AnnotatorError), RowStore(cache / THUMBNAILS) as store:
            store.put([(key, SIZE_LAYOUT.pack(*size) + packed.getvalue())])
    return pixels, size


def replaced_since_analysis(project: StoredProject) -> Ints:
    """The images whose files have changed since they were analysed."""
    images = project.labels.images
    seen = project.cache.files() if project.cache.folder.is_dir() else {}
    changed = []
    for image in images.live().tolist():
        with suppress(OSError, KeyError):
            state = seen[images.address(image)]
            stat = project.image_path(image).stat()
            if stat.st_size != state.size or _differs(project.image_path(image), stat, state):
                changed.append(image)
    return np.array(changed, np.int64)


def _differs(path: Path, stat: os.stat_result, state: FileState) -> bool:
    """A copied folder has new times, but the same content."""
    if stat.st_mtime_ns == state.modified:
        return False
    return not digest_of(path).startswith(state.content)
