"""Brings another project's work into this one, as one edit.

Answers all come along. For anything else, such as a name or a box, the later change wins.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annotator.common.arrays import Array, Bools, Floats, Ints
from annotator.common.wording import first_few
from annotator.labels.clues.hints import HINTS
from annotator.labels.edit import Addition, Change, Vectors
from annotator.labels.edits.draft import Draft
from annotator.labels.edits.rule_operations import refuse_contradictions
from annotator.labels.fields.details import TABLE
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import (
    ATTRIBUTES,
    TABLES,
    TAGS,
    VOCABULARIES,
    TableName,
    Vocabulary,
    sheet_of,
)
from annotator.labels.labels import Labels
from annotator.labels.merge.change_times import ChangeTimes
from annotator.labels.merge.pairing import pair_rows
from annotator.labels.natives import native, with_native
from annotator.labels.records import replaced_keys
from annotator.labels.tables import BOX_FIELDS, NONE

REFERS: dict[str, TableName] = {
    "image": "images",
    "choice": "choices",
    "category": "categories",
    "tag": TAGS,
    "attribute": ATTRIBUTES,
    "implied": ATTRIBUTES,
    "option": ATTRIBUTES,
    "item": "items",
}
TOGETHER = ((*BOX_FIELDS, "shape"), ("width", "height"))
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


def with_both_clues(later: str, earlier: str) -> str:
    """The later of two `extra` fields, with the details and hints that only the earlier has."""
    for key in (TABLE, HINTS):
        if (own := native(earlier, key)).keys() - native(later, key).keys():
            later = with_native(later, key, own | native(later, key))
    return later


class Merger:
    """Fills in a draft with another project's work, as soon as it is constructed."""

    def __init__(self, draft: Draft, change_times: ChangeTimes, other: OtherProject) -> None:
        self._draft = draft
        self._change_times = change_times
        self._other = other
        self.pairs = pair_rows(draft.labels, other.labels)
        self.warnings: list[str] = []
        for table in TABLES:
            self._add_rows(table)
            self._merge_fields(table)
        for vocabulary in VOCABULARIES:
            self._add_records(vocabulary)
        self._move_pins()
        refuse_contradictions(draft)
        self._add_vectors()

    def _theirs(self, table: TableName, field: str) -> Array:
        """A field of the other project's table, with its paths and row numbers turned into ours."""
        values = getattr(self._other.labels.table(table), field)
        if field == "path":
            return np.array(list(map(self._other.rebase, values)), object)
        if target := table if field == "merged_into" else REFERS.get(field):
            # Counted from the end, these two stand for themselves.
            return np.append(self.pairs[target], [CATEGORY_FIELD, NONE])[values]
        return values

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
        ours = self._draft.preview(table)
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
            if table == "items" and fields[0] in ("note", "x"):
                unseen = ~np.isin(our_time, list(self._other.change_times.seen)) & ~np.isin(
                    their_time, list(self._change_times.seen)
                )
                if len(ids := self._draft.labels.items.id[rows[differs & unseen]]):
                    noun = "box" if fields[0] == "x" else fields[0]
                    names = first_few(ids.tolist())
                    self.warnings.append(f"Both changed the {noun} of {names}. One change stands.")
            if fields == ("extra",) and table in ("items", "images"):
                for place in np.flatnonzero(differs).tolist():
                    pair = old[0][place], new[0][place]
                    new[0][place] = with_both_clues(*(pair[::-1] if wins[place] else pair))
                wins = wins | (old[0] != new[0])
                their_time = np.maximum(our_time, their_time)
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
        return bool(first == first and first != empty), str([column[place] for column in values])

    def _change(
        self, table: TableName, field: str, rows: Ints, old: Array, new: Array, times: Floats
    ) -> None:
        if len(rows):
            self._draft.edit.changes.append(Change(table, field, rows, old, new, times))
            self._change_times.note(table, field, rows, times)

    def _add_records(self, what: Vocabulary) -> None:
        """Add the answers that only they have."""
        items = self.pairs[sheet_of(what).row_table]
        columns = np.append(self.pairs[what], NONE)
        known = defaultdict(list)
        for record in self._draft.labels.sheet(what).log:
            known[record.key, record.column].append(record.rows)
        for records in self._other.labels.sheet(what).families.values():
            for record, replaces in zip(records, replaced_keys(records), strict=True):
                rows = items[record.rows]
                column = int(columns[record.column])
                new = np.flatnonzero(
                    ~np.isin(rows, np.concatenate([[NONE], *known[record.key, column]]))
                )
                if len(new := new[np.argsort(rows[new])]):
                    cells: dict[str, Any] = {"rows": rows[new], "values": record.values[new]}
                    self._draft.edit.records.append(
                        replace(record, column=column, replaces=replaces, **cells)
                    )

    def _move_pins(self) -> None:
        """One side may have pinned a tag that the other has merged into another."""
        tags = self._draft.preview("pins").tag
        survivors = self._draft.preview(TAGS).survivor[tags]
        rows = np.flatnonzero(survivors != NONE)
        self._draft.set("pins", rows, tag=survivors[rows])

    def _add_vectors(self) -> None:
        ours = self._draft.labels.vectors
        wanted = {t: np.append(np.ones(self._draft.size(t), bool), False) for t in TABLES}
        for block in ours:
            wanted[block.table][block.rows] = False
        for block in self._other.labels.vectors:
            rows = self.pairs[block.table][block.rows]
            if (new := wanted[block.table][rows]).any() and block.width == [block, *ours][-1].width:
                self._draft.edit.vectors.append(Vectors(block.table, rows[new], block.read()[new]))
