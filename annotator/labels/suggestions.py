"""Objects that a model proposes. Like estimates, they are never mixed with what people made."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, Texts
from annotator.common.boxes import overlap, pairs_by_owner
from annotator.labels.labels import Labels
from annotator.labels.tables import folded

SAME_OBJECT = 0.5
"""From this intersection over union, two boxes are taken for one object."""
LIKELY = 0.5


@dataclass(frozen=True, eq=False)
class Suggestions:
    """Every array has a row for each suggestion."""

    images: Ints = field(default_factory=lambda: np.arange(0))
    boxes: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    categories: Ints = field(default_factory=lambda: np.arange(0))
    """NONE for a kind that was no category of the project."""
    kinds: Texts = field(default_factory=lambda: np.zeros(0, object))
    scores: Floats = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def joined(cls, parts: "list[Suggestions]") -> "Suggestions":
        columns = zip(*(vars(part).values() for part in [cls(), *parts]), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.images)

    def take(self, rows: Any) -> "Suggestions":
        return Suggestions(*(column[rows] for column in vars(self).values()))

    def waiting(self, labels: Labels) -> "Suggestions":
        """Those that nobody has dealt with, under their categories' names, the likeliest first."""
        own = self.take(np.isin(self.images, labels.images.live()))
        own = replace(own, kinds=kind_names(labels, own.categories, own.kinds))
        items = labels.items
        boxed = np.flatnonzero(~items.removed & ~np.isnan(items.x))
        taken = own._overlapping(items.image[boxed], items.boxes()[boxed])
        dismissals = labels.dismissals
        rows = dismissals.live()
        kinds = kind_names(labels, dismissals.category[rows], dismissals.kind[rows])
        # The detector goes on using a name that a category has lost.
        for names in (kinds, dismissals.kind[rows]):
            taken |= own._overlapping(dismissals.image[rows], dismissals.boxes()[rows], names)
        left = np.flatnonzero(~taken)
        return own.take(left[np.argsort(-own.scores[left], kind="stable")])

    def _overlapping(self, images: Ints, boxes: Floats, kinds: Texts | None = None) -> Bools:
        ours, theirs = pairs_by_owner(self.images, images)
        same = overlap(self.boxes[ours], boxes[theirs]) >= SAME_OBJECT
        if kinds is not None:
            same &= self.kinds[ours] == kinds[theirs]
        return np.bincount(ours[same], minlength=len(self)) > 0


def kind_names(labels: Labels, categories: Ints, kinds: Texts) -> Texts:
    """Each kind's name today. Categories may have been renamed, deleted or added since."""
    table = labels.categories
    spelt = {key: table.name[row] for key, row in table.by_name().items()}
    by_name = {kind: spelt.get(folded(kind), kind) for kind in set(kinds)}
    live = {row: table.name[row] for row in table.live().tolist()}
    pairs = zip(table.surviving(categories).tolist(), kinds, strict=True)
    return np.array([live.get(row) or by_name[kind] for row, kind in pairs], object)
