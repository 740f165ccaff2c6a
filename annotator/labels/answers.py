"""Answers: who said what about which cells, and the matrix that results."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, TypeAlias

import numpy as np

from annotator.labels.arrays import Ints, padded

YES, NO, OPEN = 1, 0, -1
CANNOT_TELL = -2
"""Only in a record. It leaves the cell open, as does a record of OPEN, which is a clearing."""

UNSURE = -1
"""In `Sheet.hows`, for an open cell of which someone said "can't tell"."""

What: TypeAlias = Literal["attributes", "tags"]
WHATS: tuple[What, What] = ("attributes", "tags")


class How(IntEnum):
    """The numbers are written to project files."""

    IMPORTED = 1
    TICKED = 2
    CONFIRMED = 3
    AUDITED = 4
    SETTLED = 5
    CHECKED = 6
    """Looked at again as a likely mistake."""


@dataclass(frozen=True)
class Record:
    """What one author said at one moment about some rows of one attribute or tag."""

    what: What
    column: int
    rows: Ints
    values: Ints
    how: How
    author: str
    time: float


class Sheet:
    """Items × attributes, or images × tags.

    A cell shows its latest record, except that an import never replaces a person's yes or no.
    """

    def __init__(self) -> None:
        self.values = np.empty((0, 0), np.int8)
        self.hows = np.empty((0, 0), np.int8)
        self._records: dict[int, list[Record]] = defaultdict(list)

    def grow(self, rows: int, columns: int) -> None:
        self.values = padded(self.values, (rows, columns), OPEN)
        self.hows = padded(self.hows, (rows, columns), 0)

    def add(self, record: Record) -> None:
        self._records[record.column].append(record)
        self._show(record)

    def remove_last(self, column: int) -> None:
        self._records[column].pop()
        self.values[:, column], self.hows[:, column] = OPEN, 0
        for record in self._records[column]:
            self._show(record)

    def records(self, column: int) -> list[Record]:
        """Oldest first."""
        return self._records[column]

    def deciding(self, column: int) -> Ints:
        """Per row, the index in `records(column)` of the answer it shows, or -1."""
        found = np.full(len(self.values), -1)
        for index, record in enumerate(self._records[column]):
            found[record.rows[self.hows[record.rows, column] == record.how]] = index
        return found

    def imported_by(self, author: str, column: int) -> Ints:
        """Per row, what this author's files last said."""
        said = np.full(len(self.values), OPEN, np.int8)
        for record in self._records[column]:
            if record.how == How.IMPORTED and record.author == author:
                said[record.rows] = record.values
        return said

    def _show(self, record: Record) -> None:
        rows, values = record.rows, record.values
        if record.how == How.IMPORTED:
            free = self.hows[rows, record.column] <= How.IMPORTED
            rows, values = rows[free], values[free]
        self.values[rows, record.column] = np.maximum(values, OPEN)
        self.hows[rows, record.column] = np.where(
            values >= NO, record.how, UNSURE * (values == CANNOT_TELL)
        )
