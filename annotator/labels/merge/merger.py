"""Brings another project's work into this one, as one edit.

Answers all come along. For anything else, such as a name or a box, the later change wins.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annotator.common.arrays import Array, Bools, Floats, Ints
from annotator.common.wording import counted, first_few
from annotator.labels.edit import Addition, Change, Vectors
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.rule_operations import refuse_contradictions
from annotator.labels.kinds import ATTRIBUTES, TAGS, VOCABULARIES, SheetKind, TableName, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.merge.change_times import ChangeTimes
from annotator.labels.merge.pairing import pair_rows
from annotator.labels.records import How, replaced_keys
from annotator.labels.tables import BOX_FIELDS, NONE, folded

# The order of merging: each table comes after those that it refers to.
ORDER: tuple[TableName, ...] = (
    "images",
    ATTRIBUTES,
    "categories",
    TAGS,
    "items",
    "pins",
    "rules",
    "rejections",
    "sources",
    "category_answers",
    "conditions",
    "guidelines",
    "examples",
    "dismissals",
)
REFERS: dict[str, TableName] = {
    "image": "images",
    "category": "categories",
    "tag": TAGS,
    "attribute": ATTRIBUTES,
    "implied": ATTRIBUTES,
    "option": ATTRIBUTES,
    "item": "items",
}
CATEGORY = ("category", "category_how")
TOGETHER = ((*BOX_FIELDS, "shape"), CATEGORY, ("width", "height"))
# Fields that are never merged, since each copy of a project has its own.
LOCAL = ("key", "id", "path", "source", "batch")


@dataclass(frozen=True)
class OtherProject:
    """A project whose work is to be merged into this one."""

    name: str
    labels: Labels
    change_times: ChangeTimes
    rebase: Callable[[str], str]
    """Turns one of its paths into one of ours."""
    only: dict[TableName, Bools] | None = None
    """The images and items to take; by default all."""


class Merger:
    """Fills in a draft with another project's work, as soon as it is constructed."""

    def __init__(self, draft: Draft, change_times: ChangeTimes, other: OtherProject) -> None:
        self._draft = draft
        self._change_times = change_times
        self._other = other
        self.pairs = pair_rows(draft.labels, other.labels)
        self.warnings: list[str] = []
        for table in ORDER:
            self._add_rows(table)
            self._merge_fields(table)
        for vocabulary in VOCABULARIES:
            self._part_namesakes(vocabulary)
        self._drop_deleted_categories()
        refuse_contradictions(draft)
        for what in SheetKind:
            self._add_records(what)
        self._add_vectors()

    def _theirs(self, table: TableName, field: str) -> Array:
        """A field of the other project's table, with its paths and row numbers turned into ours."""
        values = getattr(self._other.labels.table(table), field)
        if field == "path":
            return np.array(list(map(self._other.rebase, values)), object)
        return np.append(self.pairs[REFERS[field]], NONE)[values] if field in REFERS else values

    def _add_rows(self, table: TableName) -> None:
        """Add the rows that only they have, as removed. Merging `removed` brings them to life."""
        theirs = self._other.labels.table(table)
        pairs = self.pairs[table]
        columns = {field: self._theirs(table, field) for field in theirs.DEFAULTS}
        wanted = (pairs == NONE) & (self._other.only or {}).get(table, np.True_)
        for field in columns.keys() & REFERS.keys():
            wanted &= (columns[field] != NONE) | (getattr(theirs, field) == NONE)
        if not (count := int(wanted.sum())):
            return
        pairs[wanted] = self._draft.size(table) + np.arange(count)
        columns = {field: values[wanted] for field, values in columns.items()}
        if name := {"items": "id", "images": "name"}.get(table):
            ours = self._draft.labels.table(table)
            taken = set(getattr(ours, name)[ours.live()])
            columns[name][:] = [
                f"{self._other.name}/{n}" if n in taken else n for n in columns[name]
            ]
        columns["removed"] = np.ones(count, bool)
        self._draft.edit.additions.append(
            Addition(table, pairs[wanted], {f: theirs.array(f, v) for f, v in columns.items()})
        )

    def _merge_fields(self, table: TableName) -> None:
        ours = self._draft.preview(table, self._draft.labels.table(table))
        paired = np.flatnonzero(self.pairs[table] != NONE)
        rows = self.pairs[table][paired]
        left = [f for f in ours.DEFAULTS if f not in LOCAL]
        if table == "images":
            left.remove("name")
        while left:
            fields = next((g for g in TOGETHER if left[0] in g and set(g) <= set(left)), (left[0],))
            left = [field for field in left if field not in fields]
            old = [getattr(ours, field)[rows] for field in fields]
            new = [self._theirs(table, field)[paired] for field in fields]
            our_time = self._change_times.of(table, fields, rows)
            their_time = self._other.change_times.of(table, fields, paired)
            differs = np.any(
                [(a != b) & ((a == a) | (b == b)) for a, b in zip(old, new, strict=True)], axis=0
            )
            wins = their_time > our_time
            for place in np.flatnonzero(differs & (their_time == our_time)).tolist():
                wins[place] = self._rank(table, fields, new, place) > self._rank(
                    table, fields, old, place
                )
            if fields == CATEGORY:
                # As everywhere, a file does not overrule a person.
                wins |= (new[1] > How.IMPORTED) & (old[1] == How.IMPORTED)
                wins &= (new[1] != How.IMPORTED) | (old[1] <= How.IMPORTED)
            if table == "items" and fields[0] in ("category", "note", "x"):
                unseen = ~np.isin(our_time, list(self._other.change_times.seen)) & ~np.isin(
                    their_time, list(self._change_times.seen)
                )
                if fields == CATEGORY:
                    # Items that each side imported on its own have no time to go by.
                    unseen |= (our_time == their_time) & (old[0] != NONE) & (new[0] != NONE)
                if len(ids := self._draft.labels.items.id[rows[differs & unseen]]):
                    noun = "box" if fields[0] == "x" else fields[0]
                    names = first_few(ids.tolist())
                    self.warnings.append(f"Both changed the {noun} of {names}. One change stands.")
            for field, before, after in zip(fields, old, new, strict=True):
                self._change(table, field, rows[wins], before[wins], after[wins], their_time[wins])

    def _rank(
        self, table: TableName, fields: tuple[str, ...], values: list[Array], place: int
    ) -> Any:
        """A sort key that picks between values set at the same time, or changed by neither side.

        Any value beats none, and the rest go by their text.
        """
        first = values[0][place]
        empty = self._draft.labels.table(table).DEFAULTS[fields[0]]
        if fields[0] in ("position", "removed"):
            return 0
        if fields == CATEGORY and first != NONE:
            return True, self._draft.preview("categories", self._draft.labels.categories).name[
                first
            ]
        return bool(first == first and first != empty), str([column[place] for column in values])

    def _change(
        self, table: TableName, field: str, rows: Ints, old: Array, new: Array, times: Floats
    ) -> None:
        if len(rows):
            self._draft.edit.changes.append(Change(table, field, rows, old, new, times))
            self._change_times.note(table, field, rows, times)

    def _part_namesakes(self, vocabulary: Vocabulary) -> None:
        """Number the terms that share a name after the merge.

        One side may have renamed a term to what the other called a new one.
        """
        terms = self._draft.preview(vocabulary, self._draft.labels.terms(vocabulary))
        by_name = defaultdict(list)
        for row in sorted(terms.live(), key=lambda row: terms.key[row]):
            by_name[folded(terms.name[row])].append(row)
        for _, *others in by_name.values():
            for number, row in enumerate(others, 2):
                rows = np.array([row])
                name = f"{terms.name[row]} ({number})"
                times = self._change_times.of(vocabulary, ("name",), rows) + 1e-3
                self._change(
                    vocabulary, "name", rows, terms.name[rows], np.array([name], object), times
                )
                self.warnings.append(f"Two {vocabulary} had the same name, so one is now “{name}”.")

    def _drop_deleted_categories(self) -> None:
        labels = self._draft.labels
        items = self._draft.preview("items", labels.items)
        deleted = np.append(self._draft.preview("categories", labels.categories).removed, False)
        rows = np.flatnonzero(deleted[items.category])
        times = self._change_times.of("items", CATEGORY, rows)
        for field, empty in zip(CATEGORY, (NONE, 0), strict=True):
            self._change(
                "items", field, rows, getattr(items, field)[rows], np.full(len(rows), empty), times
            )

    def _add_records(self, what: SheetKind) -> None:
        table = what.row_table
        labels = self._draft.labels
        hidden = 0
        gone = self._draft.preview(table, labels.table(table)).removed
        deleted = self._draft.preview(what, labels.terms(what)).removed
        for theirs, column in enumerate(self.pairs[what].tolist()):
            known = defaultdict(list)
            for record in labels.sheets[what].records(column):
                known[record.key].append(record.rows)
            records = self._other.labels.sheets[what].records(theirs)
            for record, replaces in zip(records, replaced_keys(records), strict=True):
                rows = self.pairs[table][record.rows]
                new = np.flatnonzero(~np.isin(rows, np.concatenate([[NONE], *known[record.key]])))
                if len(new := new[np.argsort(rows[new])]):
                    cells: dict[str, Any] = {"rows": rows[new], "values": record.values[new]}
                    self._draft.edit.records.append(
                        replace(record, column=column, replaces=replaces, **cells)
                    )
                    hidden += int((gone[rows[new]] | deleted[column]).sum())
        if hidden and not self._other.only:
            self.warnings.append(
                f"{counted(hidden, 'answer')} kept but not shown, being on something deleted."
            )

    def _add_vectors(self) -> None:
        ours = self._draft.labels.vectors
        wanted = {t: np.append(np.ones(self._draft.size(t), bool), False) for t in ORDER}
        for block in ours:
            wanted[block.table][block.rows] = False
        for block in self._other.labels.vectors:
            rows = self.pairs[block.table][block.rows]
            if (new := wanted[block.table][rows]).any() and block.width == [block, *ours][-1].width:
                self._draft.edit.vectors.append(Vectors(block.table, rows[new], block.read()[new]))
