"""Choosing a model's settings on held-out answers."""

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.records import NO, OPEN, YES

FOLDS = 5
ENOUGH_TO_CHOOSE = 15
# What a rival setting must win by: a log-likelihood that chance seldom gives it, and a share of the
# loss, since guided questions favour timid models.
MARGIN = 5.0

MARGIN_SHARE = 0.03


def folds_of(rows: Ints, columns: Ints | int) -> Ints:
    """Each cell's fold. It depends on the cell alone, so new answers do not move old ones."""
    cells = rows + np.int64(1_000_003) * columns + 1
    mixed = cells.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return ((mixed >> np.uint64(33)) % np.uint64(FOLDS)).astype(np.intp)


def best_answered(answers: Ints, most: int) -> Ints:
    """The columns to choose settings on: spread evenly from common attributes to rare ones."""
    rarer = np.minimum((answers == YES).sum(axis=0), (answers == NO).sum(axis=0))
    columns = np.argsort(-rarer, kind="stable")[: np.count_nonzero(rarer >= 3)]
    if rarer[columns].sum() < ENOUGH_TO_CHOOSE:
        return columns[:0]
    return columns[np.unique(((np.arange(most) + 0.5) * len(columns) / most).astype(int))]


def clear_winner(losses: list[float]) -> int:
    """The index of the setting to use: the first, unless another has a clearly lower loss."""
    return int(np.argmin([losses[0] * (1 - MARGIN_SHARE) - MARGIN, *losses[1:]]))


def examples(values: Ints, most: int) -> Ints:
    """The answered rows, or an even sample of them that leaves out no option."""
    rows = np.flatnonzero(values != OPEN)
    if len(rows) <= most:
        return rows
    firsts = np.unique(values[rows], return_index=True)[1]
    return np.union1d(rows[:: len(rows) // most + 1], rows[firsts])
