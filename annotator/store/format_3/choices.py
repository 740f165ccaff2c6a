"""Gives choices rows of their own, in place of a shared name, and merged options a pointer."""

import sqlite3

import numpy as np

from annotator.common.arrays import Array, Floats, Ints
from annotator.labels.fields.field import CATEGORY_FIELD, CATEGORY_NAME, option_name
from annotator.labels.tables import NONE
from annotator.store.format_3.log import (
    LoggedEdit,
    OldTable,
    add_field,
    derived_key,
    drop_fields,
    logged_edits,
    write_change,
    write_row,
)


class Pointers:
    """Finds the edits that merged options. They removed one, and only their titles say why."""

    def __init__(self, db: sqlite3.Connection, terms: OldTable) -> None:
        self._db = db
        self._terms = terms
        self.merges: list[tuple[int, int, int]] = []
        """Each one's edit, the term that went, and the term that took it in."""
        self._removed: dict[int, bool] = {}

    def take(self, edit: LoggedEdit, changed: Ints) -> None:
        terms = self._terms
        labels = (
            list(map(option_name, terms["group"], terms["name"])) if edit.merges_options else []
        )
        for gone in changed[terms["removed"][changed]].tolist() if labels else ():
            rivals = np.flatnonzero((terms["group"] == terms["group"][gone]) & ~terms["removed"])
            for kept in rivals.tolist():
                if edit.title == f"merge “{labels[gone]}” into “{labels[kept]}”":
                    write_change(self._db, edit, terms.name, "merged_into", [gone], [NONE], [kept])
                    self.merges.append((edit.number, gone, kept))
                    self._removed[gone] = True
        # A merged term is not removed, unless the one that took it in is.
        wanted: dict[int, bool] = {}
        for _, gone, kept in reversed(self.merges):
            wanted[gone] = wanted.get(kept, bool(terms["removed"][kept]))
            now = bool(terms["removed"][gone]) if gone in changed else self._removed[gone]
            if now != wanted[gone]:
                # Just after the removal, which parts that were split off since have a copy of.
                times = [edit.time + 1e-3]
                write_change(
                    self._db, edit, terms.name, "removed", [gone], [now], [wanted[gone]], times
                )
        self._removed = wanted


class ChoiceMigration:
    """Rewrites the terms, and the tables that named choices, as soon as it is constructed."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._old = old = OldTable(db, "attributes", "name", "group")
        self._names: list[str] = []
        self._by_name: dict[str, int] = {}
        self._former_names: dict[str, int] = {}
        self._label = old["name"].copy()
        self._prefixed = np.ones(len(old), bool)
        self.choice = np.full(len(old), NONE)
        """By attribute, its choice in the end."""
        self.joined = np.zeros(len(old), int)
        """By attribute, the edit that made it an option of that choice."""
        self.removed = old["removed"]
        self.pointers = Pointers(db, old)
        categories = OldTable(db, "categories", "name", "group")
        category_pointers = Pointers(db, categories)
        referring = [
            OldTable(db, name, "field") for name in ("conditions", "guidelines", "examples")
        ]
        known = {table.name: np.full(len(table), NONE) for table in referring}
        for edit in logged_edits(db):
            changed = old.take(edit)
            self._place_options(edit, changed)
            self.pointers.take(edit, changed)
            category_pointers.take(edit, categories.take(edit))
            for table in referring:
                rows = table.take(edit)
                choices = np.array([self._named(edit, name) for name in table["field"][rows]], int)
                self._set(
                    edit,
                    table.name,
                    "choice",
                    known[table.name],
                    rows,
                    choices,
                    np.zeros(len(table)),
                )

        db.execute("DELETE FROM changes WHERE target = 'attributes' AND field = 'name'")
        for name in ("attributes", "categories", "tags"):
            drop_fields(db, name, "group")
            for log in ("additions", "changes"):
                db.execute(
                    f"UPDATE {log} SET field = 'label' WHERE target = ? AND field = 'name'", (name,)
                )
            for field, default in (("choice", NONE), ("prefixed", True), ("merged_into", NONE)):
                add_field(db, name, field, default)
        for table in referring:
            drop_fields(db, table.name, "field")
            add_field(db, table.name, "choice", NONE)

    def _place_options(self, edit: LoggedEdit, rows: Ints) -> None:
        old = self._old
        groups = old["group"][rows]
        choices = np.full(len(rows), NONE)
        for group in dict.fromkeys(groups[groups != ""]):
            choices[groups == group] = self._choice_of(edit, group, rows[groups == group])
        self.joined[rows[choices != self.choice[rows]]] = edit.number
        labels = np.array(
            [option_name(g, n) if g else n for g, n in zip(groups, old["name"][rows], strict=True)],
            object,
        )
        prefixed = (groups == "") | (labels != old["name"][rows])
        self._set(edit, old.name, "choice", self.choice, rows, choices, old.times["group"])
        self._set(edit, old.name, "label", self._label, rows, labels, old.times["name"])
        self._set(edit, old.name, "prefixed", self._prefixed, rows, prefixed, old.times["name"])

    def _choice_of(self, edit: LoggedEdit, name: str, rows: Ints) -> int:
        """The choice of some options that now share a name. If all of one's do, it is renamed."""
        old = self._old
        was = int(self.choice[rows].max())
        members = (self.choice == was) & ~old["removed"]
        if was != NONE and (self._names[was] == name or not members.any()):
            return was
        is_taken = ((self.choice == self._by_name.get(name, -2)) & ~old["removed"]).any()
        if was != NONE and (old["group"][members] == name).all() and not is_taken:
            self._former_names[self._names[was]] = was
            self._by_name.pop(self._names[was], None)
        elif name in self._by_name:
            return self._by_name[name]
        else:
            was = self._add(edit, name, old["key"][rows].min())
        times = [old.times["group"][rows].min()]
        write_change(self._db, edit, "choices", "name", [was], [self._names[was]], [name], times)
        self._names[was] = name
        self._by_name[name] = was
        return was

    def _named(self, edit: LoggedEdit, name: str) -> int:
        """The choice that a condition, guideline or example names."""
        if name in ("", CATEGORY_NAME):
            return CATEGORY_FIELD if name else NONE
        found = self._by_name.get(name, self._former_names.get(name))
        return self._add(edit, name, derived_key(name)) if found is None else found

    def _add(self, edit: LoggedEdit, name: str, key: int) -> int:
        self._by_name[name] = row = len(self._names)
        self._names.append(name)
        write_row(self._db, edit, "choices", row, key=key, name=name)
        return row

    def _set(
        self,
        edit: LoggedEdit,
        table: str,
        field: str,
        now: Array,
        rows: Ints,
        new: Array,
        times: Floats,
    ) -> None:
        """A change that came by a merge is written even if it changes nothing, for its time."""
        wanted = (now[rows] != new) | (self._old.merged_in & (times[rows] > 0))
        rows = rows[wanted]
        write_change(self._db, edit, table, field, rows, now[rows], new[wanted], times[rows])
        now[rows] = new[wanted]
