"""Reads from a project's cache the measures that a fitted model asks for."""

from functools import cache, partial

import numpy as np

from annotator.common.arrays import Array, Ints, padded
from annotator.features.feature_set import FeatureSet
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.settings import CLASSIC
from annotator.learn import measures as names
from annotator.learn.aspects.axes import ItemDetails
from annotator.learn.clues.marks import padded_marks
from annotator.learn.measures import Measures, MissingMeasure

IMAGENET_CLASSES = 1000


class ItemMeasures:
    """Those of some items. Each is read once, when it is first asked for."""

    def __init__(self, feature_set: FeatureSet, items: Ints) -> None:
        self._feature_set = feature_set
        self._items = items
        self._whole = cache(self._read)
        self._details = cache(partial(feature_set.details, items))

    def at(self, places: Ints | slice, categories: Ints) -> Measures:
        """`categories` are those of all the items."""

        def measure(name: str) -> Array:
            if name == names.CATEGORIES:
                return categories[places]
            if name.startswith(names.OF_DETAIL):
                return _marks(self._feature_set, name, ATTRIBUTES, self._items[places])
            if name in (names.ASPECT_MEASURES, names.WHOLE_PICTURES):
                width = self._whole(names.VECTORS).shape[1]
                return _of_details(self._details(), np.arange(len(categories))[places], width, name)
            return self._whole(name)[places]

        return measure

    def _read(self, name: str) -> Array:
        """What analysis has not reached is zero among the posteriors, and NaN if it is tuned."""
        feature_set = self._feature_set
        items = self._items
        if name == names.VECTORS:
            return feature_set.items().vectors[items]
        if name == names.BOXES:
            return feature_set.plan.item_boxes[items]
        if name == names.POSTERIORS:
            return padded(
                feature_set.posteriors().vectors[items], (len(items), IMAGENET_CLASSES), 0
            )
        tuned = feature_set.from_tuning(name.removeprefix(names.OF_TUNED))
        if not tuned.known.any():
            raise MissingMeasure(name)
        return np.where(tuned.known[items, None], tuned.vectors[items], np.nan)


class ImageMeasures:
    """The same for some images, all of which must have been analysed."""

    def __init__(self, feature_set: FeatureSet, images: Ints) -> None:
        self._encoder = feature_set.plan.encoder
        self._count = len(images)
        self._feature_set = feature_set
        self._images = images
        self._regions = cache(partial(feature_set.regions, images=images))
        self._details = cache(partial(feature_set.image_details, images))

    def at(self, rows: Ints) -> Measures:
        """`rows` are places among the images, in rising order."""

        def measure(name: str) -> Array:
            if name.startswith(names.OF_DETAIL):
                return _marks(self._feature_set, name, TAGS, self._images[rows])
            if name == names.ASPECT_MEASURES:
                return _of_details(self._details(), rows, 0, name)
            found = self._regions(CLASSIC if name.startswith(names.OF_CLASSIC) else self._encoder)
            if not found or len(found.images) < self._count:
                raise MissingMeasure(name)
            name = name.removeprefix(names.OF_CLASSIC)
            if name == names.VECTORS:
                return found.wholes[rows]
            own = np.isin(found.owners, rows)
            owners = np.searchsorted(rows, found.owners[own])
            return names.region_measures(found.features[own], owners, found.areas[own])[name]

        return measure


def _marks(feature_set: FeatureSet, name: str, what: SheetKind, rows: Ints) -> Ints:
    return padded_marks(
        feature_set.plan.clues.texts(name.removeprefix(names.OF_DETAIL), what, rows)
    )


def _of_details(details: ItemDetails | None, rows: Ints, width: int, name: str) -> Array:
    if not details or not details.is_measured.any():
        raise MissingMeasure(names.ASPECT_MEASURES)
    return details.measure(rows, width, name)
