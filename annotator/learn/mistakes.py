"""Finds answers that deserve a second look. Uses numpy alone."""

import numpy as np

from annotator.labels.answers import OPEN, How
from annotator.labels.arrays import Ints
from annotator.labels.cells import Cells

# An answer is listed when a model that has not seen it gives it less than this.
UNLIKELY = 0.1
# Before a column has this many answers, a surprise says more about the model than the person.
ENOUGH = 20


def likely_mistakes(cells: Cells) -> tuple[Ints, Ints]:
    """Places in `cells`: the answers that break a rule, then the rest, the least likely first."""
    answered = cells.answers != OPEN
    chance = np.nan_to_num(1 - np.abs(cells.answers - cells.estimates), nan=1)
    unlikely = answered & (chance < UNLIKELY) & (answered.sum(axis=0) >= ENOUGH)
    rows, columns = np.nonzero((unlikely | cells.broken) & (cells.hows != How.CHECKED))
    order = np.lexsort((chance[rows, columns], ~cells.broken[rows, columns]))
    return rows[order], columns[order]
