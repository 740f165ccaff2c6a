"""The matrix that results from the records of who said what."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from annotator.common.arrays import Ints, Texts, padded
from annotator.labels.records import CANNOT_TELL, NO, OPEN, UNSURE, How, Record, resolve


class Sheet:
    """The answers for items × attributes or images × tags, and the records behind them.

    A cell shows its latest record, except that an import never replaces a person's yes or no. Where
    projects were merged, `records.resolve` decides.
    """

    def __init__(self) -> None:
        self.values = np.empty((0, 0), np.int8)
        self.hows = np.empty((0, 0), np.int8)
        self._records: dict[int, list[Record]] = defaultdict(list)
        self._merged: set[int] = set()

    def grow(self, rows: int, columns: int) -> None:
        self.values = padded(self.values, (rows, columns), OPEN)
        self.hows = padded(self.hows, (rows, columns), 0)

    def add(self, records: Iterable[Record]) -> None:
        stale = set()
        for record in records:
            self._records[record.column].append(record)
            if record.replaces is not None:
                self._merged.add(record.column)
            if record.column in self._merged and (
                record.replaces is not None or record.how == How.IMPORTED
            ):
                stale.add(record.column)
            else:
                self._show(record)
        for column in stale:
            self._replay(column)

    def remove_last(self, columns: list[int]) -> None:
        """Remove each listed column's last record, once for each time that it is listed."""
        for column in columns:
            self._records[column].pop()
        for column in set(columns):
            self._replay(column)

    def records(self, column: int) -> list[Record]:
        """A column's records, in the order they reached this project."""
        return self._records[column]

    def deciding(self, column: int) -> Ints:
        """Per row, the index in `records(column)` of the answer it shows, or -1."""
        return resolve(self._records[column], len(self.values))[2]

    def merged_authors(self, column: int, rows: Ints) -> Texts:
        """Who gave the answers that some rows show; empty unless a merge has touched the column."""
        if column not in self._merged:
            return np.full(len(rows), "", object)
        authors = np.array([*(record.author for record in self._records[column]), ""], object)
        return authors[self.deciding(column)[rows]]

    def imported_by(self, author: str, column: int) -> Ints:
        """Per row, what this author's files last said."""
        said = np.full(len(self.values), OPEN, np.int8)
        for record in self._records[column]:
            if record.how == How.IMPORTED and record.author == author:
                said[record.rows] = record.values
        return said

    def _replay(self, column: int) -> None:
        """Work out a column's cells afresh from its records."""
        if column in self._merged:
            self.values[:, column], self.hows[:, column], _ = resolve(
                self._records[column], len(self.values)
            )
            return
        self.values[:, column] = OPEN
        self.hows[:, column] = 0
        for record in self._records[column]:
            self._show(record)

    def _show(self, record: Record) -> None:
        rows = record.rows
        values = record.values
        if record.how == How.IMPORTED:
            free = self.hows[rows, record.column] <= How.IMPORTED
            rows = rows[free]
            values = values[free]
        self.values[rows, record.column] = np.maximum(values, OPEN)
        self.hows[rows, record.column] = np.where(
            values >= NO, record.how, UNSURE * (values == CANNOT_TELL)
        )
