"""Sorts items into groups: by a field, whose values may be estimates, or by split or batch."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, Texts, batches
from annotator.labels.fields.field import NOT_APPLICABLE, Field
from annotator.labels.records import OPEN
from annotator.labels.views.field_cells import AnyCells, FieldCells
from annotator.labels.views.sheet_slice import SheetSlice

# An item is left out of a group that it is less likely than this to be in.
LEAST_CHANCE = 1e-3
# However the checks came out, a guess keeps this much of a chance that it had.
LEAST_CONFIDENCE = 0.1
# A model leaves every option some chance. Summed over many items, those under this share of the
# best one's would swamp a small group with items that are nothing like it.
FAR_FETCHED = 0.1


class Column(NamedTuple):
    """One field or tag of some items."""

    chances: Floats
    """Items × options. All are 0 where the field does not apply, or where nothing is known."""
    weights: Floats
    """The same without the far-fetched chances. Items are counted by these."""
    guesses: Bools
    """The same for the completed table."""
    completed: Ints
    answers: Ints
    is_free: Bools
    """Whether only an estimate can speak."""

    @classmethod
    def of(cls, cells: AnyCells, place: int, error_ratio: float) -> "Column":
        """The model's doubts are multiplied by `error_ratio`, which the checks have measured."""
        if isinstance(cells, FieldCells):
            chances = cells.chances(place)
        else:
            chances = np.stack([1 - cells.beliefs[:, place], cells.beliefs[:, place]], axis=1)
        completed = cells.completed[:, place]
        guesses = (completed[:, None] == np.arange(chances.shape[1])).astype(np.float32)
        chances = np.nan_to_num(chances) * (completed >= 0)[:, None]
        doubts = 1 - (chances * guesses).sum(axis=1, keepdims=True)
        most = np.maximum((1 - LEAST_CONFIDENCE) / np.maximum(doubts, 1e-9), 1)
        ratios = np.minimum(most, np.float32(error_ratio))
        serious = (chances - FAR_FETCHED * chances.max(axis=1, keepdims=True)).clip(0)
        serious /= np.maximum(serious.sum(axis=1, keepdims=True), 1e-9)
        corrected = guesses + ratios * (chances - guesses)
        # The more the checks find unsuspected errors, the less is left out as far-fetched.
        weights = corrected + min(error_ratio, 1 / max(error_ratio, 1)) * (serious - chances)
        is_free = cells.free[:, place] & (completed != NOT_APPLICABLE)
        return cls(
            corrected, weights.clip(0), guesses > 0, completed, cells.answers[:, place], is_free
        )

    def opposite(self) -> "Column":
        """With “any other option” in the place of each."""
        has_value = (self.completed >= 0)[:, None]
        return self._replace(
            chances=has_value - self.chances,
            weights=has_value - self.weights,
            guesses=has_value & ~self.guesses,
        )


class Groups(NamedTuple):
    """The matrices are sparse, and groups × items."""

    title: str
    names: Texts
    chances: Any
    weights: Any
    completed: Any
    """1 for an item's group in the completed table."""
    is_free: Bools
    """Whether an item's group is open."""
    is_unknown: Bools
    """Whether it has no estimate either."""

    def of_items(self, kept: Bools) -> "Groups":
        return self._replace(
            chances=self.chances[:, kept],
            weights=self.weights[:, kept],
            completed=self.completed[:, kept],
            is_free=self.is_free[kept],
            is_unknown=self.is_unknown[kept],
        )


def groups_by_field(scope: SheetSlice, field: Field, error_ratio: float) -> Groups:
    from scipy.sparse import csc_array, hstack

    chances = [csc_array((len(field.options), 0))]
    weights = chances.copy()
    completed = np.zeros(len(scope.rows), int)
    is_free = np.zeros(len(scope.rows), bool)
    for part in batches(len(scope.rows), len(field.options)):
        cells = FieldCells(scope.labels, scope.estimates, scope.rows[part], np.array([field.key]))
        column = Column.of(cells, 0, error_ratio)
        kept = column.chances * (column.chances >= LEAST_CHANCE)
        chances.append(csc_array(kept.T / np.maximum(kept.sum(axis=1), 1e-9)))
        weights.append(csc_array(column.weights.T))
        completed[part] = column.completed
        is_free[part] = column.is_free
    names = np.array(field.options, object)
    members = _members(completed, len(names))
    return Groups(
        field.name,
        names,
        hstack(chances, "csc"),
        hstack(weights, "csc"),
        members,
        is_free,
        completed == OPEN,
    )


def numbered(texts: Collection[str]) -> tuple[Texts, Ints]:
    """The different texts, in the order in which they first come, and the place of each text."""
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return np.array(list(places), object), np.array([places[text] for text in texts], int)


def groups_by_text(title: str, texts: Collection[str]) -> Groups:
    names, places = numbered(texts)
    members = _members(places, len(names))
    none = np.zeros(len(texts), bool)
    return Groups(title, names, members, members, members, none, none)


def _members(groups: Ints, count: int) -> Any:
    from scipy.sparse import csc_array

    items = np.flatnonzero(groups >= 0)
    ones = np.ones(len(items), np.float32)
    return csc_array((ones, (groups[items], items)), (count, len(groups)))
