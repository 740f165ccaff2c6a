"""The edits that answer fields. A value is a place among a field's options."""

import numpy as np

from annotator.common.arrays import Bools, Ints, block
from annotator.common.wording import counted
from annotator.labels.edit import Edit
from annotator.labels.edits import operations
from annotator.labels.edits.draft import Draft
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import NOT_THIS, Field
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.labels import Labels
from annotator.labels.records import CANNOT_TELL, DISPUTED, NO, OPEN, UNSURE, YES, How
from annotator.labels.tables import NONE
from annotator.labels.views.choice_cells import ChoiceCells
from annotator.labels.views.field_cells import FieldCells


def choose(
    draft: Draft, field: Field, rows: Ints, values: Ints | int, how: How = How.TICKED
) -> None:
    """Give some items a value each, OPEN or CANNOT_TELL, in place of what they had."""
    values = np.broadcast_to(values, len(rows))
    if field.is_category:
        terms = np.where(values >= 0, field.terms[np.maximum(values, 0)], values)
        operations.give_categories(draft, rows, terms, how)
        _forget_rejections(draft, rows[values < 0])
    elif field.is_choice:
        _choose_options(draft, field, rows, values, how)
    else:
        for value in np.unique(values).tolist():
            operations.answer(draft, ATTRIBUTES, rows[values == value], field.terms, value, how)
    if len(rows) == 1 and values[0] >= 0:
        draft.edit.title = f"“{field.name}: {field.options[values[0]]}”"
    else:
        draft.edit.title = f"“{field.name}” for {counted(len(rows), 'item')}"


def rule_out(draft: Draft, field: Field, rows: Ints, values: Ints) -> None:
    """Say of each item that it does not have an option, without saying which it has."""
    rows = rows[values >= 0]
    terms = field.terms[values[values >= 0]]
    if field.is_category:
        draft.add("rejections", len(rows), item=rows, category=terms)
        had_it = rows[draft.labels.items.category[rows] == terms]
        operations.give_categories(draft, had_it, np.full(len(had_it), NONE), How.TICKED)
    else:
        for term in np.unique(terms):
            operations.answer(draft, ATTRIBUTES, rows[terms == term], np.array([term]), NO)
    draft.edit.title = f"not this “{field.name}”"


def answer_all(draft: Draft, cells: FieldCells, value: int) -> None:
    """Apply a key to many fields. For a choice, yes and no are about the option on show.

    They leave choices alone where yes/no fields are among them.
    """
    mixed = value >= NO and not all(field.is_choice for field in cells.fields)
    on_show = np.where(cells.free & np.isnan(cells.shown_chance), OPEN, cells.completed)
    for field, shown in zip(cells.fields, on_show.T, strict=True):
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
    guessed = cells.free & (cells.hows != DISPUTED) & (cells.completed >= 0)
    guessed &= ~np.isnan(cells.shown_chance)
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


def _forget_rejections(draft: Draft, items: Ints) -> None:
    rejections = draft.labels.rejections
    draft.set("rejections", np.flatnonzero(np.isin(rejections.item, items)), removed=True)


def _choose_options(draft: Draft, field: Field, rows: Ints, values: Ints, how: How) -> None:
    """A choice is a yes, and a no for each earlier choice. The other options need no record."""
    sheet = draft.labels.sheets[ATTRIBUTES]
    said = block(sheet.values, rows, field.terms)
    hows = block(sheet.hows, rows, field.terms)
    disputed = ChoiceCells(draft.labels, Estimates(), rows, field).hows == DISPUTED
    chosen = values[:, None] == np.arange(len(field.terms))
    wanted = np.where(values[:, None] >= 0, chosen, values[:, None]).astype(np.int8)
    news = chosen & ((said != YES) | (hows != how) | disputed[:, None])
    news |= (wanted == NO) & ((said == YES) | (hows == DISPUTED))
    news |= (wanted == OPEN) & (hows != 0)
    news |= (wanted == CANNOT_TELL) & (hows != UNSURE)
    settles = disputed & (values >= 0)
    for place in np.flatnonzero(news.any(axis=0)):
        for among, given_how in ((~settles, how), (settles, How.SETTLED)):
            written = news[:, place] & among
            term = field.terms[place]
            draft.answer(ATTRIBUTES, term, rows[written], wanted[written, place], given_how)


def answers_in(edit: Edit, labels: Labels) -> int:
    """How many answers an edit has brought, counting a choice as one. `labels` have the edit."""
    count = 0
    for record in edit.records:
        field = labels.fields.get(record.column) if record.what.has_items else None
        count += int((record.values >= (YES if field and field.is_choice else NO)).sum())
    for addition in edit.additions:
        if addition.table in ("category_answers", "items") and "category" in addition.columns:
            # An earlier answer may get its row only now.
            is_new = addition.columns.get("time", edit.time) == edit.time
            count += int(((addition.columns["category"] != NONE) & is_new).sum())
    return count
