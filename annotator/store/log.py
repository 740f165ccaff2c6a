"""Edits to and from the project file's tables."""

import json
import sqlite3
import uuid
import zlib
from typing import Any

import numpy as np

from annotator.labels.answers import How, Record
from annotator.labels.arrays import Array, Ints
from annotator.labels.edit import Change, Edit, Vectors
from annotator.labels.labels import TABLES, Labels
from annotator.labels.stamps import Stamps


def write_edit(db: sqlite3.Connection, edit: Edit) -> None:
    db.execute("UPDATE edits SET state = 'dropped' WHERE state = 'undone'")
    head = uuid.uuid4().hex, edit.title, edit.author, edit.time
    number = db.execute("INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, 'done')", head).lastrowid
    for addition in edit.additions:
        fields = ["row", *addition.columns]
        columns = [column.tolist() for column in (addition.rows, *addition.columns.values())]
        marks = ", ".join("?" * len(fields))
        query = f"INSERT INTO {addition.table} ({', '.join(fields)}) VALUES ({marks})"
        db.executemany(query, zip(*columns, strict=True))
    for c in edit.changes:
        times = None if c.times is None else _pack_json(c.times)
        packed = _pack_rows(c.rows), _pack_json(c.old), _pack_json(c.new), times
        db.execute(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)", (number, c.table, c.field, *packed)
        )
        write_field(db, c, c.new)
    for r in edit.records:
        cells = r.what, r.column, _pack_rows(r.rows), zlib.compress(r.values.tobytes(), 3)
        replaces = None if r.replaces is None else r.replaces.astype("<i8").tobytes()
        row = number, *cells, int(r.how), r.author, r.time, r.key, replaces
        db.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    for v in edit.vectors:
        block = number, v.table, _pack_rows(v.rows), v.data.astype("<f4").tobytes()
        db.execute("INSERT INTO vectors VALUES (?, ?, ?, ?)", block)


def write_field(db: sqlite3.Connection, change: Change, values: Array) -> None:
    query = f"UPDATE {change.table} SET {change.field} = ? WHERE row = ?"
    db.executemany(query, zip(values.tolist(), change.rows.tolist(), strict=True))


def read_edit(db: sqlite3.Connection, number: int, labels: Labels) -> Edit:
    """Without its additions: those rows are in the tables for good."""
    edit = Edit(
        *db.execute("SELECT title, author, time FROM edits WHERE id = ?", (number,)).fetchone()
    )
    query = "SELECT * FROM {} WHERE edit = ? ORDER BY rowid"
    for _, name, field, rows, *values, _ in db.execute(query.format("changes"), (number,)):
        # These two names go into SQL, and the file may come from anywhere.
        if name not in TABLES or field not in labels.table(name).DEFAULTS:
            raise sqlite3.DatabaseError("its log of edits is damaged")
        old, new = (labels.table(name).array(field, json.loads(zlib.decompress(v))) for v in values)
        edit.changes.append(Change(name, field, _unpack_rows(rows), old, new))
    edit.records = [_record(*row) for _, *row in db.execute(query.format("answers"), (number,))]
    edit.vectors = [_vectors(*row) for _, *row in db.execute(query.format("vectors"), (number,))]
    return edit


def read_labels(db: sqlite3.Connection) -> Labels:
    labels = Labels()
    for name in TABLES:
        table = labels.table(name)
        rows = db.execute(f"SELECT {', '.join(table.DEFAULTS)} FROM {name} ORDER BY row").fetchall()
        if rows:
            table.append(dict(zip(table.DEFAULTS, zip(*rows, strict=True), strict=True)))
    labels.grow_sheets()
    labels.read_rules()
    query = """SELECT t.* FROM {} t CROSS JOIN edits ON id = edit
               WHERE state = 'done' ORDER BY t.rowid"""
    records = [_record(*row) for _, *row in db.execute(query.format("answers"))]
    for what, sheet in labels.sheets.items():
        sheet.add(record for record in records if record.what == what)
    labels.vectors = [_vectors(*row) for _, *row in db.execute(query.format("vectors"))]
    return labels


def read_stamps(db: sqlite3.Connection) -> Stamps:
    query = """SELECT target, field, rows, times, time FROM changes CROSS JOIN edits ON id = edit
               WHERE state = 'done' ORDER BY changes.rowid"""
    stamps = Stamps()
    for table, field, rows, times, time in db.execute(query):
        stamps.note(
            table, field, _unpack_rows(rows), json.loads(zlib.decompress(times)) if times else time
        )
    return stamps


def _record(what: Any, term: int, rows: bytes, said: bytes, how: int, *rest: Any) -> Record:
    (author, time, key, packed), values = rest, np.frombuffer(zlib.decompress(said), np.int8)
    replaces = None if packed is None else np.frombuffer(packed, "<i8")
    return Record(what, term, _unpack_rows(rows), values, How(how), author, time, key, replaces)


def _vectors(table: Any, packed: bytes, data: bytes) -> Vectors:
    rows = _unpack_rows(packed)
    return Vectors(table, rows, np.frombuffer(data, "<f4").reshape(len(rows), -1))


def _pack_rows(rows: Ints) -> bytes:
    # Differences between neighbouring rows are mostly 1, which compresses to almost nothing.
    return zlib.compress(np.diff(rows, prepend=0).astype("<i4").tobytes(), 3)


def _unpack_rows(packed: bytes) -> Ints:
    return np.frombuffer(zlib.decompress(packed), "<i4").cumsum(dtype=np.int32)


def _pack_json(values: Array) -> bytes:
    return zlib.compress(json.dumps(values.tolist()).encode(), 3)
