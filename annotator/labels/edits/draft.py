"""Builds an edit without touching the labels, so that a failure halfway changes nothing."""

import copy
import os
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.labels.edit import Addition, Change, Edit
from annotator.labels.fields.field import option_name
from annotator.labels.kinds import ATTRIBUTES, TAGS, TableName, Vocabulary
from annotator.labels.labels import Labels
from annotator.labels.records import YES, How, Record
from annotator.labels.tables import Table, Terms, folded, member_name

MAX_TERMS = 10_000


def clean_name(vocabulary: Vocabulary, name: str) -> str:
    """A term's name with its spacing tidied. Refuses an empty one, or a tag with a semicolon."""
    name = " ".join(name.split())
    if not name:
        raise AnnotatorError("A name cannot be empty.")
    if vocabulary is TAGS and ";" in name:
        raise AnnotatorError(f"The tag “{name}” has a semicolon, which separates tags in tables.")
    return name


def _copied(table: Table) -> Table:
    table = copy.copy(table)
    vars(table).update({field: getattr(table, field).copy() for field in table.DEFAULTS})
    return table


class DraftChoice(NamedTuple):
    """A choice, with the options that the draft has given it."""

    row: int
    name: str
    options: dict[str, int]
    """By folded name, the row of each."""


class Draft:
    """An edit that is being built. It reads the labels and never changes them."""

    def __init__(self, labels: Labels, author: str, title: str = "") -> None:
        self.labels = labels
        self.edit = Edit(title, author, time.time())
        self._names: dict[Vocabulary, dict[str, int]] = {}
        self._tables: dict[TableName, tuple[Table, int, int]] = {}
        """Copies of tables, and how many of the edit's additions and changes each has seen."""
        self._choices: dict[str, DraftChoice] | None = None

    def size(self, table: TableName) -> int:
        """How many rows a table will have after the edit, removed ones included."""
        last = next((own for own in reversed(self.edit.additions) if own.table == table), None)
        return int(last.rows[-1]) + 1 if last else len(self.labels.table(table))

    def preview(self, name: TableName) -> Any:
        """A copy of a table as it will be after the edit, whose answers are left out."""
        table = _copied(self._changed(name))
        if isinstance(table, Terms):
            table.derive(self._changed("choices"))
        return table

    def _changed(self, name: TableName) -> Any:
        """The draft's own copy of a table, brought up to date."""
        table, added, changed = self._tables.get(name) or (_copied(self.labels.table(name)), 0, 0)
        for addition in self.edit.additions[added:]:
            if addition.table == name:
                table.append(addition.columns)
        for change in self.edit.changes[changed:]:
            if change.table == name:
                getattr(table, change.field)[change.rows] = change.new
        self._tables[name] = table, len(self.edit.additions), len(self.edit.changes)
        return table

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Take back the rows and changes of a step that fails."""
        added = len(self.edit.additions)
        changed = len(self.edit.changes)
        try:
            yield
        except AnnotatorError:
            del self.edit.additions[added:], self.edit.changes[changed:]
            self._tables.clear()
            self._names.clear()
            raise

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
        if table in self._tables or rows.max(initial=-1) >= len(target):
            target = self._changed(table)
        for field, value in fields.items():
            old = getattr(target, field)[rows]
            new = np.broadcast_to(target.array(field, value), len(rows))
            if (differs := old != new).any():
                change = Change(table, field, rows[differs], old[differs], new[differs])
                self.edit.changes.append(change)

    def answer(self, what: Vocabulary, column: int, rows: Any, values: Any, how: How) -> None:
        """Record answers for some rows of one term: one value, or a value for each row."""
        rows = np.asarray(rows, np.int64)
        values = np.broadcast_to(np.asarray(values, np.int8), len(rows))
        self._record(what, column, rows, values, how)
        # A yes may be for the term alone, but anything else holds for all that it has taken in.
        for merged in np.flatnonzero(self.labels.terms(what).survivor == column).tolist():
            if merged != column:
                self._record(what, merged, rows[values != YES], values[values != YES], how)

    def choose(self, what: Vocabulary, option: int, rows: Ints, terms: Ints, how: How) -> None:
        """Answer the choice that has `option`. Each row gets a term, OPEN or CANNOT_TELL."""
        for term in np.unique(terms).tolist():
            own = rows[terms == term]
            values = np.full(len(own), YES if term >= 0 else term, np.int8)
            self._record(what, term if term >= 0 else option, own, values, how, whole=True)

    def _record(
        self, what: Vocabulary, column: int, rows: Ints, values: Ints, how: How, whole: bool = False
    ) -> None:
        if len(rows):
            order = np.argsort(rows)
            origin = how, self.edit.author, self.edit.time, secrets.randbits(63)
            record = Record(what, int(column), rows[order], values[order], *origin, whole=whole)
            self.edit.records.append(record)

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
        self.add(vocabulary, len(new), label=new, position=start + np.arange(len(new)))
        return rows

    def choice(self, name: str) -> DraftChoice:
        """The choice of this name, which is added if it does not exist yet."""
        if self._choices is None:
            attributes = self.labels.attributes
            by_row: dict[int, DraftChoice] = {}
            for row in attributes.live().tolist():
                if group := attributes.group[row]:
                    own = int(attributes.choice[row])
                    options = by_row.setdefault(own, DraftChoice(own, group, {})).options
                    options[folded(option_name(group, attributes.name[row]))] = row
            self._choices = {folded(self.labels.choices.name[r]): own for r, own in by_row.items()}
            self._choices |= {folded(own.name): own for own in by_row.values()}
        if folded(name) not in self._choices:
            name = clean_name(ATTRIBUTES, name)
            self._choices[folded(name)] = DraftChoice(
                self.add("choices", 1, name=name)[0], name, {}
            )
        return self._choices[folded(name)]

    def options(self, field: str, names: Sequence[str]) -> list[int]:
        """The attributes that are these options of a choice, adding what does not exist yet.

        A yes/no field that is named as one of them, such as `colour=red`, becomes that option.
        """
        choice = self.choice(field)
        new = {folded(name): name for name in names if folded(name) not in choice.options}
        labels = [clean_name(ATTRIBUTES, name) for name in new.values()]
        rows = self.terms(ATTRIBUTES, [member_name(choice.name, label) for label in labels])
        self.set(ATTRIBUTES, rows, choice=choice.row, label=labels)
        choice.options.update(zip(new, rows, strict=True))
        return [choice.options[folded(name)] for name in names]
