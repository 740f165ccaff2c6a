"""Lets the answers of different files stand side by side, and says where they clash."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from annotator.common.wording import counted, first_few
from annotator.labels.edits.draft import Draft
from annotator.labels.kinds import SheetKind
from annotator.labels.records import DISPUTED, How, resolve


@dataclass
class Clashes:
    """The cells in which a file differs from others, each as a row's name and a field's."""

    with_people: set[tuple[str, str]] = field(default_factory=set)
    with_files: set[tuple[str, str]] = field(default_factory=set)

    def add(self, others: "Clashes") -> None:
        self.with_people |= others.with_people
        self.with_files |= others.with_files

    @property
    def warnings(self) -> list[str]:
        found = []
        if self.with_people:
            cells = _listed(self.with_people)
            found.append(f"The file disagrees with a person, whose answer stays, in {cells}.")
        if self.with_files:
            found.append(
                f"Imported answers disagree in {_listed(self.with_files)}. Settle them under "
                "Disagreements, or import with --replace to let this file win."
            )
        return found


def _listed(cells: set[tuple[str, str]]) -> str:
    names = [f"{row} ({name})" for row, name in sorted(cells)]
    return f"{counted(len(cells), 'cell')}: {first_few(names)}"


def stand_beside(draft: Draft, what: SheetKind, is_shared: bool, overrule: bool) -> Clashes:
    """Have the draft's imported answers replace only their own author's, as after a merge.

    `is_shared` says that several authors in the file have answered the same rows. With
    `overrule`, they replace all that was imported before.
    """
    sheet = draft.labels.sheets[what]
    records = draft.edit.records
    news = defaultdict(list)
    for place, record in enumerate(records):
        if record.what != what or record.how != How.IMPORTED:
            continue
        is_own = np.zeros(draft.size(what.row_table), bool)
        is_own[record.rows] = True
        earlier = [
            old
            for old in sheet.records(record.column)
            if old.how == How.IMPORTED and is_own[old.rows].any()
        ]
        keys = [old.key for old in earlier if overrule or old.author == record.author]
        if is_shared or len(keys) < len(earlier):
            records[place] = replace(record, replaces=np.array(keys, np.int64))
            news[record.column].append(records[place])
    if not news:
        return Clashes()
    clashes = Clashes()
    terms = draft.preview(what, draft.labels.terms(what))
    rows = draft.preview(what.row_table, draft.labels.table(what.row_table))
    names = getattr(rows, "id" if what.has_items else "name")
    for column, own in news.items():
        hows = resolve([*sheet.records(column), *own], len(names))[1]
        said = np.concatenate([record.rows for record in own])
        name = terms.group[column] or terms.name[column]
        clashes.with_files |= {(row, name) for row in names[said[hows[said] == DISPUTED]]}
    return clashes
