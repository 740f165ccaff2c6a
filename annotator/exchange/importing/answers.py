"""A source's columns as answers. They never overrule a person."""

import numpy as np

from annotator.common.arrays import Ints, padded
from annotator.common.wording import counted, first_few
from annotator.formats.shared.source import SourceColumn
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import SheetKind
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES, How
from annotator.labels.tables import NONE


def import_answers(
    draft: Draft,
    what: SheetKind,
    columns: list[SourceColumn],
    targets: list[int],
    rows: Ints,
    absent_is_no: bool,
    defaults_open: bool,
) -> list[str]:
    """Add a source's columns to the draft as imported answers, and return warnings.

    `targets` are the columns' terms, and `rows` the entries' rows.
    """
    sheet = draft.labels.sheets[what]
    size = draft.size(what.row_table)
    clashes = []
    homeless = 0
    replaced = 0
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
        values = column.values
        if defaults_open and column.defaults is not None:
            values = np.where(column.defaults, OPEN, values)
        for value in (OPEN, CANNOT_TELL, NO, YES):
            said[rows[column.entries[values == value]]] = value
        homeless += int((rows[column.entries] == NONE).sum())
        said = said[:-1]
        said[(said == CANNOT_TELL) & (current != OPEN)] = OPEN
        fresh = np.flatnonzero((said != OPEN) & (said != before))
        draft.answer(what, target, fresh, said[fresh], How.IMPORTED)
        others = ~personal & (current != OPEN) & (current != before)
        replaced += int((others & (said != current))[fresh].sum())
        for row in np.flatnonzero(personal & (said != OPEN) & (said != current)):
            clashes.append(f"{draft.labels.row_names(what)[row]} ({column.name})")
    warnings = []
    if clashes:
        count = counted(len(clashes), "cell")
        warnings.append(
            f"The file disagrees with a person, whose answer stays, in {count}: "
            f"{first_few(clashes)}."
        )
    if replaced:
        warnings.append(
            f"It replaces {counted(replaced, 'answer')} that other files gave differently."
        )
    if homeless:
        warnings.append(f"{counted(homeless, 'tag')} skipped, on rows that have no image.")
    return warnings
