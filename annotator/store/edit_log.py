"""Edits to and from the project file. The labels are what the edits that stand have made."""

import sqlite3
import uuid
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from annotator.common.arrays import Array
from annotator.labels.edit import Addition, Change, Edit, Vectors
from annotator.labels.kinds import TABLES, table_name, vocabulary_name
from annotator.labels.labels import Labels
from annotator.labels.merge.change_times import ChangeTimes
from annotator.labels.records import How, Record
from annotator.store.models.kept import keep_model
from annotator.store.packing import pack, pack_rows, unpack, unpack_rows
from annotator.store.vectors import StoredVectors, pack_vectors

_STANDING = "edit NOT IN (SELECT id FROM edits WHERE state IN ('undone', 'dropped'))"


def _insert(db: sqlite3.Connection, table: str, *values: object) -> int:
    query = f"INSERT INTO {table} VALUES (NULL{', ?' * len(values)})"
    return db.execute(query, values).lastrowid or 0


def write_edit(db: sqlite3.Connection, path: Path, edit: Edit) -> list[Vectors]:
    """Append an edit to the log, dropping undone ones. Returns its vectors as now stored."""
    db.execute("UPDATE edits SET state = 'dropped' WHERE state = 'undone'")
    number = _insert(db, "edits", uuid.uuid4().hex, edit.title, edit.author, edit.time, "done")
    for a in edit.additions:
        for field, values in a.columns.items():
            place = int(a.rows[0]), len(a.rows)
            _insert(db, "additions", number, a.table, field, *place, pack(values))
    for c in edit.changes:
        kind = Labels().table(c.table).array(c.field, []).dtype
        old, new = (pack(values.astype(kind, copy=False)) for values in (c.old, c.new))
        times = None if c.times is None else pack(c.times)
        _insert(db, "changes", number, c.table, c.field, pack_rows(c.rows), old, new, times)
    for record in edit.records:
        write_record(db, number, record)
    for v in edit.vectors:
        block = v.width, pack_rows(v.rows), pack_vectors(v.read())
        _insert(db, "vectors", number, v.table, *block)
    for digest, data in edit.models.items():
        keep_model(db, digest, data)
    return _vectors(db, path, "edit = ?", number) if edit.vectors else []


def write_record(db: sqlite3.Connection, edit: int, record: Record) -> None:
    cells = record.what, record.column, pack_rows(record.rows), pack(record.values)
    origin = int(record.how), record.author, record.time, record.key
    replaces = None if record.replaces is None else record.replaces.astype("<i8").tobytes()
    _insert(db, "answers", edit, *cells, *origin, replaces, record.whole)


def read_edit(db: sqlite3.Connection, path: Path, number: int, labels: Labels) -> Edit:
    """Read one edit from the log, without its additions: those rows stay in the tables."""
    query = "SELECT title, author, time FROM edits WHERE id = ?"
    return _filled(
        Edit(*db.execute(query, (number,)).fetchone()), db, path, labels, "edit = ?", number
    )


def _filled(
    edit: Edit, db: sqlite3.Connection, path: Path, labels: Labels, which: str, *values: int
) -> Edit:
    edit.changes = _changes(db, labels, which, *values)
    edit.records = read_records(db, which, *values)
    edit.vectors = _vectors(db, path, which, *values)
    return edit


def read_labels(db: sqlite3.Connection, path: Path) -> Labels:
    """Rebuild the labels from every added row and the edits that stand."""
    labels = Labels()
    pieces = defaultdict[tuple[str, str], list[Array]](list)
    sizes = defaultdict[tuple[str, str], int](int)
    # An item's id and its image's name and path are often the same texts, and then share memory.
    unpacked = cache(unpack)
    query = "SELECT target, field, start, count, data FROM additions ORDER BY id"
    for name, field, start, count, data in db.execute(query):
        if start != sizes[name, field]:
            raise ValueError(f"some {name} are missing")
        sizes[name, field] += count
        pieces[name, field].append(unpacked(data, _kind(labels, name, field), count))
    edit = _filled(Edit("", "", 0), db, path, labels, _STANDING)
    for name in TABLES:
        if (name, "key") in pieces:
            columns = {f: np.concatenate(pieces[name, f]) for f in labels.table(name).DEFAULTS}
            edit.additions.append(Addition(name, np.arange(sizes[name, "key"]), columns))
    labels.apply(edit)
    return labels


def read_change_times(db: sqlite3.Connection) -> ChangeTimes:
    query = """SELECT target, field, rows, times, time FROM changes CROSS JOIN edits
               ON edits.id = edit WHERE state = 'done' ORDER BY edit, changes.id"""
    change_times = ChangeTimes()
    for table, field, packed, times, time in db.execute(query):
        rows = unpack_rows(packed)
        change_times.note(table, field, rows, unpack(times, float, len(rows)) if times else time)
    return change_times


def _kind(labels: Labels, name: Any, field: str) -> Any:
    # The file may come from anywhere, and these two names become attributes.
    if name not in TABLES or field not in labels.table(name).DEFAULTS:
        raise ValueError(f"there is no field {name}.{field}")
    return getattr(labels.table(name), field).dtype


def _changes(db: sqlite3.Connection, labels: Labels, which: str, *values: int) -> list[Change]:
    query = f"SELECT target, field, rows, old, new FROM changes WHERE {which}"
    changes = []
    for name, field, packed, *sides in db.execute(f"{query} ORDER BY edit, id", values):
        rows = unpack_rows(packed)
        kind = _kind(labels, name, field)
        old, new = (unpack(side, kind, len(rows)) for side in sides)
        changes.append(Change(table_name(name), field, rows, old, new))
    return changes


def read_records(db: sqlite3.Connection, which: str, *values: int) -> list[Record]:
    records = []
    query = f"SELECT * FROM answers WHERE {which} ORDER BY edit, id"
    for _, _, what, term, packed, said, how, author, time, key, keys, whole in db.execute(
        query, values
    ):
        rows = unpack_rows(packed)
        replaces = None if keys is None else np.frombuffer(keys, "<i8")
        cells = vocabulary_name(what), term, rows, unpack(said, np.int8, len(rows))
        records.append(Record(*cells, How(how), author, time, key, replaces, bool(whole)))
    return records


def _vectors(db: sqlite3.Connection, path: Path, which: str, *values: int) -> list[Vectors]:
    blocks = []
    query = f"SELECT id, target, width, rows FROM vectors WHERE {which} ORDER BY id"
    for number, table, width, packed in db.execute(query, values):
        rows = unpack_rows(packed)
        blocks.append(Vectors(table, rows, StoredVectors(path, number, (len(rows), width))))
    return blocks
