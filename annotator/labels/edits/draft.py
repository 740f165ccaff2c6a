"""Builds an edit without touching the labels, so that a failure halfway changes nothing."""

import copy
import os
import secrets
import time
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.labels.edit import Addition, Change, Edit
from annotator.labels.kinds import TAGS, SheetKind, TableName, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.records import How, Record
from annotator.labels.tables import Table, folded

MAX_TERMS = 10_000
T = TypeVar("T", bound=Table)


def clean_name(vocabulary: Vocabulary, name: str) -> str:
    """A term's name with its spacing tidied. Refuses an empty one, or a tag with a semicolon."""
    name = " ".join(name.split())
    if not name:
        raise AnnotatorError("A name cannot be empty.")
    if vocabulary is TAGS and ";" in name:
        raise AnnotatorError(f"The tag “{name}” has a semicolon, which separates tags in tables.")
    return name


class Draft:
    """An edit that is being built. It reads the labels and never changes them."""

    def __init__(self, labels: Labels, author: str, title: str = "") -> None:
        self.labels = labels
        self.edit = Edit(title, author, time.time())
        self._names: dict[Vocabulary, dict[str, int]] = {}

    def size(self, table: TableName) -> int:
        """How many rows a table will have after the edit, removed ones included."""
        added = sum(len(a.rows) for a in self.edit.additions if a.table == table)
        return len(self.labels.table(table)) + added

    def preview(self, name: TableName, table: T) -> T:
        """A copy of a table as it will be after the edit."""
        table = copy.deepcopy(table)
        for addition in self.edit.additions:
            if addition.table == name:
                table.append(addition.columns)
        for change in self.edit.changes:
            if change.table == name:
                getattr(table, change.field)[change.rows] = change.new
        return table

    def add(self, table: TableName, count: int, **fields: Any) -> Ints:
        """Add rows, and return their numbers. A field is one value, or a value for each row."""
        rows = self.size(table) + np.arange(count)
        if count:
            target = self.labels.table(table)
            keys = np.frombuffer(os.urandom(8 * count), np.int64)
            values = target.DEFAULTS | fields | {"key": keys, "removed": True}
            columns = {f: np.broadcast_to(target.array(f, v), count) for f, v in values.items()}
            self.edit.additions.append(Addition(table, rows, columns))
            gone = columns["removed"]
            self.edit.changes.append(Change(table, "removed", rows, gone, ~gone))
        return rows

    def set(self, table: TableName, rows: Any, **fields: Any) -> None:
        """Change fields of rows that exist or that this draft adds."""
        rows = np.atleast_1d(np.asarray(rows, np.int64))
        target = self.labels.table(table)
        if rows.max(initial=-1) >= len(target):
            target = self.preview(table, target)
        for field, value in fields.items():
            old = getattr(target, field)[rows]
            new = np.broadcast_to(target.array(field, value), len(rows))
            if (differs := old != new).any():
                change = Change(table, field, rows[differs], old[differs], new[differs])
                self.edit.changes.append(change)

    def answer(self, what: SheetKind, column: int, rows: Any, values: Any, how: How) -> None:
        """Record answers for some rows of one column: one value, or a value for each row."""
        rows = np.asarray(rows, np.int64)
        if len(rows):
            order = np.argsort(rows)
            values = np.broadcast_to(np.asarray(values, np.int8), len(rows))[order]
            edit = self.edit
            key = secrets.randbits(63)
            record = Record(
                what, int(column), rows[order], values, how, edit.author, edit.time, key
            )
            edit.records.append(record)

    def terms(self, vocabulary: Vocabulary, names: Iterable[str]) -> list[int]:
        """The rows with these names, adding those that do not exist yet."""
        if vocabulary not in self._names:
            self._names[vocabulary] = self.labels.terms(vocabulary).by_name()
        known = self._names[vocabulary]
        start = self.size(vocabulary)
        rows: list[int] = []
        new: list[str] = []
        for name in names:
            if (key := folded(name)) not in known:
                known[key] = start + len(new)
                new.append(clean_name(vocabulary, name))
            rows.append(known[key])
        if len(known) > MAX_TERMS:
            raise AnnotatorError(f"A project can have at most {MAX_TERMS:,} {vocabulary}.")
        self.add(vocabulary, len(new), name=new, position=start + np.arange(len(new)))
        return rows
