"""Choosing a model's settings on held-out answers."""

from collections.abc import Iterable, Sequence

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.records import NO, OPEN, YES

FOLDS = 5
BEST_ROWS = 20_000
# No column's number, so that a sample has nothing to do with any column's folds.
SAMPLING = -1
ENOUGH_TO_CHOOSE = 15
# What a rival setting must win by: a log-likelihood that chance seldom gives it, and a share of the
# loss, since guided questions favour timid models.
MARGIN = 5.0
MARGIN_SHARE = 0.03


def folds_of(rows: Ints, columns: Ints | int, count: int = FOLDS) -> Ints:
    """Each cell's fold. It depends on the cell alone, so new answers do not move old ones."""
    cells = rows + np.int64(1_000_003) * columns + 1
    mixed = cells.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return ((mixed >> np.uint64(33)) % np.uint64(count)).astype(np.intp)


def best_answered_rows(blocks: Sequence[Ints]) -> Ints | slice:
    """The rows with the most answers in some blocks of columns. In most projects, that is all."""
    if len(blocks[0]) <= BEST_ROWS:
        return slice(None)
    counts = sum((block != OPEN).any(axis=1).astype(np.int16) for block in blocks)
    ranks = counts + np.random.default_rng(0).random(len(blocks[0]))
    return np.sort(np.argpartition(ranks, -BEST_ROWS)[-BEST_ROWS:])


def best_answered(answers: Iterable[Ints], most: int) -> Ints:
    """Which columns of answers to choose settings on: an even spread from common to rare."""
    counts = ([np.count_nonzero(column == value) for value in (NO, YES)] for column in answers)
    rarer = np.array([min(own) for own in counts], int)
    columns = np.argsort(-rarer, kind="stable")[: np.count_nonzero(rarer >= 3)]
    if rarer[columns].sum() < ENOUGH_TO_CHOOSE:
        return columns[:0]
    return columns[np.unique(((np.arange(most) + 0.5) * len(columns) / most).astype(int))]


def clear_winner(losses: list[float]) -> int:
    """The index of the setting to use: the first, unless another has a clearly lower loss."""
    return int(np.argmin([losses[0] * (1 - MARGIN_SHARE) - MARGIN, *losses[1:]]))


def examples(values: Ints, most: int) -> Ints:
    """The answered rows, or a sample of about so many at most, which leaves out no option.

    A new answer leaves the rest of the sample as it is, so that estimates do not jump.
    """
    rows = np.flatnonzero(values != OPEN)
    if len(rows) <= most:
        return rows
    firsts = np.unique(values[rows], return_index=True)[1]
    is_drawn = folds_of(rows, SAMPLING, len(rows) // most + 1) == 0
    return np.union1d(rows[is_drawn], rows[firsts])
