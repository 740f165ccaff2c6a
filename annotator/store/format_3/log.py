"""Reads and rewrites the tables of a format 3 log."""

import hashlib
import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from annotator.common.arrays import Array, Floats, Ints
from annotator.store.packing import pack, pack_rows, unpack, unpack_rows

_TEXTS = ("name", "group", "field", "author", "source")
_KINDS: dict[str, Any] = dict.fromkeys(_TEXTS, object) | {
    "removed": bool,
    "replaced": bool,
    "time": float,
}


class LoggedEdit(NamedTuple):
    """An edit that is done or can be redone."""

    number: int
    title: str
    author: str
    time: float

    @property
    def merges_options(self) -> bool:
        return self.title.startswith("merge “")


class OldTable:
    """Some fields of one table, which follow the log as it is replayed."""

    def __init__(self, db: sqlite3.Connection, name: str, *fields: str) -> None:
        self._db = db
        self.name = name
        self._values = {field: self._added(field) for field in ("key", "removed", *fields)}
        self.times = {field: np.zeros(len(self)) for field in self._values}
        """When each was last set; 0 if it has what it was added with."""
        self.merged_in = False
        """Whether the last edit brought changes from another project."""

    def __len__(self) -> int:
        return len(self["key"])

    def __getitem__(self, field: str) -> Array:
        return self._values[field]

    def _added(self, field: str) -> Array:
        kind = _KINDS.get(field, np.int64)
        query = "SELECT data, count FROM additions WHERE target = ? AND field = ? ORDER BY id"
        parts = (unpack(data, kind, n) for data, n in self._db.execute(query, (self.name, field)))
        return np.concatenate([np.empty(0, kind), *parts])

    def take(self, edit: LoggedEdit) -> Ints:
        """Apply the changes of an edit, and return their rows."""
        query = (
            "SELECT field, rows, new, times FROM changes WHERE edit = ? AND target = ? ORDER BY id"
        )
        changed = [np.arange(0)]
        self.merged_in = False
        for field, packed, new, times in self._db.execute(query, (edit.number, self.name)):
            if field in self._values:
                changed.append(rows := unpack_rows(packed))
                self[field][rows] = unpack(new, self[field].dtype, len(rows))
                self.times[field][rows] = unpack(times, float, len(rows)) if times else edit.time
                self.merged_in |= bool(times)
        return np.unique(np.concatenate(changed))


def logged_edits(db: sqlite3.Connection) -> Iterator[LoggedEdit]:
    query = "SELECT id, title, author, time FROM edits WHERE state != 'dropped' ORDER BY id"
    return map(LoggedEdit._make, db.execute(query).fetchall())


def derived_key(*parts: object) -> int:
    """The same in every copy of a project."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8]) >> 1


def add_field(db: sqlite3.Connection, table: str, field: str, default: object) -> None:
    """Give a table of the labels a new field, filled in for every row."""
    db.execute(
        """INSERT INTO additions (edit, target, field, start, count, data)
           SELECT edit, target, ?, start, count, ? FROM additions
           WHERE target = ? AND field = 'key' ORDER BY id""",
        (field, pack(_array([default])), table),
    )


def drop_fields(db: sqlite3.Connection, table: str, *fields: str) -> None:
    """Forget some fields of a table, or without any the whole table."""
    which = f"AND field IN ({', '.join('?' * len(fields))})" if fields else ""
    for log in ("additions", "changes"):
        db.execute(f"DELETE FROM {log} WHERE target = ? {which}", (table, *fields))


def write_row(
    db: sqlite3.Connection, edit: LoggedEdit, table: str, row: int, **fields: object
) -> None:
    for field, value in (fields | {"removed": True}).items():
        values = edit.number, table, field, row, pack(_array([value]))
        db.execute("INSERT INTO additions VALUES (NULL, ?, ?, ?, ?, 1, ?)", values)
    write_change(db, edit, table, "removed", [row], [True], [False])


def write_change(
    db: sqlite3.Connection,
    edit: LoggedEdit,
    table: str,
    field: str,
    rows: Any,
    old: Any,
    new: Any,
    times: Floats | list[float] | None = None,
) -> None:
    if len(rows):
        sides = pack_rows(np.asarray(rows)), pack(_array(old)), pack(_array(new))
        when = None if times is None else pack(np.asarray(times, float))
        values = edit.number, table, field, *sides, when
        db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values)


def _array(values: Any) -> Array:
    return np.array(values, object if isinstance(values[0], str) else None)
