"""Pools each field's estimates with another model's chances for the same rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.estimates import HIGHEST_ESTIMATE, LOWEST_ESTIMATE
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import Vocabulary
from annotator.labels.tables import NONE
from annotator.learn.pooling import ChancePair, FieldPool, fit_shares
from annotator.training.choices import category_values, field_values, option_groups
from annotator.training.snapshot import Snapshot

Term = tuple[Vocabulary, int]


class OwnEstimates(NamedTuple):
    """A complete fit's estimates before pooling. The first two have the snapshot's columns."""

    answers: Ints
    values: Floats
    category_chances: Floats
    """By the project's row numbers; empty if the category is no choice."""


class FieldEvidence(NamedTuple):
    """What one field's share is chosen by."""

    terms: list[Term]
    pair: ChancePair
    values: Ints


ShareChooser = Callable[[list[FieldEvidence]], list[float]]


def tuned_shares(fields: list[FieldEvidence]) -> list[float]:
    return fit_shares([field.pair.gains(field.values) for field in fields])


class PooledFields:
    """The shares of a complete fit, which hold through quick refits. A tag counts as a field."""

    def __init__(
        self,
        snapshot: Snapshot,
        chances: dict[Term, Floats],
        own: OwnEstimates,
        choose: ShareChooser,
    ) -> None:
        """`chances` are the other model's, for the same rows as `own.values`."""
        self._rows = snapshot.rows
        self._chances = chances
        found = {}
        for key, (terms, places) in self._fields(snapshot, snapshot.columns).items():
            pair = self._pair(terms, own.values[:, places])
            found[key] = FieldEvidence(terms, pair, field_values(own.answers[:, places]))
        categories = _categories(snapshot)
        if own.category_chances.size and not chances.keys().isdisjoint(categories):
            pair = self._pair(categories, own.category_chances[self._category_cells(snapshot)])
            values = category_values(snapshot, self._rows)
            found[CATEGORY_FIELD] = FieldEvidence(categories, pair, values)
        shares = zip(found, choose(list(found.values())), strict=True)
        self.shares = {key: share for key, share in shares if share}
        """By key, for the fields that it helps."""
        self._terms = {key: found[key].terms for key in self.shares}

    def pool_all(self, snapshot: Snapshot, own: OwnEstimates) -> None:
        """Change a complete fit's estimates in place."""
        self.pool(snapshot, snapshot.columns, own.values)
        self.pool_category(snapshot, own.category_chances)

    def pool(self, snapshot: Snapshot, columns: Ints, estimates: Floats) -> None:
        """Change the estimates of rows × `columns` in place."""
        for key, (terms, places) in self._fields(snapshot, columns).items():
            if share := self.shares.get(key):
                pooled = self._pair(terms, estimates[:, places]).pooled(share)
                estimates[:, places] = pooled[:, -len(terms) :]

    def pool_category(self, snapshot: Snapshot, chances: Floats) -> None:
        """Change the categories' chances in place. They are by the project's row numbers."""
        if share := self.shares.get(CATEGORY_FIELD):
            cells = self._category_cells(snapshot)
            pooled = self._pair(_categories(snapshot), chances[cells]).pooled(share)
            chances[cells] = pooled.clip(LOWEST_ESTIMATE, HIGHEST_ESTIMATE)

    def saved(
        self, places: dict[Term, int], other_places: dict[Term, int]
    ) -> tuple[FieldPool, ...]:
        """The same pooling for a model file, given each term's column in both models."""
        return tuple(
            FieldPool(
                np.array([places[term] for term in self._terms[key]]),
                np.array([other_places.get(term, NONE) for term in self._terms[key]]),
                share,
            )
            for key, share in self.shares.items()
        )

    def _category_cells(self, snapshot: Snapshot) -> tuple[Ints, ...]:
        return np.ix_(self._rows, np.array(list(snapshot.senses)))

    def _fields(self, snapshot: Snapshot, columns: Ints) -> dict[int, tuple[list[Term], list[int]]]:
        """By key, the fields that the other model knows: their terms, and places in `columns`."""
        if not self._chances:
            return {}
        places = {column: place for place, column in enumerate(columns.tolist())}
        choices = option_groups(snapshot) if snapshot.what.has_items else []
        groups = [rows for rows in choices if rows[0] in places]
        alone = np.setdiff1d(columns, np.concatenate([np.arange(0), *groups]))
        found = {}
        for rows in (group.tolist() for group in [*groups, *alone[:, None]]):
            terms: list[Term] = [(snapshot.what, row) for row in rows]
            if not self._chances.keys().isdisjoint(terms):
                found[rows[0]] = terms, [places[row] for row in rows]
        return found

    def _pair(self, terms: list[Term], own: Floats) -> ChancePair:
        unknown = np.full(len(own), np.nan, np.float32)
        columns = [self._chances.get(term, unknown) for term in terms]
        return ChancePair.of(own, np.stack(columns, axis=1))


def _categories(snapshot: Snapshot) -> list[Term]:
    return [("categories", row) for row in snapshot.senses]
