"""A part of a sheet that may be too large to hold as `Cells`, read in batches."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from annotator.common.arrays import Ints, batches
from annotator.common.tasks import checkpoint
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.views.cells import Cells
from annotator.labels.views.conditions import Applicability
from annotator.labels.views.field_cells import AnyCells, Controllers, value_cells

T = TypeVar("T")


@dataclass(frozen=True)
class SheetSlice:
    """Some rows and columns of a sheet, read as `Cells` in batches."""

    labels: Labels
    what: SheetKind
    estimates: Estimates
    rows: Ints
    columns: Ints
    kept: dict[Hashable, Any] = field(default_factory=dict)
    """Results of earlier scopes, to use again for a column whose version is the same."""
    versions: dict[int, int] = field(default_factory=dict)

    @classmethod
    def whole(cls, labels: Labels, what: SheetKind, estimates: Estimates) -> "SheetSlice":
        """All of a sheet's live terms, for the rows that are learnt from."""
        return cls(labels, what, estimates, labels.rows(what), labels.terms(what).live())

    def cells(self, rows: Ints, columns: Ints, applicability: Applicability | None = None) -> Cells:
        checkpoint()
        return Cells(self.labels, self.what, self.estimates, rows, columns, applicability)

    def by_rows(self) -> Iterator[Cells]:
        """The slice's cells, a batch of rows at a time."""
        for part in batches(len(self.rows), len(self.columns)):
            yield self.cells(self.rows[part], self.columns)

    def by_value(self, name: Hashable, compute: Callable[[AnyCells], Iterable[T]]) -> dict[int, T]:
        """Like `by_column`, but by the key of each field, or of each tag."""
        keys = self.labels.value_keys(self.what).tolist()
        controllers = Controllers(self.labels, self.estimates, self.rows)

        def on_cells(stale: Ints) -> Iterable[T]:
            return compute(
                value_cells(self.labels, self.what, self.estimates, self.rows, stale, controllers)
            )

        return dict(zip(keys, self.remembered(name, keys, on_cells), strict=True))

    def by_column(self, name: Hashable, compute: Callable[[Cells], Iterable[T]]) -> list[T]:
        """A result for each column, computed again only where its version has changed.

        `compute` gives the results of some columns. `name` tells it from all other computations.
        """
        applicability = Applicability(self.labels, self.rows)

        def on_cells(stale: Ints) -> Iterable[T]:
            return compute(self.cells(self.rows, stale, applicability))

        return self.remembered(name, self.columns.tolist(), on_cells)

    def remembered(
        self, name: Hashable, columns: list[int], compute: Callable[[Ints], Iterable[T]]
    ) -> list[T]:
        """Like `by_column`, for results that need no cells. `compute` is given some columns."""
        rows, kept = self.kept.get((self.what, name), (None, {}))
        kept = kept if rows is not None and np.array_equal(rows, self.rows) else {}
        self.kept[self.what, name] = self.rows, kept
        stale = [c for c in columns if c not in kept or kept[c][0] != self.versions.get(c)]
        for part in batches(len(stale), len(self.rows), 250_000):
            checkpoint()
            for column, result in zip(stale[part], compute(np.array(stale[part])), strict=True):
                kept[column] = self.versions.get(column), result
        return [kept[column][1] for column in columns]
