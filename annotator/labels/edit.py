"""An edit: one step of undo, as plain data."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from annotator.common.arrays import Array, Floats, Ints
from annotator.labels.kinds import ATTRIBUTES, SheetKind, TableName, Vocabulary
from annotator.labels.records import Record


@dataclass(frozen=True)
class Addition:
    """New rows. They arrive as removed, and a `Change` brings them to life, so undo keeps them."""

    table: TableName
    rows: Ints
    columns: dict[str, Array]


@dataclass(frozen=True)
class Change:
    """The old and new values of one field, for some rows of a table."""

    table: TableName
    field: str
    rows: Ints
    old: Array
    new: Array
    times: Floats | None = None
    """When it was made for each row, if that was in another project."""


@dataclass(frozen=True)
class Vectors:
    """Vectors that the user supplied for some items or images."""

    table: TableName
    rows: Ints
    data: Any
    """An array, or a stand-in for one that is still in the project file."""

    @property
    def width(self) -> int:
        return self.data.shape[1]

    def read(self) -> Floats:
        return np.asarray(self.data)


@dataclass
class Edit:
    """One step of undo: the rows it adds, the fields it changes, and its answers and vectors."""

    title: str
    author: str
    time: float
    additions: list[Addition] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    vectors: list[Vectors] = field(default_factory=list)
    models: dict[str, bytes] = field(default_factory=dict)
    """By digest, the model files that its sources name. They are stored, and not read back."""
    shown_in: dict[Vocabulary, set[int]] = field(default_factory=dict)
    """The columns whose cells changed when it was last applied or taken back."""

    @property
    def empty(self) -> bool:
        return not (self.changes or self.records or self.vectors)

    def changes_any(self, table: TableName, *fields: str) -> bool:
        """Whether it changes one of these fields, or any field if none is named."""
        return any(c.table == table and (not fields or c.field in fields) for c in self.changes)

    def touches(self, *tables: TableName) -> bool:
        """Whether it changes any of these tables. Choices are part of the attributes' names."""
        changed = {change.table for change in self.changes}
        return not changed.isdisjoint(tables) or (ATTRIBUTES in tables and "choices" in changed)

    @property
    def only_ticks(self) -> bool:
        """Whether it changes nothing but cells of the two sheets."""
        return not self.changes and all(record.what != "categories" for record in self.records)

    def columns(self, what: SheetKind) -> list[int]:
        """The columns of a sheet in which it records answers or changes cells, ascending."""
        recorded = {record.column for record in self.records if record.what == what}
        return sorted(recorded | self.shown_in.get(what, set()))

    def reshapes(self, what: SheetKind) -> bool:
        """Whether it changes what the model of a sheet learns from, answers aside."""
        if what.has_items:
            beside = self.touches("categories", "choices", "rules", "conditions")
            beside = beside or any(record.what == "categories" for record in self.records)
        else:
            beside = self.changes_any("pins")
        # A source says which fields it has corrected.
        beside = beside or self.touches("sources")
        return beside or self.changes_any(what) or self.changes_any("items", "excluded", "split")


class PlannedEdit(NamedTuple):
    """An edit that is yet to be committed, and what a person should know about it."""

    edit: Edit
    warnings: list[str]
