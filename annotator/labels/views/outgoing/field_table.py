"""The fields as they leave the project: one value for each item and field."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.common.arrays import Array, Bools, Floats, Ints, filled_by_rows
from annotator.common.tasks import checkpoint
from annotator.common.wording import counted
from annotator.labels.estimates import HIGHEST_ESTIMATE, Estimates
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import OPEN, YES, How
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import FieldCells
from annotator.labels.views.outgoing.matrix import Matrix, Values, contents_text

CONFIDENCE = " confidence"
"""Ends the header of the column that follows a field's, in a table of probabilities."""
UNFAMILIAR = "unfamiliar"
"""The header of the column in which an applied model marks pictures unlike those it learnt from."""


@dataclass(frozen=True)
class FieldTable:
    """The counterpart of `Matrix` with a column for each field. Arrays are items × fields."""

    labels: Labels
    kind: Values
    rows: Ints
    fields: list[Field]
    values: Ints
    """OPEN or NOT_APPLICABLE for a cell that stays empty."""
    estimates: Estimates
    answered: Bools
    ruled: Bools
    basis: str

    @classmethod
    def of(
        cls,
        labels: Labels,
        values: Values,
        estimates: Estimates,
        rows: Ints,
        confirmed: bool = True,
        confidence: float = 0.0,
        answers_only: Collection[str] = (),
        keys: Ints | None = None,
    ) -> "FieldTable":
        """Build it for some items. `keys` keeps to some fields; the rest is as for a `Matrix`."""
        keys = labels.fields.keys if keys is None else keys
        is_bare = labels.in_splits(ATTRIBUTES, answers_only) if answers_only else None

        def arrays(some: Ints) -> tuple[Array, ...]:
            checkpoint()
            cells = FieldCells(labels, estimates, some, keys)
            answered = (cells.answers != OPEN) & (confirmed | (cells.hows != How.CONFIRMED))
            kept = answered
            if values != "answers":
                bare = np.False_ if is_bare is None else is_bare[some, None]
                kept = answered | (~bare & (cells.confidence >= confidence))
            shown = np.where(kept, cells.completed, OPEN)
            if labels.rule_set.bars is not None:
                _drop_barred_guesses(labels, cells, shown)
            return shown, answered, cells.ruled & (shown >= 0)

        shown, answered, ruled = filled_by_rows(rows, len(keys), arrays)
        return cls(
            labels,
            values,
            rows,
            [labels.fields[key] for key in keys.tolist()],
            shown,
            estimates,
            answered,
            ruled,
            estimates.basis,
        )

    @cached_property
    def confidence(self) -> Floats:
        """The chance that each value is right; NaN where there is none."""
        keys = np.array([field.key for field in self.fields], np.int64)

        def chances(some: Ints) -> tuple[Floats]:
            cells = FieldCells(self.labels, self.estimates, some, keys)
            # A very sure no would be rounded to 1, and pass for an answer.
            most = np.where(cells.known == OPEN, np.float32(HIGHEST_ESTIMATE), np.float32(1))
            return (np.minimum(cells.confidence, most),)

        (found,) = filled_by_rows(self.rows, len(keys), chances)
        found[self.values == OPEN] = np.nan
        return found

    def unanswered(
        self, places: int | slice = slice(None), rows: int | slice = slice(None)
    ) -> Bools:
        """Which values are written, though they are not answers. By default, of the whole table."""
        return (self.values[rows, places] >= 0) & ~self.answered[rows, places]

    def column(self, place: int) -> Array:
        """One field's values: the options' names, or 1 and 0. Empty or NaN where there is none."""
        field = self.fields[place]
        values = self.values[:, place]
        if field.is_choice:
            return np.array([*field.options, ""], object)[np.maximum(values, OPEN)]
        return np.where(values >= 0, values, np.nan).astype(np.float32)

    def columns(self, place: int, header: str = "") -> list[tuple[str, Array]]:
        """A field's column under a header, followed by its confidences if those were asked for."""
        header = header or self.fields[place].name
        columns = [(header, self.column(place))]
        if self.kind == "probabilities":
            columns.append((header + CONFIDENCE, self.confidence[:, place].astype(np.float32)))
        return columns

    def categories(self) -> Ints:
        """Each item's category as this table has it; NONE where it has none."""
        if not self.fields or not self.fields[0].is_category:
            return self.labels.items.category[self.rows]
        return np.append(self.fields[0].terms, NONE)[self.values[:, 0]]

    def as_matrix(self, rows_only: bool = False) -> Matrix:
        """The same values with a column for each option, as annotation formats are written from.

        Tables are written from the fields themselves, and need `rows_only`.
        """
        columns = np.arange(0) if rows_only else self.labels.attributes.live()
        order = np.argsort(columns)
        values = np.full((len(self.rows), len(columns)), np.nan, np.float32, order="F")
        answered = np.zeros(values.shape, bool, order="F")
        ruled = answered.copy()
        for place, field in enumerate(self.fields):
            if field.is_category or rows_only:
                continue
            own = order[np.searchsorted(columns[order], field.terms)]
            shown = self.values[:, place, None]
            wanted = np.arange(len(own)) if field.is_choice else YES
            values[:, own] = np.where(shown >= 0, shown == wanted, np.nan)
            answered[:, own] = self.answered[:, place, None]
            ruled[:, own] = self.ruled[:, place, None]
        return Matrix(
            self.labels,
            ATTRIBUTES,
            self.kind,
            self.rows,
            columns,
            answered,
            ruled,
            values,
            values,
            self.basis,
        )

    @property
    def summary(self) -> str:
        size = f"{counted(len(self.rows), 'item')} × {counted(len(self.fields), 'field')}"
        return contents_text(size, self.values >= 0, self.answered, self.ruled, self.basis)


def _drop_barred_guesses(labels: Labels, cells: FieldCells, shown: Ints) -> None:
    """Empty the guesses that a rule excludes for the item's estimated category."""
    if not cells.fields or not cells.fields[0].is_category:
        return
    categories = np.append(cells.fields[0].terms, NONE)[np.maximum(shown[:, 0], OPEN)]
    for place, field in enumerate(cells.fields[1:], 1):
        barred = labels.rule_set.barred(categories, field.terms)
        values = shown[:, place] if field.is_choice else shown[:, place] - YES
        is_out = (values >= 0) & barred[np.arange(len(values)), np.maximum(values, 0)]
        shown[is_out & cells.free[:, place], place] = OPEN
