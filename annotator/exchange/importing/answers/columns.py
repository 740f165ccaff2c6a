"""A source's columns as answers. They never overrule a person."""

from collections import defaultdict

import numpy as np

from annotator.common.arrays import Ints, padded
from annotator.exchange.importing.answers.choices import Claims, import_choice
from annotator.exchange.importing.answers.disagreements import NamedCell
from annotator.formats.shared.source import Source, SourceColumn
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.kinds import SheetKind
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES, How
from annotator.labels.sheet import Sheet
from annotator.labels.tables import NONE


def import_answers(
    draft: Draft,
    what: SheetKind,
    columns: list[SourceColumn],
    targets: list[int],
    rows: Ints,
    absent_is_no: bool,
    overrule: bool,
) -> set[NamedCell]:
    """Add a source's columns to the draft as imported answers.

    `targets` are the columns' terms, and `rows` the entries' rows. Returns the cells in which they
    differ from a person's answer.
    """
    sheet = draft.labels.sheets[what]
    size = draft.size(what.row_table)
    terms = draft.preview(what)
    clashes = set[NamedCell]()
    choices = defaultdict(list)
    for target, column in zip(targets, columns, strict=True):
        if terms.group[target]:
            own = rows[column.entries], np.full(len(column.entries), target), column.values
            choices[terms.group[target]].append(own)
            continue
        current = before = np.full(size, OPEN, np.int8)
        personal = np.zeros(size, bool)
        if target < sheet.values.shape[1]:
            current = padded(sheet.values[:, target], (size,), OPEN)
            before = padded(_said_before(sheet, draft.edit.author, target), (size,), OPEN)
            personal = padded(sheet.hows[:, target], (size,), 0) > How.IMPORTED
        # The spare last place takes entries that have no row.
        said = np.full(size + 1, OPEN, np.int8)
        if absent_is_no:
            # Silence fills gaps and corrects this author's files; it overrules nobody else.
            said[rows] = NO
            said[:-1][(current != OPEN) & (before == OPEN)] = OPEN
        for value in (OPEN, CANNOT_TELL, NO, YES):
            said[rows[column.entries[column.values == value]]] = value
        said = said[:-1]
        said[(said == CANNOT_TELL) & (current != OPEN)] = OPEN
        is_news = (said != before) | (overrule & ~personal & (np.maximum(said, OPEN) != current))
        fresh = np.flatnonzero((said != OPEN) & is_news)
        draft.answer(what, target, fresh, said[fresh], How.IMPORTED)
        differing = np.flatnonzero(personal & (said != OPEN) & (said != current))
        names = draft.labels.row_names(what)[differing]
        clashes |= {(name, column.name) for name in names}
    for name, parts in choices.items():
        claims = Claims(*map(np.concatenate, zip(*parts, strict=True)))
        option = next(row for row in terms.live().tolist() if terms.group[row] == name)
        clashes |= import_choice(draft, what, option, name, claims, overrule)
    return clashes


def import_categories(
    draft: Draft, source: Source, categories: Ints, rows: Ints, overrule: bool
) -> set[NamedCell]:
    """`categories` and `rows` are the entries', and NONE where there is none."""
    values = np.where(categories == NONE, OPEN, YES)
    values[source.unsure_categories] = CANNOT_TELL
    claims = Claims(rows, categories, values)
    return import_choice(draft, "categories", NONE, CATEGORY_NAME, claims, overrule)


def _said_before(sheet: Sheet, author: str, column: int) -> Ints:
    """Per row, what this author's files last said."""
    said = np.full(len(sheet.values), OPEN, np.int8)
    for record in sheet.records(column):
        if (record.how, record.author, record.column) == (How.IMPORTED, author, column):
            said[record.rows] = record.values
    return said
