"""Finds likely labelling errors ("slips") from held-out estimates. Uses numpy alone."""

from collections.abc import Callable, Iterator

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import OPEN, How
from annotator.labels.views.field_cells import AnyCells, FieldCells
from annotator.labels.views.sheet_slice import SheetSlice

# An answer is doubtful when a model that has not seen it finds another this many times as likely.
# With more than two options it is compared with the mean of the others, so the limit is lower.
DOUBTFUL_OF_TWO = 9.0
DOUBTFUL_OF_MANY = 4.0
# The list of likely mistakes uses a lower limit, since a person can stop reading it.
LISTED_OF_TWO = 5.0
# With fewer answers in a column, the model is too weak to judge them.
ENOUGH = 20
# The prior odds that an answer is a slip, and that prior's weight as a number of rechecks.
USUAL_ODDS = 0.05
PRIOR_RECHECKS = 2
# A confirmed guess is this many times as likely to be wrong as an answer that was typed.
CONFIRMED_ERROR_FACTOR = 6.0


def suspicions(cells: AnyCells) -> Floats:
    """A score per cell: above zero for an answer to look at again, highest if it breaks a rule."""
    surprise = _weighed_surprise(cells)
    listed = _doubtful(cells, surprise, LISTED_OF_TWO)
    listed |= cells.broken & (cells.hows != How.CHECKED)
    return (surprise / (1 + surprise) + 2 * cells.broken) * listed


def slip_chances(cells: AnyCells) -> Floats:
    """For each doubtful answer, the chance that it is a slip; zero for all other cells.

    A model cannot tell a slip from a hard item, so rechecks set each column's odds. A rechecked
    answer that the model still disputes counts as kept, and lowers them. Any other raises them.
    """
    surprise = _weighed_surprise(cells)
    checked = cells.hows == How.CHECKED
    kept = (checked & (surprise > 1)).sum(axis=0)
    changed = checked.sum(axis=0) - kept
    odds = surprise * (USUAL_ODDS * (changed + PRIOR_RECHECKS) / (kept + PRIOR_RECHECKS))
    doubtful = _doubtful(cells, surprise, DOUBTFUL_OF_TWO)
    return np.where(doubtful, odds / (1 + odds), 0).astype(np.float32)


def _weighed_surprise(cells: AnyCells) -> Floats:
    """The odds against each answer, raised for confirmed guesses that the model now disputes."""
    surprise = np.nan_to_num(cells.surprise)
    dropped = (cells.hows == How.CONFIRMED) & (surprise > 1)
    return np.where(dropped, CONFIRMED_ERROR_FACTOR * surprise, surprise)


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
