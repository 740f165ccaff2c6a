"""Takes back one earlier edit, and leaves the later ones standing."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.edit import Change, Edit
from annotator.labels.edits import field_answers
from annotator.labels.edits.draft import Draft
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import SheetKind, sheet_of
from annotator.labels.labels import Labels
from annotator.labels.records import CANNOT_TELL, OPEN, UNSURE, How
from annotator.labels.views.field_cells import value_cells

ITEM_SWITCHES = ("excluded", "removed", "note")


class ColumnValues(NamedTuple):
    """What some rows have for one field or tag."""

    what: SheetKind
    key: int
    rows: Ints
    values: Ints
    """For a choice its option's term, which outlasts a new order. Or OPEN, or CANNOT_TELL."""
    hows: Ints

    @classmethod
    def of(cls, labels: Labels, what: SheetKind, key: int, rows: Ints) -> "ColumnValues":
        cells = value_cells(labels, what, Estimates(), rows, np.array([key]))
        values = cells.answers[:, 0].astype(np.int64)
        if what.has_items and (field := labels.fields[key]).is_choice:
            values = np.where(values >= 0, field.terms[values.clip(0)], OPEN)
        hows = cells.hows[:, 0]
        return cls(what, key, rows, np.where(hows == UNSURE, CANNOT_TELL, values), hows)

    def again(self, labels: Labels) -> "ColumnValues | None":
        """The same cells now; None if their field or tag has gone."""
        is_there = self.key in labels.value_keys(self.what)
        return self.of(labels, self.what, self.key, self.rows) if is_there else None


def about_to_change(labels: Labels, edit: Edit) -> list[ColumnValues]:
    """The cells that an edit answers, before it is applied. New rows and terms have none yet."""
    rows = defaultdict(list)
    for record in edit.records:
        what = sheet_of(record.what)
        field = labels.fields.get(CATEGORY_FIELD if record.what == "categories" else record.column)
        key = field.key if field and what.has_items else record.column
        if key in labels.value_keys(what):
            rows[what, key].append(record.rows[record.rows < len(labels.table(what.row_table))])
    return [ColumnValues.of(labels, *at, np.unique(np.hstack(own))) for at, own in rows.items()]


def item_changes(edit: Edit) -> list[Change]:
    """Which items an edit excludes, deletes or writes a note on, unless it adds some."""
    is_plain = all(own.table == "items" and own.field in ITEM_SWITCHES for own in edit.changes)
    return edit.changes if is_plain and not edit.additions else []


def take_back(
    draft: Draft, title: str, cells: list[tuple[ColumnValues, ColumnValues]], changes: list[Change]
) -> None:
    """`cells` are from before and after an edit. What has been changed since then stays."""
    labels = draft.labels
    for before, after in cells:
        if not (now := after.again(labels)):
            continue
        is_due = (now.values == after.values) & (before.values != after.values)
        is_confirmed = before.hows == How.CONFIRMED
        for own, how in ((is_confirmed, How.CONFIRMED), (~is_confirmed, How.TICKED)):
            _give(draft, before, before.rows[own & is_due], before.values[own & is_due], how)
    for change in changes:
        is_due = getattr(labels.items, change.field)[change.rows] == change.new
        draft.set("items", change.rows[is_due], **{change.field: change.old[is_due]})
    draft.edit.title = f"take back {title}"


def _give(draft: Draft, column: ColumnValues, rows: Ints, values: Ints, how: How) -> None:
    if column.what.has_items and (field := draft.labels.fields[column.key]).is_choice:
        terms = draft.labels.terms(field.vocabulary).surviving(values.clip(0))
        values = np.where(values >= 0, field.values_of(terms), values)
    field_answers.give(draft, column.what, column.key, rows, values, how)
