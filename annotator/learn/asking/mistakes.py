"""Finds answers that deserve a second look. Uses numpy alone."""

from collections.abc import Callable, Iterator

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import OPEN, How
from annotator.labels.views.field_cells import AnyCells
from annotator.labels.views.sheet_slice import SheetSlice

# An answer is listed when a model that has not seen it gives it less than this.
UNLIKELY = 0.1
# Before a column has this many answers, a surprise says more about the model than the person.
ENOUGH = 20


def suspicions(cells: AnyCells) -> Floats:
    """A score per cell: above zero for an answer to look at again, highest if it breaks a rule."""
    answered = cells.answers != OPEN
    against = np.nan_to_num(cells.against)
    unlikely = answered & (against > 1 - UNLIKELY) & (answered.sum(axis=0) >= ENOUGH)
    return (against + 2 * cells.broken) * ((unlikely | cells.broken) & (cells.hows != How.CHECKED))


def ranked_cells(scope: SheetSlice, score: Callable[[AnyCells], Floats]) -> Ints:
    """Rows of (row, field or tag) for the cells that score above zero, the highest first."""

    def listed(cells: AnyCells) -> Iterator[tuple[Ints, Ints, Floats]]:
        for column, scores in zip(cells.columns, score(cells).T, strict=True):
            found = np.flatnonzero(scores)
            yield cells.rows[found], np.full(len(found), column), scores[found].astype(float)

    if not (parts := scope.by_value(score, listed).values()):
        return np.zeros((0, 2), np.int64)
    rows, columns, scores = map(np.concatenate, zip(*parts, strict=True))
    return np.stack([rows, columns], axis=1)[np.lexsort((rows, -scores))]
