"""Lets the answers of different files stand side by side, and says where they clash."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from annotator.common.arrays import among
from annotator.common.wording import counted, first_few
from annotator.labels.edits.draft import Draft
from annotator.labels.fields.field import CATEGORY_NAME
from annotator.labels.fields.resolution import resolve
from annotator.labels.kinds import ATTRIBUTES, Vocabulary, sheet_of
from annotator.labels.records import DISPUTED, CellRecords, How, Record
from annotator.labels.tables import NONE, Terms

NamedCell: TypeAlias = tuple[str, str]
"""A row's name, and a field's."""


def clash_warnings(with_people: set[NamedCell], with_files: set[NamedCell]) -> Iterator[str]:
    """On the cells in which a file differs from others."""
    if with_people:
        yield f"The file disagrees with a person, whose answer stays, in {_listed(with_people)}."
    if with_files:
        yield (
            f"Imported answers disagree in {_listed(with_files)}. Settle them under "
            "Disagreements, or import with --replace to let this file win."
        )


def _listed(cells: set[NamedCell]) -> str:
    names = [f"{row} ({name})" for row, name in sorted(cells)]
    return f"{counted(len(cells), 'cell')}: {first_few(names)}"


def stand_beside(draft: Draft, what: Vocabulary, is_shared: bool, overrule: bool) -> set[NamedCell]:
    """Have the draft's imported answers replace only their own author's, as after a merge.

    `is_shared` says that several authors in the file have answered the same rows. With
    `overrule`, they replace all that was imported before. Returns the disputed cells.
    """
    sheet = draft.labels.sheet(what)
    terms = draft.preview(what)
    table = sheet_of(what).row_table
    records = draft.edit.records
    by_field = defaultdict(list)
    for place, record in enumerate(records):
        if record.what == what and record.how == How.IMPORTED:
            by_field[_field_name(terms, record)].append(place)
    clashes = set[NamedCell]()
    for name, places in by_field.items():
        column = records[places[0]].column
        if is_option := what == ATTRIBUTES and terms.choice[column] != NONE:
            # An option that is new has no family yet, but the first one does.
            column = int(np.argmax(terms.choice == terms.choice[column]))
        family = sheet.records(column)
        earlier = [old for old in family if old.how == How.IMPORTED]
        authors = {own.author for own in (*earlier, *(records[place] for place in places))}
        if not is_shared and (overrule or not earlier or len(authors) == 1):
            continue
        said = CellRecords.of(earlier)
        for place in places:
            record = records[place]
            met = np.unique(said.records[among(said.rows, record.rows, draft.size(table))])
            keys = [
                old.key
                for old in map(earlier.__getitem__, met)
                if (overrule or old.author == record.author)
                and (record.whole or old.column == record.column)
            ]
            records[place] = replace(record, replaces=np.array(keys, np.int64))
        news = [records[place] for place in places]
        shown = resolve([*family, *news], terms.survivor, is_option or what == "categories")
        disputed = np.intersect1d(shown.rows[shown.hows == DISPUTED], CellRecords.of(news).rows)
        if len(disputed):
            rows = draft.preview(table)
            names = getattr(rows, "id" if table == "items" else "name")
            clashes |= {(row, name) for row in names[disputed]}
    return clashes


def _field_name(terms: Terms, record: Record) -> str:
    if record.what == "categories":
        return CATEGORY_NAME
    return terms.group[record.column] or terms.name[terms.survivor[record.column]]
