"""One batch of analysis, from files to results. It runs on a thread here, or on a cluster."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from annotator.common.arrays import Box, Floats, Ints
from annotator.common.errors import AnnotatorError
from annotator.store.cache.analysis_cache import AnalysisResults, Cache, FileState, part_name
from annotator.vision.decode import Size, UnreadableImage, cause, read_picture
from annotator.vision.encoders.loading import load_encoder
from annotator.vision.encoders.protocol import TextEncoder
from annotator.vision.ncuts import SIDE, find_regions

BATCH = 8


class ImageRequest(NamedTuple):
    """An image to analyse, with its stated size and the parts of it to describe."""

    image: int
    path: str
    stated: Size | None
    parts: list[Box | None]
    """The boxes to describe. None stands for the whole image."""


class Batch(NamedTuple):
    """Some images for one model to describe together."""

    model: str
    folder: Path
    images: list[ImageRequest]
    cache: Path | None
    """The cache, to look up what is known of an image already; None if it is out of reach."""


def try_loading(encoder: str) -> str:
    """Load an encoder. Returns why that failed, or an empty text if it worked."""
    try:
        load_encoder(encoder)
    except Exception as error:  # Hubs, torch and model code raise unrelated types.
        return (str(error).strip() or type(error).__name__).splitlines()[0]
    return ""


def encode_texts(name: str, texts: list[str]) -> Floats:
    encoder = load_encoder(name)
    if not isinstance(encoder, TextEncoder):
        raise AnnotatorError(f"{name} does not read text.")
    return encoder.encode_texts(texts)


def analyse_batch(batch: Batch) -> tuple[AnalysisResults, dict[int, str]]:
    """Describe a batch's images. Returns the results and, by image, why any cannot be read."""
    found = AnalysisResults({}, {}, [])
    problems = {}
    keys = list[tuple[str, str]]()
    crops = []
    maps = list[Ints | None]()
    cache = Cache(batch.cache) if batch.cache else None
    for image, path, stated, parts in batch.images:
        try:
            file = batch.folder / path
            digest = found.files.setdefault(path, _state(file)).digest
            done = cache.parts(batch.model, digest) if cache else set()
            if not (parts := [part for part in parts if (digest, part_name(part)) not in done]):
                continue
            boxes = [box for box in parts if box]
            picture = read_picture(file, SIDE, boxes, stated)
            regions = cache.region_map(digest=digest) if cache and None in parts else None
            if None in parts and regions is None:
                # Decoded for no box, so that the regions depend on the file alone.
                plain = read_picture(file, SIDE, None, stated) if boxes else picture
                regions = found.regions[digest] = find_regions(plain.pixels)
        except (OSError, UnreadableImage) as error:
            problems[image] = cause(error)
            continue
        for box in parts:
            keys.append((digest, part_name(box)))
            crops.append(picture.crop(box))
            maps.append(None if box else regions)
    vectors: list[Floats] = []
    for start in range(0, len(crops), 2 * BATCH):
        chunk = slice(start, start + 2 * BATCH)
        vectors += load_encoder(batch.model).encode(crops[chunk], maps[chunk])
    found.vectors.extend((*key, rows) for key, rows in zip(keys, vectors, strict=True))
    return found, problems


def _state(path: Path) -> FileState:
    with open(path, "rb") as file:
        stat = os.fstat(file.fileno())
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    return FileState(stat.st_size, stat.st_mtime_ns, digest)
