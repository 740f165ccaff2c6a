"""Takes in answers that were asked again. They alone may replace what a person has said."""

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.wording import counted, first_few
from annotator.formats.shared.source import SecondLook
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.field_answers import choose
from annotator.labels.estimates import Estimates
from annotator.labels.records import CANNOT_TELL, OPEN, How
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import FieldCells


def import_second_looks(draft: Draft, looks: list[SecondLook], item_rows: Ints) -> list[str]:
    """Record each look whose earlier answer still stands, and return warnings.

    `item_rows` has each entry's item.
    """
    labels = draft.labels
    title = draft.edit.title
    overtaken = []
    withdrawn = 0
    for key in dict.fromkeys(look.key for look in looks):
        field = labels.fields[key]
        entries, _, earlier, values = np.array([look for look in looks if look.key == key]).T
        rows = item_rows[entries]
        known = (rows != NONE) & (rows < len(labels.items))
        current = np.full(len(rows), OPEN)
        current[known] = FieldCells(labels, Estimates(), rows[known], np.array([key])).answers[:, 0]
        stands = (current == earlier) & (current != OPEN)
        choose(draft, field, rows[stands], values[stands], How.CHECKED)
        withdrawn += int((values[stands] == CANNOT_TELL).sum())
        differs = known & ~stands & (current != np.maximum(values, OPEN))
        overtaken += [f"{name} ({field.name})" for name in labels.items.id[rows[differs]]]
    draft.edit.title = title
    warnings = []
    if withdrawn:
        warnings.append(f"“Can't tell” takes the place of {counted(withdrawn, 'earlier answer')}.")
    if overtaken:
        warnings.append(
            f"{counted(len(overtaken), 'second look')} skipped, since the answer to check is no "
            f"longer the project's: {first_few(overtaken)}."
        )
    return warnings
