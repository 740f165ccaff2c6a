"""A field's answers against the guesses that were made without seeing them. Uses numpy alone."""

from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.fields.field import Field
from annotator.labels.records import OPEN
from annotator.labels.views.field_cells import FieldCells
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.heatmaps import AxisTitles, HeatmapData


class Guesses(NamedTuple):
    """The answered items of one field that have a held-out guess."""

    rows: Ints
    answers: Ints
    guesses: Ints

    @classmethod
    def of(cls, scope: SheetSlice, field: Field) -> "Guesses":
        cells = FieldCells(scope.labels, scope.estimates, scope.rows, np.array([field.key]))
        answers = cells.answers[:, 0]
        guesses = cells.held_out(0)
        both = (answers != OPEN) & (guesses != OPEN)
        return cls(scope.rows[both], answers[both], guesses[both])

    def items_in(self, answer: int, guess: int) -> Ints:
        return self.rows[(self.answers == answer) & (self.guesses == guess)]


def confusion_map(scope: SheetSlice, field: Field) -> HeatmapData | str:
    """Answers down and guesses across, as shares of each row; or what is missing for that."""
    _, answers, guesses = Guesses.of(scope, field)
    if not len(answers):
        return f"Answer “{field.name}” for a few items to see which options are confused."
    # Of hundreds of options, most have never been seen.
    values = np.union1d(answers, guesses)
    tallies = np.zeros((len(values), len(values)), np.int64)
    np.add.at(tallies, (np.searchsorted(values, answers), np.searchsorted(values, guesses)), 1)
    sizes = tallies.sum(axis=1)
    names = np.array(field.options, object)[values]
    no_fields = np.full(len(values), "", object)
    right = np.trace(tallies) / len(answers)
    return HeatmapData(
        f"{field.name}: {100 * right:.0f} % of the answers guessed",
        AxisTitles("answer", "guess", "share of the row, %"),
        values,
        values,
        names,
        names,
        tallies / np.where(sizes, sizes, np.nan)[:, None],
        np.broadcast_to(sizes[:, None], tallies.shape),
        sizes,
        signed=False,
        row_fields=no_fields,
        column_fields=no_fields,
        tallies=tallies,
    )
