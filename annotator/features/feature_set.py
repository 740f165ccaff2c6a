"""A project's features as one versioned value, read from the cache or from the user's vectors."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.features.plan import AnalysisPlan
from annotator.features.vectors import (
    RegionVectors,
    RowVectors,
    blank_vectors,
    own_image_vectors,
    own_item_vectors,
)
from annotator.labels.kinds import SheetKind, Vocabulary
from annotator.labels.settings import (
    OWN_VECTORS,
    TUNED_PREFIX,
    classifier_key,
    details_key,
)
from annotator.learn.aspects.axes import ItemDetails
from annotator.learn.text_likeness import cosines
from annotator.store.cache.analysis_cache import TEXT, WHOLE, Cache, CacheState

Key = tuple[str, str]
"""An image's digest, and a part of it."""
Entries = dict[Key, Floats]
"""The vectors that an encoder gave."""
UNMEASURED = "", ""
# A cache may hold vectors without details, until analysis has been through the images again.
LEAST_DETAILED = 0.9


class FeatureVersion(NamedTuple):
    """Identifies a feature set: two of one project with the same version hold the same numbers."""

    revision: int
    """The project's revision when its analysis was planned."""
    encoder: str
    classifier: str
    tuning: str
    cache: CacheState


class _CacheReader:
    """Reads each of a cache's vectors once, however many feature sets use it."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._rows: dict[tuple[str, bool], list[tuple[int, str, str, Floats]]] = defaultdict(list)

    def entries(self, encoder: str, with_regions: bool, last_serial: int) -> Entries:
        """An encoder's vectors, up to the one numbered `last_serial`.

        Regions' vectors take ten times the memory, so they are kept only when asked for.
        """
        known = self._rows[encoder, with_regions]
        after = known[-1][0] if known else 0
        for serial, digest, part, rows in self._cache.vectors(encoder, after):
            known.append((serial, digest, part, rows if with_regions else rows[:1].copy()))
        return {
            (digest, part): rows for serial, digest, part, rows in known if serial <= last_serial
        }


@dataclass(frozen=True)
class FeatureSet:
    """What analysis had found at one moment. Its parts are read when they are asked for.

    Two are equal if their versions are.
    """

    version: FeatureVersion
    plan: AnalysisPlan = field(compare=False)
    _reader: _CacheReader = field(compare=False)

    @classmethod
    def load(cls, plan: AnalysisPlan, previous: "FeatureSet | None" = None) -> "FeatureSet":
        """The features now in the cache. What `previous` has read of it is not read again."""
        cache = Cache(plan.cache)
        state = cache.state()
        same_cache = previous and previous.version.cache.birth == state.birth
        reader = previous._reader if previous and same_cache else _CacheReader(cache)
        names = plan.encoder, plan.classifier, plan.tuning_name
        return cls(FeatureVersion(plan.revision, *names, state), plan, reader)

    def items(self) -> RowVectors:
        """The items' vectors from the project's encoder."""
        return self._item_vectors(self.plan.encoder)

    def details(self, rows: Ints) -> ItemDetails | None:
        """The details of some items; None unless nearly all the analysed ones have them."""
        if not self._detailed:
            return None
        vectors = self._entries(self.plan.encoder)
        measured = {}
        around = {}
        analysed = 0
        for item, image, part in self.plan.parts():
            digest = self._digests[image]
            analysed += (digest, part.name) in vectors
            if (digest, part.details_name) in self._detailed:
                measured[item] = digest, part.details_name
            if part.box and (digest, WHOLE) in vectors:
                around[item] = vectors[digest, WHOLE][0]
        if not measured or len(measured) < LEAST_DETAILED * analysed:
            return None
        wanted = rows.tolist()
        keys = [measured.get(item, UNMEASURED) for item in wanted]
        return self._details_at(keys, list(map(around.get, wanted)))

    def image_details(self, images: Ints) -> ItemDetails | None:
        """The details of some analysed images, as wholes; None unless nearly all have them."""
        keys = [(self._digests[image], WHOLE) for image in images.tolist()]
        details = self._details_at(keys, [None] * len(keys))
        return details if details.is_measured.sum() >= max(LEAST_DETAILED * len(keys), 1) else None

    def _details_at(self, keys: list[Key], surroundings: list[Floats | None]) -> ItemDetails:
        cache = Cache(self.plan.cache)
        encoder = details_key(self.plan.encoder)

        def read(rows: Ints) -> list[Floats | None]:
            return cache.first_rows(encoder, [keys[row] for row in rows])

        is_measured = np.array([key in self._detailed for key in keys], bool)
        return ItemDetails(is_measured, read, surroundings)

    @cached_property
    def _detailed(self) -> set[Key]:
        encoder = details_key(self.plan.encoder)
        return Cache(self.plan.cache).numbered_parts(encoder, self.version.cache.last_vector)

    def posteriors(self) -> RowVectors:
        """Each item's probabilities of ImageNet's classes."""
        return self._item_vectors(classifier_key(self.plan.classifier))

    def from_tuning(self, name: str) -> RowVectors:
        """Each item's chances by the tuned encoder of that name."""
        return self._item_vectors(TUNED_PREFIX + name)

    def regions(self, encoder: str, images: Ints) -> RegionVectors | None:
        """The region vectors of those images that the encoder has described; None if none."""
        if encoder == OWN_VECTORS:
            own = own_image_vectors(self.plan)
            images = images[own.known[images]]
            vectors = own.vectors[images]
            count = len(images)
            found = RegionVectors(
                encoder, images, vectors, vectors, np.arange(count), np.ones(count)
            )
            return found if count else None
        entries = self._entries(encoder, with_regions=True)
        digests = self._digests
        areas = Cache(self.plan.cache).region_areas()
        kept = [image for image in images.tolist() if (digests[image], WHOLE) in entries]
        if not kept:
            return None
        blocks = [entries[digests[image], WHOLE] for image in kept]
        shares = [areas.get(digests[image], ()) for image in kept]
        for place, block in enumerate(blocks):
            # Until its regions are described, an image is its own only region.
            if not 0 < len(block) - 1 == len(shares[place]):
                blocks[place] = block[[0, 0]]
                shares[place] = np.ones(1, np.float32)
        return RegionVectors(
            encoder,
            np.array(kept),
            np.array([block[0] for block in blocks]),
            np.concatenate([block[1:] for block in blocks]),
            np.repeat(np.arange(len(kept)), [len(block) - 1 for block in blocks]),
            np.concatenate(shares),
        )

    def region_map(self, image: int) -> Ints | None:
        return Cache(self.plan.cache).region_map(self.plan.paths[image])

    def phrases(self, vocabulary: Vocabulary, rows: Ints) -> Floats | None:
        """rows × d unit vectors of name and definition together; zero where not yet encoded."""
        entries = self._entries(self.plan.encoder) if self.plan.phrases else {}
        texts = self.plan.phrases.get(vocabulary, {})
        found = [
            [entries[TEXT, text][0] for text in texts.get(row, []) if (TEXT, text) in entries]
            for row in rows
        ]
        if not any(found):
            return None
        zero = np.zeros_like(next(filter(None, found))[0], np.float32)
        sums = np.array([sum(vectors, zero) for vectors in found])
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-6)

    def likeness_to(self, text: Floats) -> tuple[Floats, Floats]:
        """A text vector's cosines with each image row and each item row; NaN where not analysed."""
        items = self._item_vectors(self.plan.encoder)
        by_image = np.full(len(self.plan.paths), np.nan)
        by_item = np.full(len(items.known), np.nan)
        if images := self.regions(self.plan.encoder, self.plan.images):
            by_image[images.images] = cosines(images.wholes, text[None])[:, 0]
        if items.known.any():
            by_item[items.known] = cosines(items.vectors[items.known], text[None])[:, 0]
        return by_image, by_item

    def vectors_of(self, what: SheetKind, rows: Ints) -> Floats | None:
        """The vectors of some rows of a sheet, NaN where one is missing; None if all are."""
        if what.has_items:
            items = self.items()
            known = items.known[rows, None]
            return np.where(known, items.vectors[rows], np.nan) if known.any() else None
        if not (images := self.regions(self.plan.encoder, rows)):
            return None
        vectors = np.full((len(rows), images.wholes.shape[1]), np.nan)
        vectors[np.isin(rows, images.images)] = images.wholes
        return vectors

    @cached_property
    def _digests(self) -> list[str]:
        """Each image row's digest; empty for an image that analysis has not seen."""
        files = Cache(self.plan.cache).files()
        return [self.plan.digest_in(files.get(path)) for path in self.plan.paths]

    def _entries(self, encoder: str, with_regions: bool = False) -> Entries:
        return self._reader.entries(encoder, with_regions, self.version.cache.last_vector)

    def _item_vectors(self, encoder: str) -> RowVectors:
        if encoder == OWN_VECTORS:
            return own_item_vectors(self.plan)
        entries = self._entries(encoder)
        keys = {item: (self._digests[image], part.name) for item, image, part in self.plan.parts()}
        found = {item: entries[key][0] for item, key in keys.items() if key in entries}
        width = len(next(iter(found.values()), []))
        described = blank_vectors(encoder, len(self.plan.item_image), width)
        for item, vector in found.items():
            described.vectors[item] = vector
            described.known[item] = True
        return described
