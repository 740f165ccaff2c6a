"""A source's columns as answers. They never overrule a person."""

import numpy as np

from annotator.common.arrays import Ints, padded
from annotator.exchange.importing.answers.disagreements import Clashes
from annotator.formats.shared.source import SourceColumn
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import SheetKind
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES, How


def import_answers(
    draft: Draft,
    what: SheetKind,
    columns: list[SourceColumn],
    targets: list[int],
    rows: Ints,
    absent_is_no: bool,
    overrule: bool,
) -> Clashes:
    """Add a source's columns to the draft as imported answers.

    `targets` are the columns' terms, and `rows` the entries' rows.
    """
    sheet = draft.labels.sheets[what]
    size = draft.size(what.row_table)
    clashes = Clashes()
    for target, column in zip(targets, columns, strict=True):
        current = before = np.full(size, OPEN, np.int8)
        personal = np.zeros(size, bool)
        if target < sheet.values.shape[1]:
            current = padded(sheet.values[:, target], (size,), OPEN)
            before = padded(sheet.imported_by(draft.edit.author, target), (size,), OPEN)
            personal = padded(sheet.hows[:, target], (size,), 0) > How.IMPORTED
        # The spare last place takes entries that have no row.
        said = np.full(size + 1, OPEN, np.int8)
        # All noes would break a choose-one group, so there silence says nothing.
        if absent_is_no and not column.group:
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
        clashes.with_people |= {(name, column.group or column.name) for name in names}
    return clashes
