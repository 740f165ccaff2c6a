"""A sheet as it leaves the project: answers, and estimates where they were asked for."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from annotator.common.arrays import Array, Bools, Floats, Ints, filled_by_rows
from annotator.common.tasks import checkpoint
from annotator.common.wording import counted
from annotator.labels.estimates import HIGHEST_ESTIMATE, Estimates
from annotator.labels.fields.field import Field
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import NO, OPEN, YES, How
from annotator.labels.tables import NONE
from annotator.labels.views.cells import Cells
from annotator.labels.views.field_cells import FieldCells, value_cells

Values: TypeAlias = Literal["answers", "completed", "probabilities"]

CONFIDENCE = " confidence"
"""Ends the header of the column that follows a field's, in a table of probabilities."""
UNFAMILIAR = "unfamiliar"
"""The header of the column in which an applied model marks pictures unlike those it learnt from."""


@dataclass(frozen=True)
class Matrix:
    """The values of a sheet for export. Arrays are rows × columns.

    A column is a field, or else a yes or no for one tag, attribute or option.
    """

    labels: Labels
    what: SheetKind
    kind: Values
    estimates: Estimates
    rows: Ints
    keys: Ints
    """The columns' fields or terms."""
    by_field: bool
    shown: Ints
    """A place among the column's options, YES or NO; negative for a cell that stays empty."""
    answered: Bools
    ruled: Bools
    """The open cells that follow from a rule."""

    @classmethod
    def of(
        cls,
        labels: Labels,
        what: SheetKind,
        values: Values,
        estimates: Estimates,
        rows: Ints,
        by_field: bool = False,
        keys: Ints | None = None,
        confirmed: bool = True,
        confidence: float = 0.0,
        answers_only: Collection[str] = (),
    ) -> "Matrix":
        """Build the matrix for some rows of a sheet. `keys` keeps to some of its columns.

        Without `confirmed`, an export of answers leaves out those that only confirm a guess.
        Guesses that are less sure than `confidence`, or in the splits `answers_only`, stay out.
        """
        by_field = by_field and what.has_items
        if keys is None:
            keys = labels.fields.keys if by_field else labels.terms(what).live()
        is_bare = labels.in_splits(what, answers_only) if answers_only else None

        def arrays(some: Ints) -> tuple[Array, ...]:
            checkpoint()
            cells = (value_cells if by_field else Cells)(labels, what, estimates, some, keys)
            answered = (cells.answers != OPEN) & (confirmed | (cells.hows != How.CONFIRMED))
            if values == "answers":
                return np.where(answered, cells.answers, OPEN), answered, np.zeros_like(answered)
            shown = cells.completed.copy(order="K")
            if isinstance(cells, Cells) and what.has_items and values == "completed":
                _follow_conditions(labels, estimates, cells, shown)
            if confidence:
                shown[cells.confidence < confidence] = OPEN
            if is_bare is not None:
                shown[is_bare[some, None] & ~answered] = OPEN
            if isinstance(cells, FieldCells) and labels.rule_set.bars is not None:
                _drop_barred_guesses(labels, cells, shown)
            return shown, answered, cells.ruled & (shown >= 0)

        shown, answered, ruled = filled_by_rows(rows, len(keys), arrays)
        return cls(labels, what, values, estimates, rows, keys, by_field, shown, answered, ruled)

    @property
    def row_names(self) -> list[str]:
        return list(self.labels.row_names(self.what)[self.rows])

    @cached_property
    def fields(self) -> list[Field]:
        """Empty unless the columns are fields."""
        return [self.labels.fields[key] for key in self.keys.tolist() if self.by_field]

    @cached_property
    def column_names(self) -> list[str]:
        if self.by_field:
            return [field.name for field in self.fields]
        return list(self.labels.terms(self.what).name[self.keys])

    def options(self, place: int) -> tuple[str, ...]:
        """The names of a column's values; empty for yes and no."""
        is_choice = self.by_field and self.fields[place].is_choice
        return self.fields[place].options if is_choice else ()

    @property
    def holds_probabilities(self) -> bool:
        """Whether chances take the place of the values. A field's chance stands beside it."""
        return self.kind == "probabilities" and not self.by_field

    @cached_property
    def values(self) -> Floats:
        """What was asked for, as numbers; NaN for a cell that stays empty."""
        numbers = self.chances if self.holds_probabilities else self.shown
        return np.where(self.shown >= 0, numbers, np.float32(np.nan))

    @cached_property
    def chances(self) -> Floats:
        """The chance that a field's value is right; for other columns, the chance of yes."""

        def of_rows(some: Ints) -> tuple[Floats]:
            checkpoint()
            if not self.by_field:
                return (Cells(self.labels, self.what, self.estimates, some, self.keys).beliefs,)
            cells = FieldCells(self.labels, self.estimates, some, self.keys)
            # A very sure no would be rounded to 1, and pass for an answer.
            most = np.where(cells.free, np.float32(HIGHEST_ESTIMATE), np.float32(1))
            return (np.minimum(cells.confidence, most),)

        return filled_by_rows(self.rows, len(self.keys), of_rows)[0].astype(np.float32, copy=False)

    def unanswered(
        self, places: int | slice = slice(None), rows: int | slice = slice(None)
    ) -> Bools:
        """Which values are written, though they are not answers. By default, of the whole table."""
        return (self.shown[rows, places] >= 0) & ~self.answered[rows, places]

    @cached_property
    def holds_estimates(self) -> bool:
        """Whether any of its values is not an answer."""
        return bool(self.unanswered().any())

    @property
    def least_confidence(self) -> Floats:
        """For each row of yes and no, the chance that its least sure cell is right; else NaN."""
        right = np.where(self.values == YES, self.chances, 1 - self.chances)
        least = np.fmin.reduce(right, axis=1, initial=np.inf)
        # An estimate must not pass for an answer, even at six digits.
        least[self.unanswered().any(axis=1)] *= HIGHEST_ESTIMATE
        return np.where(np.isinf(least), np.nan, least).astype(np.float32)

    def columns(self, place: int, header: str = "") -> list[tuple[str, Array]]:
        """A column under a header, followed by a field's confidences if those were asked for.

        It holds the options' names or numbers, and is empty or NaN where there is no value.
        """
        header = header or self.column_names[place]
        shown = self.shown[:, place]
        if options := self.options(place):
            values = np.array([*options, ""], object)[np.maximum(shown, OPEN)]
        else:
            numbers = self.chances[:, place] if self.holds_probabilities else shown
            values = np.where(shown >= 0, numbers, np.float32(np.nan))
        if self.kind != "probabilities" or not self.by_field:
            return [(header, values)]
        confidence = np.where(shown == OPEN, np.float32(np.nan), self.chances[:, place])
        return [(header, values), (header + CONFIDENCE, confidence)]

    def categories(self) -> Ints:
        """Each item's category as these fields have it; NONE where it has none."""
        given = self.labels.items.category[self.rows]
        return _categories(self.fields, self.shown) if _has_category(self.fields) else given

    def by_option(self) -> "Matrix":
        """The fields' values with a column for each option, as annotation formats need them."""
        keys = self.labels.attributes.live()
        order = np.argsort(keys)
        shown = np.full((len(self.rows), len(keys)), OPEN, np.int8, order="F")
        answered = np.zeros(shown.shape, bool, order="F")
        ruled = answered.copy()
        for place, field in enumerate(self.fields):
            if field.is_category:
                continue
            own = order[np.searchsorted(keys[order], field.terms)]
            values = self.shown[:, place, None]
            wanted = np.arange(len(own)) if field.is_choice else YES
            shown[:, own] = np.where(values >= 0, values == wanted, OPEN)
            answered[:, own] = self.answered[:, place, None]
            ruled[:, own] = self.ruled[:, place, None]
        return replace(self, keys=keys, by_field=False, shown=shown, answered=answered, ruled=ruled)

    @property
    def summary(self) -> str:
        """Its size, and how many values are answers, follow from rules, and are estimates."""
        size = f"{len(self.rows):,} × {len(self.keys):,} cells"
        if self.by_field:
            size = f"{counted(len(self.rows), 'item')} × {counted(len(self.keys), 'field')}"
        answers = int(self.answered.sum())
        by_rules = int(self.ruled.sum())
        text = f"{size}, {counted(answers, 'answer')}"
        text += f", {by_rules:,} by rules" if by_rules else ""
        if guesses := int((self.shown >= 0).sum()) - answers - by_rules:
            text += f" and {counted(guesses, 'estimate')} from {self.estimates.basis}"
        return text


def _follow_conditions(labels: Labels, estimates: Estimates, cells: Cells, shown: Ints) -> None:
    """Take back the guesses for fields that do not apply, by another field's estimate."""
    for field in (own for own in labels.fields if own.conditions):
        values = FieldCells(labels, estimates, cells.rows, np.array([field.key])).completed
        places = np.isin(cells.columns, field.terms)
        guessed = (values < 0) & cells.free[:, places]
        shown[:, places] = np.where(guessed, np.where(values == OPEN, OPEN, NO), shown[:, places])


def _has_category(fields: list[Field]) -> bool:
    return bool(fields) and fields[0].is_category


def _categories(fields: list[Field], shown: Ints) -> Ints:
    return np.append(fields[0].terms, NONE)[np.maximum(shown[:, 0], OPEN)]


def _drop_barred_guesses(labels: Labels, cells: FieldCells, shown: Ints) -> None:
    """Empty the guesses that a rule excludes for the item's estimated category."""
    if not _has_category(cells.fields):
        return
    categories = _categories(cells.fields, shown)
    for place, field in enumerate(cells.fields[1:], 1):
        barred = labels.rule_set.barred(categories, field.terms)
        values = shown[:, place] if field.is_choice else shown[:, place] - YES
        is_out = (values >= 0) & barred[np.arange(len(values)), np.maximum(values, 0)]
        shown[is_out & cells.free[:, place], place] = OPEN
