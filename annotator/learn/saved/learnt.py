"""All that a project has learnt, with the models that it started from."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.labels.tables import NONE
from annotator.learn.attributes.item_model import ItemModel
from annotator.learn.pooling import FieldPool
from annotator.learn.saved.familiarity import Familiarity
from annotator.learn.saved.measures import ImageMeasures, ItemMeasures
from annotator.learn.tags.image_model import ImageModel


class Judgement(NamedTuple):
    """What a saved model makes of some rows."""

    chances: Floats
    """Rows × the model's columns."""
    unfamiliar: Bools


@dataclass(frozen=True)
class Inheritance:
    """How an earlier model's chances are pooled, for the rows that it knows and for the others."""

    on_familiar: tuple[FieldPool, ...]
    on_unfamiliar: tuple[FieldPool, ...]

    def apply(self, chances: Floats, earlier: Judgement) -> None:
        """Change `chances` in place."""
        for rows, pools in (
            (~earlier.unfamiliar, self.on_familiar),
            (earlier.unfamiliar, self.on_unfamiliar),
        ):
            own = chances[rows]
            others = earlier.chances[rows]
            for pool in pools:
                pool.apply(own, others)
            chances[rows] = own


@dataclass(frozen=True)
class LearntFields:
    """Its columns are the attributes, and then the categories if those are a choice."""

    model: ItemModel
    category_numbers: Ints
    """For each column, the number by which `model` knows that category, or NONE."""
    familiarity: Familiarity
    tuning: str
    """The name of the tuned encoder, if any field uses one."""
    tuned_pools: tuple[FieldPool, ...]
    earlier: "LearntFields | None" = None
    earlier_places: Ints | None = None
    """For each column, its place in the earlier model, or NONE."""
    inheritance: Inheritance | None = None

    def generations(self) -> "list[LearntFields]":
        return [self, *(self.earlier.generations() if self.earlier else [])]

    def judge(self, items: ItemMeasures) -> Judgement:
        categories = np.append(self.category_numbers, NONE)[items.categories]
        chances = self.model.predict(
            items.vectors, categories, items.boxes, items.posteriors, items.details
        )
        for pool in self.tuned_pools:
            pool.apply(chances, items.tuned[self.tuning])
        if self.earlier and self.inheritance and self.earlier_places is not None:
            places = np.append(self.earlier_places, NONE)[items.categories]
            self.inheritance.apply(chances, self.earlier.judge(replace(items, categories=places)))
        chances = chances.clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)
        return Judgement(chances, self.familiarity.unfamiliar(items.vectors))


@dataclass(frozen=True)
class LearntTags:
    """Its columns are the tags."""

    model: ImageModel
    is_classic: bool
    """Whether it reads the classic features, whatever the encoder is."""
    familiarity: Familiarity
    earlier: "LearntTags | None" = None
    inheritance: Inheritance | None = None

    def generations(self) -> "list[LearntTags]":
        return [self, *(self.earlier.generations() if self.earlier else [])]

    def judge(self, images: dict[bool, ImageMeasures]) -> Judgement:
        """`images` has the measures of the same images by `is_classic`."""
        own = images[self.is_classic]
        chances = self.model.predict(*own)
        if self.earlier and self.inheritance:
            self.inheritance.apply(chances, self.earlier.judge(images))
        chances = chances.clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)
        return Judgement(chances, self.familiarity.unfamiliar(own.wholes))


@dataclass(frozen=True)
class Learnt:
    fields: LearntFields | None
    tags: LearntTags | None
