"""What one person said at one moment, and what stands when several people's records meet.

A record made in this project replaces what was there, since its author could see it. One that
came by a merge replaces only the records that it names. What stands is therefore the same in
whatever order projects are merged.
"""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Ints
from annotator.labels.kinds import Vocabulary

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
    """Given to a check, with no guess on show."""
    SETTLED = 5
    CHECKED = 6
    """Looked at again as a likely mistake."""


@dataclass(frozen=True)
class Record:
    """One author's answers at one moment, for some rows (ascending) of one term."""

    what: Vocabulary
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
    whole: bool = False
    """Whether it answers the whole choice that its term is an option of, and so replaces what was
    said of every option. Its value is then YES for that option, OPEN or CANNOT_TELL."""


class Traits(NamedTuple):
    """What some records are like, as an array for each trait."""

    columns: Ints
    hows: Ints
    local: Bools
    """Whether it was made in this project."""
    whole: Bools
    authors: Ints
    """Each import counts as an author of its own, as two people's files may share a name."""
    ages: Ints
    """Its place in order of time."""

    @classmethod
    def of(cls, records: list[Record]) -> "Traits":
        order = sorted(range(len(records)), key=lambda i: (records[i].time, records[i].key))
        authors = [(own.author, own.time * (own.how == How.IMPORTED)) for own in records]
        numbers = {author: number for number, author in enumerate(set(authors))}
        return cls(
            np.array([record.column for record in records], np.int64),
            np.array([record.how for record in records], np.int8),
            np.array([record.replaces is None for record in records], bool),
            np.array([record.whole for record in records], bool),
            np.array([numbers[author] for author in authors], np.int64),
            np.argsort(order),
        )


class CellRecords(NamedTuple):
    """The records of a field or tag, cell by cell."""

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

    def groups(self, *traits: Ints) -> Ints:
        """For each entry, a number shared by those of its row whose records are alike in traits."""
        groups = self.rows
        for trait in traits:
            if len(trait) and (span := np.ptp(trait)):
                codes = groups * (span + 1) + trait[self.records]
                groups = np.unique(codes, return_inverse=True)[1]
        return groups

    def latest(self, ages: Ints, *traits: Ints) -> "CellRecords":
        """The latest entry of each of those groups."""
        own = ages[self.records]
        return self.only(own == greatest(own, self.groups(*traits)))


def greatest(values: Ints, groups: Ints, among: Bools | slice = slice(None)) -> Ints:
    """For each entry, the greatest value in its group, `among` some entries; -1 without any."""
    found = np.full(groups.max(initial=-1) + 1, -1)
    np.maximum.at(found, groups[among], values[among].astype(np.int64))
    return found[groups]


def standing(records: list[Record]) -> CellRecords:
    """The entries of a field's or a tag's records that no other record has replaced."""
    said = CellRecords.of(records)
    traits = Traits.of(records)
    imported = traits.hows == How.IMPORTED
    gone = np.zeros(len(said.rows), bool)
    for scope, alike in ((traits.whole, ()), (~traits.whole, (traits.columns,))):
        if (traits.local & scope).any():
            groups = said.groups(*alike)
            for replacing, replaceable in (
                (~imported, np.ones_like(imported)),
                (imported, imported),
            ):
                chosen = (traits.local & scope & replacing)[said.records]
                last = greatest(said.records, groups, chosen)
                gone |= replaceable[said.records] & (said.records < last)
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


def replaced_keys(records: list[Record]) -> list[Ints]:
    """For each record, the keys of the records it replaces, which hold in any project."""
    said = CellRecords.of(records)
    columns, hows, local, whole, _, _ = Traits.of(records)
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
        alike = columns[new] == columns[old]
        able = (~imported[new] | imported[old]) & (whole[new] | alike)
        for pair in np.unique(new[able] * len(records) + old[able]).tolist():
            found[pair // len(records)].add(records[pair % len(records)].key)
        # What lies before a record that was made here is replaced by that one already.
        covers = (~imported[old] | imported[new]) & (whole[old] | (alike & ~whole[new]))
        further = ~(local[old] & covers & able)
        later = later[further]
        earlier = earlier[further]
    return [
        np.array(sorted(keys), np.int64) if record.replaces is None else record.replaces
        for record, keys in zip(records, found, strict=True)
    ]
