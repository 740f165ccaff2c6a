"""Objects that a model proposes. Like estimates, they are never mixed with what people made."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, Texts
from annotator.common.boxes import nested, overlap, pairs_by_owner
from annotator.labels.kinds import TAGS
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE, folded

SAME_OBJECT = 0.5
"""From this intersection over union, two boxes are taken for one object."""
LIKELY = 0.5
# A kind with no likely suggestion is still worth a page, if its best should hold this many objects.
BEST_OF_A_KIND = 40
OBJECTS_WORTH_A_PAGE = 4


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
        rows = np.flatnonzero(~dismissals.removed & ~np.isnan(dismissals.x))
        kinds = kind_names(labels, dismissals.category[rows], dismissals.kind[rows])
        # The detector goes on using a name that a category has lost.
        for names in (kinds, dismissals.kind[rows]):
            taken |= own._overlapping(dismissals.image[rows], dismissals.boxes()[rows], names)
        left = np.flatnonzero(~taken)
        return own.take(left[np.argsort(-own.scores[left], kind="stable")])

    @property
    def are_worth_review(self) -> bool:
        """They must come the likeliest first."""
        best = (self.scores[self.kinds == kind][:BEST_OF_A_KIND] for kind in set(self.kinds))
        return any(own[0] >= LIKELY or own.sum() >= OBJECTS_WORTH_A_PAGE for own in best)

    def duplicates(self, rivals: "Suggestions") -> Bools:
        """Whether each is nested with, or much like, a likelier rival of its kind."""
        ours, theirs = pairs_by_owner(self.images, rivals.images)
        pairs = self.boxes[ours], rivals.boxes[theirs]
        is_same = nested(*pairs) | (overlap(*pairs) >= SAME_OBJECT)
        is_same &= self.kinds[ours] == rivals.kinds[theirs]
        is_beaten = is_same & (rivals.scores[theirs] > self.scores[ours])
        return np.bincount(ours[is_beaten], minlength=len(self)) > 0

    def hits(self, truth: "Suggestions") -> Bools:
        """Whether each is the first to box some true object of its kind."""
        ours, theirs = pairs_by_owner(self.images, truth.images)
        overlaps = overlap(self.boxes[ours], truth.boxes[theirs])
        overlaps *= self.kinds[ours] == truth.kinds[theirs]
        right = np.zeros(len(self), bool)
        taken = set()
        for pair in np.lexsort((-overlaps, ours)):
            if overlaps[pair] >= SAME_OBJECT and not (right[ours[pair]] or theirs[pair] in taken):
                right[ours[pair]] = True
                taken.add(theirs[pair])
        return right

    def _overlapping(self, images: Ints, boxes: Floats, kinds: Texts | None = None) -> Bools:
        ours, theirs = pairs_by_owner(self.images, images)
        same = overlap(self.boxes[ours], boxes[theirs]) >= SAME_OBJECT
        if kinds is not None:
            same &= self.kinds[ours] == kinds[theirs]
        return np.bincount(ours[same], minlength=len(self)) > 0


def boxed_objects(labels: Labels) -> Suggestions:
    """The boxes that have a category from a person, each with a score of 1."""
    items = labels.items
    rows = items.included()
    rows = rows[(items.width[rows] > 0) & (items.height[rows] > 0) & (items.image[rows] != NONE)]
    names = np.array(labels.category_names(rows), object)
    boxes = items.boxes()[rows]
    made = Suggestions(items.image[rows], boxes, items.category[rows], names, np.ones(len(rows)))
    return made.take(names != "")


def not_looked_over(labels: Labels) -> Ints:
    """The images of which nobody has said that they have no further object."""
    table = labels.dismissals
    return np.setdiff1d(labels.rows(TAGS), table.image[~table.removed & np.isnan(table.x)])


def kind_names(labels: Labels, categories: Ints, kinds: Texts) -> Texts:
    """Each kind's name today. Categories may have been renamed, deleted or added since."""
    table = labels.categories
    spelt = {key: table.name[row] for key, row in table.by_name().items()}
    by_name = {kind: spelt.get(folded(kind), kind) for kind in set(kinds)}
    live = {row: table.name[row] for row in table.live().tolist()}
    pairs = zip(table.surviving(categories).tolist(), kinds, strict=True)
    return np.array([live.get(row) or by_name[kind] for row, kind in pairs], object)
