"""From pictures to the measures that a saved model takes, just as analysis would cache them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from annotator.common.arrays import Floats, Ints
from annotator.features.batches import crop_of, encode_crops, regions_of
from annotator.features.parts import Part
from annotator.labels.settings import CLASSIC
from annotator.learn.aspects.axes import ItemDetails
from annotator.learn.saved.learnt import Learnt
from annotator.learn.saved.measures import ImageMeasures, ItemMeasures
from annotator.store.cache.analysis_cache import areas_of
from annotator.vision.decode import Picture, Size, picture_of, read_picture
from annotator.vision.ncuts import SIDE, find_regions

NO_BOX = (np.nan,) * 4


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
    source: Path | Image.Image,
    stated: Size | None,
    parts: list[Part],
    categories: list[int],
    with_regions: bool,
) -> MeasuredPicture:
    if isinstance(source, Image.Image):
        picture = picture_of(source)
        regions = find_regions(picture.pixels) if with_regions else None
    else:
        boxes = [part.box for part in parts if part.box]
        picture = read_picture(source, SIDE, boxes, stated)
        regions = regions_of(source, picture, bool(boxes), stated) if with_regions else None
    return MeasuredPicture(picture, regions, parts, categories)


def measure(
    learnt: Learnt, networks: Networks, scenes: list[MeasuredPicture]
) -> tuple[ItemMeasures | None, dict[bool, ImageMeasures]]:
    """The measures of the scenes' items and of their images, as far as the model has a use."""
    of_fields = learnt.fields.generations() if learnt.fields else []
    of_tags = learnt.tags.generations() if learnt.tags and scenes else []
    looks_around = any(own.model.aspects and own.model.aspects.surroundings for own in of_fields)
    items = [
        (index, part) for index, scene in enumerate(scenes) for part in scene.parts if of_fields
    ]
    wholes = [(index, Part()) for index in range(len(scenes))]
    wanted = items + [(index, Part()) for index, part in items if part.box and looks_around]
    if any(not own.is_classic for own in of_tags):
        wanted += wholes
    encoded = _Encoded(networks.encoder, scenes, wanted)

    images = {}
    for is_classic in {own.is_classic for own in of_tags}:
        own = _Encoded(CLASSIC, scenes, wholes) if is_classic else encoded
        images[is_classic] = own.of_images(wholes)
    if not items:
        return None, images

    def first_rows(source: str) -> Floats:
        return _Encoded(source, scenes, items).first_rows(items)

    around = [
        encoded.vectors[index, Part()][0] if part.box and looks_around else None
        for index, part in items
    ]
    measures = ItemMeasures(
        encoded.first_rows(items),
        np.array([category for scene in scenes for category in scene.categories]),
        np.array([part.box or NO_BOX for _, part in items]),
        ItemDetails([encoded.details.get(item) for item in items], around),
        first_rows(networks.classifier) if networks.classifier else None,
        {name: first_rows(source) for name, source in networks.tuned.items()},
    )
    return measures, images


class _Encoded:
    """One network's output by scene and part, rounded as the cache rounds it."""

    def __init__(
        self, source: str, scenes: list[MeasuredPicture], wanted: list[tuple[int, Part]]
    ) -> None:
        self._scenes = scenes
        keys = list(dict.fromkeys(wanted))
        crops = [crop_of(scenes[i].picture, part, scenes[i].regions) for i, part in keys]
        vectors, details = encode_crops(source, crops)
        self.vectors = {key: own.astype(np.float16) for key, own in zip(keys, vectors, strict=True)}
        self.details = {
            key: own[0].astype(np.float16) for key, own in zip(keys, details, strict=False)
        }

    def first_rows(self, keys: list[tuple[int, Part]]) -> Floats:
        return np.array([self.vectors[key][0] for key in keys], np.float32)

    def of_images(self, keys: list[tuple[int, Part]]) -> ImageMeasures:
        blocks = [self.vectors[key] for key in keys]
        return ImageMeasures(
            self.first_rows(keys),
            np.concatenate([block[1:] for block in blocks]),
            np.repeat(np.arange(len(blocks)), [len(block) - 1 for block in blocks]),
            np.concatenate([areas_of(s.regions) for s in self._scenes if s.regions is not None]),
            ItemDetails([self.details.get(key) for key in keys], [None] * len(keys)),
        )
