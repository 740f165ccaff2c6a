"""The parts of an image that analysis describes, and their names in the cache."""

import zlib
from typing import NamedTuple

from annotator.common.arrays import Box
from annotator.labels.settings import details_key
from annotator.store.cache.analysis_cache import Cache, part_name


class Part(NamedTuple):
    """A box on an image, or all of it, and perhaps the item's outline."""

    box: Box | None = None
    shape: str = ""

    @property
    def name(self) -> str:
        """The name of its vector, which depends on the box alone."""
        return part_name(self.box)

    @property
    def details_name(self) -> str:
        return f"{self.name} {zlib.crc32(self.shape.encode()):x}" if self.shape else self.name


class Described(NamedTuple):
    """The (digest, name) pairs that the cache has from one model."""

    vectors: set[tuple[str, str]]
    details: set[tuple[str, str]] | None
    """None if the model gives none."""
    regions: set[tuple[str, str]] | None
    """Those that come with their regions' vectors; None if these are not wanted."""

    @classmethod
    def read(
        cls, cache: Cache, model: str, with_regions: bool, digests: list[str] | None = None
    ) -> "Described":
        key = details_key(model)
        return cls(
            cache.parts(model, digests),
            cache.parts(key, digests) if key else None,
            cache.parts(model, digests, with_regions=True) if with_regions else None,
        )

    def lacks(self, digest: str, part: Part) -> bool:
        if (digest, part.name) not in self.vectors:
            return True
        if self.regions is not None and not part.box and (digest, part.name) not in self.regions:
            return True
        return self.details is not None and (digest, part.details_name) not in self.details
