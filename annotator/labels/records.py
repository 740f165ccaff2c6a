"""What one person said at one moment, and what stands when several people's records meet.

A record made in this project replaces all that was there, since its author could see it. One that
came by a merge replaces only the records that it names. What stands is therefore the same in
whatever order projects are merged.
"""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.labels.kinds import SheetKind

YES = 1
NO = 0
OPEN = -1
CANNOT_TELL = -2
"""Only in a record. It leaves the cell open, as does a record of OPEN, which is a clearing."""
UNSURE = -1
DISPUTED = -2
"""In place of a `How`, for an open cell: someone said "can't tell", or people disagree."""


class How(IntEnum):
    """How an answer came to be given. The numbers are written to project files."""

    IMPORTED = 1
    TICKED = 2
    CONFIRMED = 3
    AUDITED = 4
    SETTLED = 5
    CHECKED = 6
    """Looked at again as a likely mistake."""


@dataclass(frozen=True)
class Record:
    """One author's answers at one moment, for some rows (ascending) of one attribute or tag."""

    what: SheetKind
    column: int
    rows: Ints
    values: Ints
    how: How
    author: str
    time: float
    key: int = 0
    """Random, and the same in every copy of the project."""
    replaces: Ints | None = None
    """The keys of the records that it replaces. None if it was made in this project."""


class CellRecords(NamedTuple):
    """A column's records, cell by cell."""

    rows: Ints
    values: Ints
    records: Ints
    """For each entry, its record's place in the list of records."""

    @classmethod
    def of(cls, records: list[Record]) -> "CellRecords":
        empty = np.zeros(0, np.int8)
        return cls(
            np.concatenate([empty, *(record.rows for record in records)], dtype=np.int64),
            np.concatenate([empty, *(record.values for record in records)]),
            np.repeat(np.arange(len(records)), [len(record.rows) for record in records]),
        )

    def only(self, chosen: Ints | Bools) -> "CellRecords":
        return CellRecords(*(part[chosen] for part in self))

    def latest_by_author(self, records: list[Record]) -> "CellRecords":
        """Each author's latest entry for each row, in order of row."""
        authors = np.unique([record.author for record in records], return_inverse=True)[1]
        ages = np.argsort(
            sorted(range(len(records)), key=lambda i: (records[i].time, records[i].key))
        )
        said = self.only(np.lexsort((ages[self.records], authors[self.records], self.rows)))
        last = np.diff(said.rows, append=-1) != 0
        return said.only(last | (np.diff(authors[said.records], append=-1) != 0))


def _hows(records: list[Record]) -> tuple[Ints, Bools]:
    """Each record's how, and whether it was made here."""
    return np.array([r.how for r in records], np.int8), np.array(
        [r.replaces is None for r in records], bool
    )


def standing(records: list[Record], size: int) -> CellRecords:
    """The entries of a column's records that no other record has replaced."""
    said = CellRecords.of(records)
    hows, local = _hows(records)
    imported = hows[said.records] == How.IMPORTED
    gone = np.zeros(len(said.rows), bool)
    for replacing, replaceable in ((~imported, np.True_), (imported, imported)):
        last = np.full(size, -1)
        chosen = replacing & local[said.records]
        np.maximum.at(last, said.rows[chosen], said.records[chosen])
        gone |= replaceable & (said.records < last[said.rows])
    starts = np.cumsum([0, *(len(record.rows) for record in records)])
    by_key = defaultdict(list)
    for place, record in enumerate(records):
        by_key[record.key].append(place)
    for record in records:
        for key in () if record.replaces is None else record.replaces.tolist():
            for place in by_key[key]:
                gone[starts[place] + _shared(records[place].rows, record.rows)] = True
    return said.only(~gone)


def _shared(rows: Ints, others: Ints) -> Ints:
    """The places in `rows` of those that `others` has too."""
    if len(rows) <= len(others):
        return np.flatnonzero(others.take(np.searchsorted(others, rows), mode="clip") == rows)
    places = np.searchsorted(rows, others)
    return places[rows.take(places, mode="clip") == others]


def contenders(records: list[Record], size: int) -> CellRecords:
    """The answers that count, one an author: settlements before people, and people before files."""
    said = standing(records, size)
    said = said.only(said.values >= NO)
    hows = _hows(records)[0]
    ranks = ((hows != How.IMPORTED) + 2 * (hows == How.SETTLED))[said.records]
    best = np.zeros(size, int)
    np.maximum.at(best, said.rows, ranks)
    return said.only(ranks == best[said.rows]).latest_by_author(records)


def resolve(records: list[Record], size: int) -> tuple[Ints, Ints, Ints]:
    """What a column shows, per row: the value, the how, and the deciding record's place or -1."""
    values = np.full(size, OPEN, np.int8)
    hows = np.zeros(size, np.int8)
    deciding = np.full(size, -1)
    said = standing(records, size)
    hows[said.rows[said.values == CANNOT_TELL]] = UNSURE
    said = contenders(records, size)
    # Of people who agree, the latest is named.
    said = said.only(np.argsort(np.array([r.time for r in records])[said.records], kind="stable"))
    values[said.rows] = said.values
    hows[said.rows] = _hows(records)[0][said.records]
    deciding[said.rows] = said.records
    disputed = said.rows[said.values != values[said.rows]]
    values[disputed] = OPEN
    hows[disputed] = DISPUTED
    deciding[disputed] = -1
    return values, hows, deciding


def replaced_keys(records: list[Record]) -> list[Ints]:
    """For each record, the keys of the records it replaces, which hold in any project."""
    said = CellRecords.of(records)
    hows, local = _hows(records)
    said = said.only(np.lexsort((said.records, said.rows)))
    imported = hows == How.IMPORTED
    found: list[set[int]] = [set() for _ in records]
    later = earlier = np.flatnonzero(local[said.records])
    while len(later):
        earlier = earlier - 1
        same = (earlier >= 0) & (said.rows[earlier] == said.rows[later])
        later = later[same]
        earlier = earlier[same]
        new = said.records[later]
        old = said.records[earlier]
        able = ~imported[new] | imported[old]
        for pair in np.unique(new[able] * len(records) + old[able]).tolist():
            found[pair // len(records)].add(records[pair % len(records)].key)
        # What lies before a record that was made here is replaced by that one already.
        further = ~(local[old] & (~imported[old] | imported[new]))
        later = later[further]
        earlier = earlier[further]
    return [
        np.array(sorted(keys), np.int64) if record.replaces is None else record.replaces
        for record, keys in zip(records, found, strict=True)
    ]
