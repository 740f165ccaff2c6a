"""Gathers the vectors that learners use, from the user's own or from the cache."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from annotator.jobs.catalogue import Catalogue
from annotator.labels.arrays import Bools, Floats, Ints
from annotator.labels.edit import TableName, Vocabulary
from annotator.labels.settings import CLASSIC, OWN_VECTORS
from annotator.learn.pause import Pause, no_pause
from annotator.store.cache import TEXT, WHOLE, Cache, part_name

Entries = dict[tuple[str, str], Floats]


@dataclass(frozen=True)
class Described:
    """Vectors for some rows: those where `known` is true."""

    encoder: str
    vectors: Floats
    known: Bools


@dataclass(frozen=True)
class DescribedRegions:
    encoder: str
    images: Ints
    """The image rows that have regions."""
    wholes: Floats
    """A vector for each of those images."""
    features: Floats
    owners: Ints
    """For each region, an index into `images`."""
    areas: Floats


class Gatherer:
    """Reads each cache entry once."""

    def __init__(self, with_regions: bool = True) -> None:
        """Regions' vectors take ten times the memory, and only tags need them."""
        self._with_regions = with_regions
        self._birth = 0
        self._entries: dict[str, Entries] = defaultdict(dict)
        self._serials: dict[str, int] = defaultdict(int)

    def entries(self, catalogue: Catalogue, encoder: str) -> Entries:
        """By digest and part."""
        cache = Cache(catalogue.cache)
        if self._birth != (birth := cache.birth()):
            self._birth = birth
            self._entries = defaultdict(dict)
            self._serials = defaultdict(int)
        for serial, digest, part, rows in cache.vectors(encoder, self._serials[encoder]):
            self._entries[encoder][digest, part] = rows if self._with_regions else rows[:1].copy()
            self._serials[encoder] = serial
        return self._entries[encoder]

    def items(self, catalogue: Catalogue, encoder: str, pause: Pause = no_pause) -> Described:
        """Indexed by item row."""
        if encoder == OWN_VECTORS:
            return _own_item_vectors(catalogue, pause)
        entries = self.entries(catalogue, encoder)
        digests = _digests(catalogue)
        keys = {item: (digests[image], part_name(box)) for item, image, box in catalogue.parts()}
        found = {item: entries[key][0] for item, key in keys.items() if key in entries}
        described = _blank(encoder, len(catalogue.item_image), len(next(iter(found.values()), [])))
        for item, vector in found.items():
            described.vectors[item] = vector
            described.known[item] = True
        return described

    def best_items(self, catalogue: Catalogue, pause: Pause = no_pause) -> Described:
        """The project's encoder, or the classic features if it has described nothing."""
        described = self.items(catalogue, catalogue.encoder, pause)
        return described if described.known.any() else self.items(catalogue, CLASSIC)

    def phrases(self, catalogue: Catalogue, vocabulary: Vocabulary, rows: Ints) -> Floats | None:
        """rows × d unit vectors of name and definition together; zero where not yet encoded."""
        entries = self.entries(catalogue, catalogue.encoder) if catalogue.phrases else {}
        texts = catalogue.phrases.get(vocabulary, {})
        found = [
            [entries[TEXT, t][0] for t in texts.get(row, []) if (TEXT, t) in entries]
            for row in rows
        ]
        if not any(found):
            return None
        zero = np.zeros_like(next(filter(None, found))[0], np.float32)
        sums = np.array([sum(vectors, zero) for vectors in found])
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-6)

    def likeness(self, catalogue: Catalogue, text: Floats) -> tuple[Floats, Floats]:
        """For image rows and for item rows; NaN for those not analysed yet."""
        items = self.items(catalogue, catalogue.encoder)
        by_image = np.full(len(catalogue.paths), np.nan)
        by_item = np.full(len(items.known), np.nan)
        if images := self.regions(catalogue, catalogue.encoder, catalogue.images):
            by_image[images.images] = similarity(images.wholes, text[None])[:, 0]
        if items.known.any():
            by_item[items.known] = similarity(items.vectors[items.known], text[None])[:, 0]
        return by_image, by_item

    def regions(self, catalogue: Catalogue, encoder: str, images: Ints) -> DescribedRegions | None:
        if encoder == OWN_VECTORS:
            own = _own_image_vectors(catalogue)
            images = images[own.known[images]]
            vectors = own.vectors[images]
            each = np.arange(len(images))
            found = DescribedRegions(encoder, images, vectors, vectors, each, np.ones(len(images)))
            return found if len(images) else None
        entries = self.entries(catalogue, encoder)
        digests = _digests(catalogue)
        areas = Cache(catalogue.cache).region_areas()
        kept = [
            i
            for i in images.tolist()
            if len(entries.get((digests[i], WHOLE), ())) - 1 == len(areas.get(digests[i], ()))
        ]
        if not kept:
            return None
        blocks = [entries[digests[image], WHOLE] for image in kept]
        return DescribedRegions(
            encoder,
            np.array(kept),
            np.array([block[0] for block in blocks]),
            np.concatenate([block[1:] for block in blocks]),
            np.repeat(np.arange(len(kept)), [len(block) - 1 for block in blocks]),
            np.concatenate([areas[digests[image]] for image in kept]),
        )


def similarity(pictures: Floats, texts: Floats) -> Floats:
    """Cosines, pictures × texts. The first half of a picture's vector lives in the texts' space."""
    return pictures[:, : texts.shape[1]].astype(np.float32) @ texts.T


def _digests(catalogue: Catalogue) -> list[str]:
    files = Cache(catalogue.cache).files()
    return [files[path].digest if path in files else "" for path in catalogue.paths]


def _blank(encoder: str, count: int, width: int) -> Described:
    return Described(encoder, np.zeros((count, width), np.float32), np.zeros(count, bool))


def _given(catalogue: Catalogue, table: TableName, pause: Pause = no_pause) -> Described:
    width = catalogue.vectors[-1].width if catalogue.vectors else 0
    count = len(catalogue.item_image if table == "items" else catalogue.paths)
    given = _blank(OWN_VECTORS, count, width)
    for block in catalogue.vectors:
        if (block.table, block.width) == (table, width):
            given.vectors[block.rows] = block.read()
            given.known[block.rows] = True
            pause()
    return given


def _own_item_vectors(catalogue: Catalogue, pause: Pause) -> Described:
    """An item without one takes its image's."""
    items = _given(catalogue, "items", pause)
    images = _given(catalogue, "images", pause)
    lacking = catalogue.items[~items.known[catalogue.items]]
    takers = lacking[np.append(images.known, False)[catalogue.item_image[lacking]]]
    items.vectors[takers] = images.vectors[catalogue.item_image[takers]]
    items.known[takers] = True
    return items


def _own_image_vectors(catalogue: Catalogue) -> Described:
    """An image without one takes the mean of its items'."""
    items = _given(catalogue, "items")
    images = _given(catalogue, "images")
    able = catalogue.items[items.known[catalogue.items]]
    givers = able[np.append(~images.known, False)[catalogue.item_image[able]]]
    owners = catalogue.item_image[givers]
    shares = (1 / np.bincount(owners)[owners]).astype(np.float32)
    means = csr_array((shares, (owners, givers)), (len(images.known), len(items.known)))
    images.vectors[:] += means @ items.vectors
    images.known[owners] = True
    return images
