"""A sheet as it leaves the project: answers, and estimates where they were asked for."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, filled_by_rows
from annotator.common.tasks import checkpoint
from annotator.common.wording import counted
from annotator.labels.estimates import HIGHEST_ESTIMATE, Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN, YES, How
from annotator.labels.views.cells import Cells
from annotator.labels.views.field_cells import FieldCells

Values: TypeAlias = Literal["answers", "completed", "probabilities"]


@dataclass(frozen=True)
class Matrix:
    """The values of a sheet for export, with which of them are answers or follow from rules."""

    labels: Labels
    what: SheetKind
    kind: Values
    rows: Ints
    columns: Ints
    answered: Bools
    ruled: Bools
    """The open cells that follow from a rule."""
    probabilities: Floats
    """1 or 0 for an answer or by a rule, else the estimate, else NaN."""
    values: Floats
    """What was asked for; NaN for a cell that stays empty."""
    basis: str

    @classmethod
    def of(
        cls,
        labels: Labels,
        what: SheetKind,
        values: Values,
        estimates: Estimates,
        rows: Ints,
        confirmed: bool = True,
        confidence: float = 0.0,
        answers_only: Collection[str] = (),
    ) -> "Matrix":
        """Build the matrix for some rows of a sheet.

        Without `confirmed`, an export of answers leaves out those that only confirm a guess.
        """
        columns = labels.terms(what).live()
        is_bare = labels.in_splits(what, answers_only) if answers_only else None

        def arrays(some: Ints) -> tuple[Bools, Bools, Floats, Floats]:
            checkpoint()
            cells = Cells(labels, what, estimates, some, columns)
            answered = (cells.answers != OPEN) & (confirmed | (cells.hows != How.CONFIRMED))
            ruled = cells.ruled
            shown = probabilities = cells.beliefs
            if values == "answers":
                ruled = np.zeros_like(ruled)
                shown = probabilities = np.where(answered, cells.answers, np.float32(np.nan))
            elif values == "completed":
                shown = np.where(cells.completed == OPEN, np.float32(np.nan), cells.completed)
                if what.has_items:
                    _follow_conditions(labels, estimates, cells, shown)
            if confidence:
                shown = np.where(1 - cells.doubt < confidence, np.float32(np.nan), shown)
            if is_bare is not None:
                bare = is_bare[some, None] & ~answered
                shown = np.where(bare, np.float32(np.nan), shown)
                ruled = ruled & ~bare
            return answered, ruled, probabilities, shown

        answered, ruled, probabilities, shown = filled_by_rows(rows, len(columns), arrays)
        return cls(
            labels,
            what,
            values,
            rows,
            columns,
            answered,
            ruled,
            probabilities,
            shown,
            estimates.basis,
        )

    @property
    def row_names(self) -> list[str]:
        return list(self.labels.row_names(self.what)[self.rows])

    @property
    def column_names(self) -> list[str]:
        return list(self.labels.terms(self.what).name[self.columns])

    @cached_property
    def holds_estimates(self) -> bool:
        """Whether any of its values is not an answer."""
        return bool((np.isfinite(self.values) & ~self.answered).any())

    @property
    def least_confidence(self) -> Floats:
        """For each row, the chance that its least sure cell is right; NaN if it has no values."""
        right = np.where(self.values == YES, self.probabilities, 1 - self.probabilities)
        least = np.fmin.reduce(right, axis=1, initial=np.inf)
        # An estimate must not pass for an answer, even at six digits.
        least[(np.isfinite(self.values) & ~self.answered).any(axis=1)] *= HIGHEST_ESTIMATE
        return np.where(np.isinf(least), np.nan, least).astype(np.float32)

    @property
    def summary(self) -> str:
        size = f"{len(self.rows):,} × {len(self.columns):,} cells"
        return contents_text(size, np.isfinite(self.values), self.answered, self.ruled, self.basis)


def _follow_conditions(labels: Labels, estimates: Estimates, cells: Cells, shown: Floats) -> None:
    """Take back the guesses for fields that do not apply, by another field's estimate."""
    for field in (own for own in labels.fields if own.conditions):
        values = FieldCells(labels, estimates, cells.rows, np.array([field.key])).completed
        places = np.isin(cells.columns, field.terms)
        guessed = (values < 0) & (cells.known[:, places] == OPEN)
        shown[:, places] = np.where(guessed, np.where(values == OPEN, np.nan, 0), shown[:, places])


def contents_text(size: str, filled: Bools, answered: Bools, ruled: Bools, basis: str) -> str:
    """How many of an export's values are answers, follow from rules, and are estimates."""
    answers = int(answered.sum())
    by_rules = int(ruled.sum())
    guesses = int(filled.sum()) - answers - by_rules
    text = f"{size}, {counted(answers, 'answer')}"
    text += f", {by_rules:,} by rules" if by_rules else ""
    return f"{text} and {counted(guesses, 'estimate')} from {basis}" if guesses else text
