"""A sheet as it leaves the project: answers, and estimates where they were asked for."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from annotator.labels.answers import OPEN, What
from annotator.labels.arrays import Bools, Floats, Ints
from annotator.labels.errors import counted
from annotator.labels.estimates import Estimates
from annotator.labels.labels import Labels

Values: TypeAlias = Literal["answers", "completed", "probabilities"]


@dataclass(frozen=True)
class Matrix:
    labels: Labels
    what: What
    rows: Ints
    columns: Ints
    answered: Bools
    probabilities: Floats
    """1 or 0 for an answer, else the estimate, else NaN."""
    values: Floats
    """What was asked for; NaN for a cell that stays empty."""
    basis: str

    @classmethod
    def of(
        cls, labels: Labels, what: What, values: Values, estimates: Estimates, rows: Ints
    ) -> "Matrix":
        columns = labels.terms(what).live()
        answers = labels.sheets[what].values[np.ix_(rows, columns)]
        answered = answers != OPEN
        guesses = np.float32(np.nan) if values == "answers" else estimates.at(rows, columns)
        shown = probabilities = np.where(answered, answers, guesses)
        if values == "completed":
            shown = np.where(np.isnan(shown), shown, shown >= 0.5)
        return cls(labels, what, rows, columns, answered, probabilities, shown, estimates.basis)

    @property
    def row_names(self) -> list[str]:
        return list(self.labels.row_names(self.what)[self.rows])

    @property
    def column_names(self) -> list[str]:
        return list(self.labels.terms(self.what).name[self.columns])

    @property
    def summary(self) -> str:
        answers = int(self.answered.sum())
        guesses = int(np.isfinite(self.values).sum()) - answers
        text = f"{len(self.rows):,} × {len(self.columns):,} cells, {counted(answers, 'answer')}"
        return f"{text} and {counted(guesses, 'estimate')} from {self.basis}" if guesses else text
