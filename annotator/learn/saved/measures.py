"""What the pretrained networks say of some items or images: all that a saved model is given."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from annotator.common.arrays import Floats, Ints
from annotator.learn.aspects.axes import ItemDetails


@dataclass(frozen=True)
class ItemMeasures:
    """Every array has a row for each item."""

    vectors: Floats
    categories: Ints
    """The place of each item's category among the model's field columns, or NONE."""
    boxes: Floats
    details: ItemDetails | None
    posteriors: Floats | None
    tuned: dict[str, Floats]
    """By the name of a tuned encoder, its chances."""

    def take(self, rows: Ints) -> "ItemMeasures":
        details = self.details and ItemDetails(
            *([own[row] for row in rows] for own in self.details)
        )
        return replace(
            self,
            vectors=self.vectors[rows],
            categories=self.categories[rows],
            boxes=self.boxes[rows],
            details=details,
            posteriors=None if self.posteriors is None else self.posteriors[rows],
            tuned={name: chances[rows] for name, chances in self.tuned.items()},
        )


class ImageMeasures(NamedTuple):
    """The arguments of `ImageModel.predict`."""

    wholes: Floats
    regions: Floats
    owners: Ints
    areas: Floats
    details: ItemDetails | None
