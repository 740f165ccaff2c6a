"""Finds answers that deserve a second look. Uses numpy alone."""

from collections.abc import Callable, Iterator

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import OPEN, How
from annotator.labels.views.field_cells import AnyCells, FieldCells
from annotator.labels.views.sheet_slice import SheetSlice

# An answer is doubtful when a model that has not seen it finds another this many times as likely.
# Among many options that goes for the average one, which is a stricter test.
DOUBTFUL_OF_TWO = 9.0
DOUBTFUL_OF_MANY = 4.0
# The list of likely mistakes goes on further, since a person can stop reading it.
LISTED_OF_TWO = 5.0
# Before a column has this many answers, a surprise says more about the model than the person.
ENOUGH = 20
# The odds that an answer is a slip, until second looks at its field show otherwise.
USUAL_ODDS = 0.05
LOOKS_BELIEVED = 2
# Overlooking a wrong guess is this many times as easy as pressing a wrong key.
OVERLOOKING = 6.0


def suspicions(cells: AnyCells) -> Floats:
    """A score per cell: above zero for an answer to look at again, highest if it breaks a rule."""
    surprise = _weighed_surprise(cells)
    listed = _doubtful(cells, surprise, LISTED_OF_TWO)
    listed |= cells.broken & (cells.hows != How.CHECKED)
    return (surprise / (1 + surprise) + 2 * cells.broken) * listed


def slip_chances(cells: AnyCells) -> Floats:
    """For each doubtful answer, the chance that it is a slip; zero for all other cells.

    A model cannot tell a slip from a hard item, but second looks can. Those that leave an answer
    still surprising have kept it, and lower the odds for the whole column. The others raise them.
    """
    surprise = _weighed_surprise(cells)
    checked = cells.hows == How.CHECKED
    kept = (checked & (surprise > 1)).sum(axis=0)
    changed = checked.sum(axis=0) - kept
    odds = surprise * (USUAL_ODDS * (changed + LOOKS_BELIEVED) / (kept + LOOKS_BELIEVED))
    doubtful = _doubtful(cells, surprise, DOUBTFUL_OF_TWO)
    return np.where(doubtful, odds / (1 + odds), 0).astype(np.float32)


def _weighed_surprise(cells: AnyCells) -> Floats:
    """A guess that was only confirmed, and that the model has since dropped, counts for more."""
    surprise = np.nan_to_num(cells.surprise)
    dropped = (cells.hows == How.CONFIRMED) & (surprise > 1)
    return np.where(dropped, OVERLOOKING * surprise, surprise)


def _doubtful(cells: AnyCells, surprise: Floats, of_two: float) -> Bools:
    answered = cells.answers != OPEN
    looked_at_twice = (cells.hows == How.CHECKED) | (cells.hows == How.SETTLED)
    many = isinstance(cells, FieldCells) and [len(field.options) > 2 for field in cells.fields]
    unlikely = surprise > np.where(many, DOUBTFUL_OF_MANY, of_two)
    return answered & unlikely & ~looked_at_twice & (answered.sum(axis=0) >= ENOUGH)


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
