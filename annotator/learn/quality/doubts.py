"""What the model thinks of one field's column, or of all the tags, in a few numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import NOT_APPLICABLE
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.field_cells import AnyCells, FieldCells
from annotator.labels.views.sheet_slice import SheetSlice

# Doubts are counted in bins, each this many times as high as the next.
BIN_RATIO = 1.2
BINS = 64
# Checks are drawn as if this share of a field's score were lost to errors that the model does not
# suspect, spread evenly. Otherwise such errors would hardly ever be met.
UNSUSPECTED = 0.02
SAMPLED_ROWS = 5000


@dataclass(frozen=True)
class Doubts:
    """Counts of a column's cells. A *doubt* is the model's chance that its guess is wrong.

    The *guessed* cells are the open ones that a check can be drawn from.
    """

    is_choice: bool = False
    cells: int = 0
    """Those where the field applies."""
    answered: int = 0
    misses: int = 0
    """The answers that the model would have got wrong."""
    yeses: int = 0
    """In the completed column."""
    known_noes: int = 0
    guessed_yeses: int = 0
    false_yeses: float = 0.0
    """The sum of those cells' doubts."""
    untold: int = 0
    """Open cells that are marked "can't tell", or disputed."""
    blank: int = 0
    """Open cells that have no estimate, or whose picture has no features."""
    unguessed_doubt: float = 0.0
    """The sum of the doubts of both."""
    counts: Floats = field(default_factory=partial(np.zeros, BINS))
    sums: Floats = field(default_factory=partial(np.zeros, BINS))
    """The guessed cells and their doubts, by bin from the most doubtful down."""

    def __add__(self, other: "Doubts") -> "Doubts":
        sums = {name: own + getattr(other, name) for name, own in vars(self).items()}
        return replace(Doubts(**sums), is_choice=False)

    @property
    def guessed(self) -> int:
        return int(self.counts.sum())

    @property
    def askable(self) -> int:
        return self.guessed + self.blank

    @property
    def expected(self) -> float:
        """How many guessed cells the model expects to be wrong."""
        return float(self.sums.sum())

    @property
    def floor(self) -> float:
        """What is added to each doubt to make it a *risk*."""
        if self.is_choice:
            return UNSUSPECTED
        true_yeses = self.yeses + self.expected - 2 * self.false_yeses
        return UNSUSPECTED * min(2 * (true_yeses + 1) / max(self.cells, 1), 1)

    @property
    def risk(self) -> float:
        """The sum of the guessed cells' risks."""
        return self.expected + self.floor * self.guessed

    @property
    def false_share(self) -> float:
        """The share of the errors that are false yeses, and not missed ones."""
        return self.false_yeses / max(self.expected, 1e-12)

    def score(self, errors: Any, yeses: Any = None, false_share: float | None = None) -> Any:
        """The percentage right, or F1, if the column has so many errors. They may be arrays."""
        if self.is_choice:
            return 100 * (1 - errors / max(self.cells, 1))
        yeses = self.yeses if yeses is None else yeses
        least = errors - (self.askable + self.untold - self.guessed_yeses)
        share = self.false_share if false_share is None else false_share
        false = np.minimum(np.maximum(errors * share, least), self.guessed_yeses)
        hits = 2 * np.maximum(yeses - false, 0) + 1e-9
        return 100 * hits / (hits + errors)

    def errors_allowed(self, score: float, yeses: Any) -> Any:
        """The reverse of `score`, nearly."""
        lost = min(1 - score / 100, 0.999)
        if self.is_choice:
            return lost * self.cells + 0 * yeses
        return 2 * yeses * lost / (1 - lost * (1 - 2 * self.false_share))


def guessed_cells(cells: AnyCells, estimates: Estimates) -> Bools:
    """The cells that a check can be drawn from."""
    has_features = ~np.isin(cells.rows, estimates.featureless)
    return cells.askable & (cells.completed != OPEN) & has_features[:, None]


def column_doubts(scope: SheetSlice) -> dict[int, tuple[Doubts, Floats]]:
    """By field or tag: its doubts summed up, and the doubts of an even sample of the rows."""
    return scope.by_value("doubts", partial(_summed_up, scope.estimates))


def _summed_up(estimates: Estimates, cells: AnyCells) -> Iterator[tuple[Doubts, Floats]]:
    every_guessed = guessed_cells(cells, estimates)
    every_doubt = np.nan_to_num(cells.doubt, nan=1)
    every_askable = cells.askable
    for place, completed in enumerate(cells.completed.T):
        guessed = every_guessed[:, place]
        doubt = every_doubt[:, place]
        answers = cells.answers[:, place]
        applies = completed != NOT_APPLICABLE
        unguessed = cells.free[:, place] & applies & ~guessed
        blank = np.count_nonzero(unguessed & every_askable[:, place])
        is_choice = isinstance(cells, FieldCells) and cells.fields[place].is_choice
        is_yes = completed == YES
        held_out = _held_out(cells, place)
        own = doubt[guessed]
        bins = (np.log(own + 1e-12) / -np.log(BIN_RATIO)).astype(np.int32).clip(0, BINS - 1)
        summed = Doubts(
            is_choice,
            int(np.count_nonzero(applies)),
            int(np.count_nonzero(answers != OPEN)),
            int(np.count_nonzero((answers != OPEN) & (held_out != OPEN) & (held_out != answers))),
            int(np.count_nonzero(is_yes)),
            int(np.count_nonzero(cells.known[:, place] == NO)),
            int(np.count_nonzero(is_yes & cells.free[:, place])),
            float(doubt[is_yes & guessed].sum(dtype=float)),
            int(np.count_nonzero(unguessed) - blank),
            int(blank),
            float(doubt[unguessed].sum(dtype=float)),
            np.bincount(bins, minlength=BINS).astype(float),
            np.bincount(bins, own, BINS).astype(float),
        )
        yield summed, (doubt * applies)[:: len(doubt) // SAMPLED_ROWS + 1].copy()


def _held_out(cells: AnyCells, place: int) -> Ints:
    if isinstance(cells, FieldCells):
        return cells.held_out(place)
    chances = cells.estimates[:, place]
    return np.where(np.isnan(chances), OPEN, chances >= cells.thresholds[place])
