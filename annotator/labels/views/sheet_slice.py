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

    def cells(self, rows: Ints, columns: Ints) -> Cells:
        checkpoint()
        return Cells(self.labels, self.what, self.estimates, rows, columns)

    def by_rows(self) -> Iterator[Cells]:
        """The slice's cells, a batch of rows at a time."""
        for part in batches(len(self.rows), len(self.columns)):
            yield self.cells(self.rows[part], self.columns)

    def by_column(self, name: Hashable, compute: Callable[[Cells], Iterable[T]]) -> list[T]:
        """A result for each column, reusing those kept for columns that have not changed.

        `compute` gives a result for each of some columns. `name` tells it from other computations.
        """
        rows, kept = self.kept.get((self.what, name), (None, {}))
        kept = kept if rows is not None and np.array_equal(rows, self.rows) else {}
        self.kept[self.what, name] = self.rows, kept
        columns = self.columns.tolist()
        stale = [c for c in columns if c not in kept or kept[c][0] != self.versions.get(c)]
        for part in batches(len(stale), len(self.rows), 250_000):
            results = compute(self.cells(self.rows, np.array(stale[part])))
            for column, result in zip(stale[part], results, strict=True):
                kept[column] = self.versions.get(column), result
        return [kept[column][1] for column in columns]
