"""From pictures to the measures that a saved model asks for, just as analysis would cache them."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from PIL import Image

from annotator.common.arrays import Array, Floats, Ints
from annotator.common.levels import Levels
from annotator.features.batches import crop_of, encode_crops, regions_of
from annotator.features.parts import Part
from annotator.labels.settings import CLASSIC
from annotator.learn import measures as names
from annotator.store.cache.analysis_cache import areas_of
from annotator.vision.decode import Picture, picture_of
from annotator.vision.ncuts import SIDE, find_regions
from annotator.vision.picture_file import PictureFile

NO_BOX = (np.nan,) * 4
CropKey = tuple[int, Part]
"""A picture's place, and a part of it."""


class Networks(NamedTuple):
    """What `load_encoder` finds each of a model's networks by."""

    encoder: str
    classifier: str
    tuned: dict[str, str]


class MeasuredPicture(NamedTuple):
    picture: Picture
    regions: Ints | None
    parts: list[Part]
    categories: list[int]


def read_scene(
    source: PictureFile | Image.Image,
    parts: list[Part],
    categories: list[int],
    levels: Levels,
    with_regions: bool,
) -> MeasuredPicture:
    if isinstance(source, Image.Image):
        picture = picture_of(source, levels)
        regions = find_regions(picture.pixels) if with_regions else None
    else:
        boxes = [part.box for part in parts if part.box]
        picture = source.read(SIDE, boxes)
        regions = regions_of(source, picture, bool(boxes)) if with_regions else None
    return MeasuredPicture(picture, regions, parts, categories)


class PictureMeasures:
    """Runs a network on a crop when a measure first needs it, and only once."""

    def __init__(self, networks: Networks, scenes: list[MeasuredPicture]) -> None:
        self._networks = networks
        self._scenes = scenes
        self._encoded: dict[tuple[str, CropKey], tuple[Floats, Floats | None]] = {}
        self._items = [(place, part) for place, own in enumerate(scenes) for part in own.parts]
        self._wholes = [(place, Part()) for place in range(len(scenes))]

    def of_items(self, name: str) -> Array:
        """The `Measures` of all the pictures' items."""
        if name == names.CATEGORIES:
            return np.array([category for scene in self._scenes for category in scene.categories])
        if name == names.BOXES:
            return np.array([part.box or NO_BOX for _, part in self._items])
        if name == names.WHOLE_PICTURES:
            vectors = np.zeros_like(self.of_items(names.VECTORS))
            for row, (place, part) in enumerate(self._items):
                if part.box:
                    vectors[row] = self._measure(names.VECTORS, [self._wholes[place]])[0]
            return vectors
        return self._measure(name, self._items)

    def of_images(self, name: str) -> Array:
        """The `Measures` of the whole pictures."""
        return self._measure(name, self._wholes)

    def _measure(self, name: str, keys: Sequence[CropKey]) -> Array:
        networks = self._networks
        sources = {names.OF_TUNED + tuning: source for tuning, source in networks.tuned.items()}
        sources[names.POSTERIORS] = networks.classifier
        source = (
            CLASSIC if name.startswith(names.OF_CLASSIC) else sources.get(name, networks.encoder)
        )
        blocks, details = zip(*self._encode(source, keys), strict=True)
        name = name.removeprefix(names.OF_CLASSIC)
        if name == names.ASPECT_MEASURES:
            return np.array(details)
        if name not in (names.REGIONS, names.AREAS):
            return np.array([block[0] for block in blocks], np.float32)
        return names.region_measures(
            np.concatenate([block[1:] for block in blocks]),
            np.repeat(np.arange(len(blocks)), [len(block) - 1 for block in blocks]),
            np.concatenate([areas_of(s.regions) for s in self._scenes if s.regions is not None]),
        )[name]

    def _encode(self, source: str, keys: Sequence[CropKey]) -> list[tuple[Floats, Floats | None]]:
        """Each crop's vectors and details, rounded as the cache rounds them."""
        scenes = self._scenes
        if new := [key for key in dict.fromkeys(keys) if (source, key) not in self._encoded]:
            crops = [crop_of(scenes[at].picture, part, scenes[at].regions) for at, part in new]
            for key, block, details in zip_longest(new, *encode_crops(source, crops)):
                rounded = None if details is None else details[0].astype(np.float16)
                self._encoded[source, key] = block.astype(np.float16), rounded
        return [self._encoded[source, key] for key in keys]
