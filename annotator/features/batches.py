"""One batch of analysis, from files to results. It runs on a thread here, or on a cluster."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from annotator.common.arrays import Floats, Ints
from annotator.common.errors import AnnotatorError
from annotator.features.parts import Described, Part
from annotator.formats.shared.shapes import mask_of
from annotator.labels.settings import CLASSIFIER_PREFIX, TUNED_PREFIX, split_revision
from annotator.store.cache.analysis_cache import DIGEST_LENGTH, AnalysisResults, Cache, FileState
from annotator.vision.decode import Picture, UnreadableImage, cause
from annotator.vision.encoders.loading import is_accelerated, load_encoder, resolved
from annotator.vision.encoders.protocol import DetailEncoder, TextEncoder, UnfitEncoder
from annotator.vision.ncuts import SIDE, find_regions
from annotator.vision.picture_file import PictureFile

# A core is no quicker on more at once, and the first questions wait for the first batches.
BATCH = 4
ACCELERATED_BATCH = 64
MASK_SIDE = 1024


class ImageRequest(NamedTuple):
    """An image to analyse, with its name in the cache and the parts of it to describe."""

    image: int
    path: str
    file: PictureFile
    parts: list[Part]


class Batch(NamedTuple):
    """Some images for one model to describe together."""

    model: str
    images: list[ImageRequest]
    cache: Path | None
    """The cache, to look up what is known of an image already; None if it is out of reach."""
    source: str
    """What `load_encoder` finds the model by."""
    with_regions: bool


def try_loading(encoder: str) -> str:
    """Load an encoder. Returns why that failed, or an empty text if it worked.

    A model that can never work is refused instead.
    """
    try:
        load_encoder(encoder)
    except UnfitEncoder:
        raise
    except Exception as error:  # Hubs, torch and model code raise unrelated types.
        return (str(error).strip() or type(error).__name__).splitlines()[0]
    return ""


def commit_of(source: str) -> str:
    """The commit of a network that has been loaded; empty unless it is on the hub."""
    if source.startswith(TUNED_PREFIX):
        return ""
    return split_revision(resolved(source).removeprefix(CLASSIFIER_PREFIX))[1] or ""


def batch_size(source: str) -> int:
    return ACCELERATED_BATCH if is_accelerated(source) else BATCH


def encode_texts(name: str, texts: list[str]) -> Floats:
    encoder = load_encoder(name)
    if not isinstance(encoder, TextEncoder):
        raise AnnotatorError(f"{name} does not read text.")
    return encoder.encode_texts(texts)


class Crop(NamedTuple):
    """One part of an image, ready for an encoder."""

    part: Part
    pixels: Image.Image
    regions: Ints | None
    mask: Image.Image | None


def analyse_batch(batch: Batch) -> tuple[AnalysisResults, dict[int, str]]:
    """Describe a batch's images. Returns the results and, by image, why any cannot be read."""
    found = AnalysisResults({}, {}, [])
    problems = {}
    crops: list[Crop] = []
    digests = []
    for request in batch.images:
        try:
            found.files[request.path] = _state(request.file)
        except OSError as error:
            problems[request.image] = cause(error)
    described = Described(set(), None, None)
    if batch.cache:
        contents = [state.digest for state in found.files.values()]
        described = Described.read(Cache(batch.cache), batch.model, batch.with_regions, contents)
    for request in batch.images:
        if request.image in problems:
            continue
        try:
            own = _read_crops(batch, request, described, found)
        except (OSError, UnreadableImage) as error:
            problems[request.image] = cause(error)
        else:
            crops += own
            digests += [found.files[request.path].digest] * len(own)
    vectors, measured = encode_crops(batch.source, crops)
    for digest, crop, rows in zip(digests, crops, vectors, strict=True):
        found.vectors.append((digest, crop.part.name, rows))
    details = [
        (digest, crop.part.details_name, row)
        for digest, crop, row in zip(digests, crops, measured, strict=False)
    ]
    return found._replace(details=details), problems


def encode_crops(source: str, crops: list[Crop]) -> tuple[list[Floats], list[Floats]]:
    """Each crop's vectors and, if the encoder gives any, its details."""
    vectors = []
    details = []
    most = 2 * batch_size(source) if crops else 1
    for start in range(0, len(crops), most):
        chunk = crops[start : start + most]
        encoder = load_encoder(source)
        pixels = [crop.pixels for crop in chunk]
        maps = [crop.regions for crop in chunk]
        if isinstance(encoder, DetailEncoder):
            rows, measured = encoder.encode_in_detail(pixels, maps, [c.mask for c in chunk])
            vectors += rows
            details += measured
        else:
            vectors += encoder.encode(pixels, maps)
    return vectors, details


def crop_of(picture: Picture, part: Part, regions: Ints | None = None) -> Crop:
    return Crop(part, picture.crop(part.box), None if part.box else regions, _mask(picture, part))


def regions_of(file: PictureFile, picture: Picture, has_boxes: bool) -> Ints:
    """The regions of a file whose `picture` has been read."""
    # Decoded for no box, so that the regions depend on the file alone.
    return find_regions((file.read(SIDE) if has_boxes else picture).pixels)


def cut_regions(cache: Cache, path: str, file: PictureFile) -> None:
    """Give the cache one image's regions, for a person who wants to pick some."""
    state = _state(file)
    regions = cache.region_map(digest=state.digest)
    if regions is None:
        regions = find_regions(file.read(SIDE).pixels)
    cache.put("", AnalysisResults({path: state}, {state.digest: regions}, []))


def _read_crops(
    batch: Batch, request: ImageRequest, described: Described, found: AnalysisResults
) -> list[Crop]:
    """The parts of one image that the cache lacks. Its new regions go into `found`."""
    digest = found.files[request.path].digest
    if not (parts := [part for part in request.parts if described.lacks(digest, part)]):
        return []
    boxes = [part.box for part in parts if part.box]
    picture = request.file.read(SIDE, boxes)
    regions = None
    if batch.with_regions and Part() in parts:
        regions = Cache(batch.cache).region_map(digest=digest) if batch.cache else None
        if regions is None:
            regions = found.regions[digest] = regions_of(request.file, picture, bool(boxes))
    return [crop_of(picture, part, regions) for part in parts]


def _mask(picture: Picture, part: Part) -> Image.Image | None:
    """The item's outline within its box; None unless it has one that encloses something."""
    if not part.shape or json.loads(part.shape)["type"] not in ("polygon", "mask"):
        return None
    drawn = Image.fromarray(mask_of(part.shape, picture.width, picture.height, MASK_SIDE))
    mask = Picture(drawn, picture.width, picture.height).crop(part.box)
    return mask if mask.getbbox() else None


def _state(file: PictureFile) -> FileState:
    stat = file.path.stat()
    kind = file.kind()
    digest = _digest(file.path, stat.st_size, stat.st_mtime_ns) + file.look(kind)
    return FileState(stat.st_size, stat.st_mtime_ns, digest, kind)


@lru_cache(64)
def _digest(path: Path, size: int, modified: int) -> str:
    """Remembered, as a file may have thousands of pages."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]
