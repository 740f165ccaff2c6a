"""The edits that answer fields. A value is a place among a field's options."""

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.common.wording import counted
from annotator.labels.edit import Edit
from annotator.labels.edits import operations
from annotator.labels.edits.draft import Draft
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import NOT_THIS, Field
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import DISPUTED, NO, OPEN, YES, How
from annotator.labels.views.choice_cells import ChoiceCells
from annotator.labels.views.field_cells import FieldCells


def choose(
    draft: Draft, field: Field, rows: Ints, values: Ints | int, how: How = How.TICKED
) -> None:
    """Give some items a value each, OPEN or CANNOT_TELL, in place of what they had."""
    values = np.broadcast_to(values, len(rows))
    if field.is_choice:
        terms = np.where(values >= 0, field.terms[np.maximum(values, 0)], values)
        operations.choose_terms(draft, field.vocabulary, field.terms, rows, terms, how)
    else:
        _yeses_and_noes(draft, ATTRIBUTES, field.key, rows, values, how)
    if len(rows) == 1 and values[0] >= 0:
        draft.edit.title = f"“{field.name}: {field.options[values[0]]}”"
    else:
        draft.edit.title = f"“{field.name}” for {counted(len(rows), 'item')}"


def give(draft: Draft, what: SheetKind, key: int, rows: Ints, values: Ints, how: How) -> None:
    """The same for a field or a tag, by its key."""
    if what.has_items:
        choose(draft, draft.labels.fields[key], rows, values, how)
    else:
        _yeses_and_noes(draft, what, key, rows, values, how)


def _yeses_and_noes(
    draft: Draft, what: SheetKind, term: int, rows: Ints, values: Ints, how: How
) -> None:
    for value in np.unique(values).tolist():
        operations.answer(draft, what, rows[values == value], np.array([term]), value, how)


def rule_out(draft: Draft, field: Field, rows: Ints, values: Ints) -> None:
    """Say of each item that it does not have an option, without saying which it has."""
    for value in np.unique(values[values >= 0]).tolist():
        own = rows[values == value]
        said, hows = draft.labels.sheet(field.vocabulary).block(own, field.terms[[value]])
        news = (said[:, 0] != NO) | (hows[:, 0] != How.TICKED)
        settles = hows[:, 0] == DISPUTED
        for chosen, how in ((news & ~settles, How.TICKED), (settles, How.SETTLED)):
            draft.answer(field.vocabulary, field.terms[value], own[chosen], NO, how)
    draft.edit.title = f"not this “{field.name}”"


def answer_all(draft: Draft, cells: FieldCells, value: int) -> None:
    """Apply a key to many fields. For a choice, yes and no are about the option on show.

    They leave choices alone where yes/no fields are among them.
    """
    mixed = value >= NO and not all(field.is_choice for field in cells.fields)
    for field, shown in zip(cells.fields, cells.on_show.T, strict=True):
        if field.is_choice and mixed:
            continue
        if field.is_choice and value == YES:
            choose(draft, field, cells.rows[shown >= 0], shown[shown >= 0])
        elif field.is_choice and value == NO:
            rule_out(draft, field, cells.rows, shown)
        else:
            choose(draft, field, cells.rows, value)
    _name_many(draft, "answer", cells)


def confirm_all(draft: Draft, cells: FieldCells) -> None:
    """Turn the guesses for open fields into answers."""
    guessed = cells.free & (cells.hows != DISPUTED) & (cells.on_show >= 0)
    for field, wanted, values in zip(cells.fields, guessed.T, cells.completed.T, strict=True):
        choose(draft, field, cells.rows[wanted], values[wanted], How.CONFIRMED)
    _name_many(draft, "confirm", cells)


def sweep_choices(
    draft: Draft, field: Field, rows: Ints, marks: Ints, touched: Bools, guesses: Ints
) -> None:
    """Record a page of the sweep view. Marks that were left alone are only confirmed."""
    # A guess never takes the place of an answer that came while the page was shown.
    free = ChoiceCells(draft.labels, Estimates(), rows, field).answers == OPEN
    for chosen, how in ((touched, How.TICKED), (~touched & free, How.CONFIRMED)):
        said = chosen & (marks != OPEN) & (marks != NOT_THIS)
        choose(draft, field, rows[said], marks[said], how)
    rule_out(draft, field, rows[marks == NOT_THIS], guesses[marks == NOT_THIS])
    draft.edit.title = f"page of “{field.name}”"


def _name_many(draft: Draft, verb: str, cells: FieldCells) -> None:
    if cells.answers.size > 1:
        draft.edit.title = f"{verb} {counted(cells.answers.size, 'field')}"


def answers_in(edit: Edit, labels: Labels) -> int:
    """How many answers an edit has brought, counting a choice as one. `labels` have the edit."""
    count = 0
    for record in edit.records:
        sheet = labels.sheet(record.what)
        if labels.terms(record.what).surviving(np.array(record.column)) == record.column:
            count += int((record.values >= (YES if sheet.is_choice(record.column) else NO)).sum())
    return count
