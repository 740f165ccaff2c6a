"""Takes in answers that were asked again. They alone may replace what a person has said."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.wording import counted, first_few
from annotator.formats.shared.source import SecondLook
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.field_answers import give
from annotator.labels.kinds import SheetKind
from annotator.labels.records import CANNOT_TELL, OPEN, How
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import answers_at


def import_second_looks(
    draft: Draft, looks: list[SecondLook], entry_rows: Mapping[SheetKind, Ints]
) -> list[str]:
    """Record each look whose earlier answer still stands, and return warnings.

    `entry_rows` has each entry's item, and its image.
    """
    labels = draft.labels
    title = draft.edit.title
    by_column = defaultdict(list)
    for look in looks:
        by_column[look.what, look.key].append((look.entry, look.earlier, look.value))
    overtaken = []
    withdrawn = 0
    for (what, key), own in by_column.items():
        entries, earlier, values = np.array(own).T
        rows = entry_rows[what][entries]
        names = labels.row_names(what)
        known = (rows != NONE) & (rows < len(names))
        current = np.full(len(rows), OPEN)
        current[known] = answers_at(labels, what, rows[known], np.full(known.sum(), key))
        stands = (current == earlier) & (current != OPEN)
        give(draft, what, key, rows[stands], values[stands], How.CHECKED)
        withdrawn += int((values[stands] == CANNOT_TELL).sum())
        differs = known & ~stands & (current != np.maximum(values, OPEN))
        overtaken += [f"{name} ({labels.value_name(what, key)})" for name in names[rows[differs]]]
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
