"""Sets a file's values beside those that an export held."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Ints, Texts
from annotator.common.tasks import checkpoint
from annotator.exchange.written_cells import WrittenCells, WrittenColumn
from annotator.formats.files.spellings import number, respelt, spelt_values
from annotator.formats.shared.source import Source, SourceColumn
from annotator.labels.fields.field import option_name
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.tables import NONE, folded

OTHER = np.iinfo(np.int16).max
"""In place of a value that is none of the export's options."""
# A new column is a copy if it repeats this share of a column's estimates, and enough unusual ones.
COPIED_SHARE = 0.85
FEWEST_COPIED = 3


class ComparedColumn(NamedTuple):
    """One column of an export. Arrays are by the file's entries."""

    column: WrittenColumn
    written: Ints
    """OPEN also for an entry that the export lacks."""
    guessed: Bools
    said: Ints
    """What the file has, marked as an estimate or not."""
    marked: Bools
    is_known: Bools
    """Whether the export has the entry."""

    @property
    def same(self) -> Bools:
        return (self.said == self.written) & (self.said != OPEN)

    @property
    def changed(self) -> Bools:
        return (self.said != self.written) & (self.said != OPEN)


def source_places(source: Source, column: WrittenColumn) -> list[int]:
    """The places of the source's columns that stand for one of an export."""
    name = folded(column.name)
    return [
        place
        for place, own in enumerate(source.columns[column.what])
        if name == folded(own.group if column.options else own.name)
    ]


def compared_columns(
    written: WrittenCells, source: Source, row_names: Mapping[SheetKind, Texts]
) -> list[ComparedColumn]:
    """The export's columns that the file has too. `row_names` are the entries' in the project."""
    rows = _written_rows(written, source, row_names)
    marks = {(what, folded(name)): own for (what, name), own in source.marks.values.items()}
    columns = defaultdict(list)
    for what, listed in source.columns.items():
        for own in listed:
            for name in {folded(own.group), folded(own.name)}:
                columns[what, name].append(own)
    found = []
    for column in written.columns:
        checkpoint()
        key = column.what, folded(column.name)
        is_listed = not column.what.has_items and bool(source.tag_lists)
        if not (columns[key] or key in marks or column.is_category or is_listed):
            continue
        said = _said(column, source, columns[key], marks.get(key, {}))
        marked = np.zeros(len(said), bool)
        marked[list(marks.get(key, ()))] = True
        own_rows = rows[column.what]
        values = np.append(column.values, np.int8(OPEN))[own_rows]
        # Captions drop a comma from a tag, which then only seems to have been taken out.
        if is_listed and "," not in column.name:
            lists = np.array(source.tag_lists)
            said[lists[(said[lists] == OPEN) & (values[lists] == YES)]] = NO
        guessed = np.append(column.guessed, False)[own_rows]
        if not column.what.has_items:
            # A list has no place for a no.
            guessed &= (said != OPEN) | (values == YES)
        if (said != OPEN).any() or not column.is_category:
            found.append(ComparedColumn(column, values, guessed, said, marked, own_rows != NONE))
    return found


def copied_column(
    written: WrittenCells, source: Source, row_names: Mapping[SheetKind, Texts]
) -> tuple[str, str] | None:
    """A field of the file that is not the export's, and the export's whose estimates it repeats."""
    exported = {folded(column.name) for column in written.columns}
    new = defaultdict(list)
    for own in source.columns[ATTRIBUTES]:
        if not exported & {folded(own.group), folded(own.name)}:
            new[own.group or own.name].append(own)
    if not new or ATTRIBUTES not in written.rows:
        return None
    rows = _written_rows(written, source, row_names)[ATTRIBUTES]
    for column in (own for own in written.columns if own.what.has_items):
        guessed = np.append(column.guessed, False)[rows]
        guesses = column.values[rows[guessed]]
        is_usual = guesses == np.bincount(guesses, minlength=1).argmax()
        # Any rare field agrees with another in most cells, so the unusual ones must agree too.
        for name, parts in new.items() if np.count_nonzero(~is_usual) >= FEWEST_COPIED else ():
            checkpoint()
            same = _said(column._replace(name=name), source, parts, {})[guessed] == guesses
            if min(same[is_usual].mean(), same[~is_usual].mean()) >= COPIED_SHARE:
                return name, column.name
    return None


def _written_rows(
    written: WrittenCells, source: Source, row_names: Mapping[SheetKind, Texts]
) -> dict[SheetKind, Ints]:
    """Each entry's row in the export, or NONE."""
    rows = {}
    for what, names in written.rows.items():
        places = {name: place for place, name in enumerate(names)}
        spelt = (entry.id if what.has_items else entry.image for entry in source.entries)
        pairs = zip(spelt, row_names[what], strict=True)
        rows[what] = np.array([places.get(own, places.get(name, NONE)) for own, name in pairs], int)
    return rows


def _said(
    column: WrittenColumn, source: Source, own: list[SourceColumn], marked: dict[int, str]
) -> Ints:
    places = {folded(option): value for value, option in enumerate(column.options)}

    @cache
    def value_of(text: str) -> int:
        if column.options:
            return places.get(folded(respelt(text, column.options)), OTHER) if text else OPEN
        if 0 < number(text) < 1:
            return int(number(text) >= 0.5)
        return max(int(spelt_values([text])[0]), OPEN)

    said = np.full(len(source.entries), OPEN, np.int16)
    if column.is_category:
        said[:] = [value_of(entry.category) for entry in source.entries]
    for part in own:
        if not column.options:
            said[part.entries] = np.maximum(part.values, OPEN)
        elif part.group:
            said[part.entries[part.values == YES]] = value_of(option_name(part.group, part.name))
    said[list(marked)] = list(map(value_of, marked.values()))
    return said
