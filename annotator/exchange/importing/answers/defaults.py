"""Leaves open the values that a tool wrote although nobody chose them."""

import numpy as np

from annotator.common.arrays import Bools
from annotator.common.wording import counted, first_few
from annotator.exchange.importing.options import Defaults
from annotator.formats.shared.source import Source
from annotator.labels.kinds import SheetKind
from annotator.labels.records import NO, OPEN


def untouched_defaults(source: Source, what: SheetKind) -> list[Bools]:
    """For each column of a sheet, which of its values show no sign of a person's work.

    A default counts as chosen if the file has another value somewhere in that field. In a tool
    that hides a shape's fields until they are opened, its shape must have one too. A field that
    only one shape has goes by that shape.
    """
    columns = source.columns[what]
    worked_fields = set()
    worked_entries = np.zeros(len(source.entries), bool)
    for column in columns:
        is_chosen = (column.values >= NO) & ~column.is_default
        worked_entries[column.entries[is_chosen]] = True
        if is_chosen.any():
            worked_fields.add(column.group or column.name)
    found = []
    for column in columns:
        is_worked = (column.group or column.name) in worked_fields
        is_seen = np.full(len(column.entries), is_worked or len(column.entries) == 1)
        if source.has_defaults == "by shape" or not is_worked:
            is_seen &= worked_entries[column.entries]
        found.append(column.is_default & ~is_seen & (source.has_defaults != "no"))
    return found


def open_defaults(source: Source, choice: Defaults) -> list[str]:
    """Make default values open in the source, and return a warning if nobody asked for that."""
    cells = set[tuple[str, int]]()
    for what, columns in source.columns.items() if choice != "answers" else ():
        if choice == "auto":
            masks = untouched_defaults(source, what)
        else:
            masks = [column.is_default for column in columns]
        for place, (column, mask) in enumerate(zip(columns, masks, strict=True)):
            if len(entries := column.entries[mask]):
                columns[place] = column.saying(entries, OPEN)
                cells.update((column.group or column.name, entry) for entry in entries.tolist())
    if not cells or choice != "auto":
        return []
    names = first_few(sorted({name for name, _ in cells}))
    return [
        f"{counted(len(cells), 'value')} left open, being the tool's default with no sign that "
        f"anybody chose it: {names}. To take them, import with --defaults answers, or say so in "
        "the preview."
    ]
