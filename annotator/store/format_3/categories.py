"""Makes records of the categories, which were a field of the items and two tables beside it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES, How, Record
from annotator.labels.tables import NONE
from annotator.store.edit_log import write_record
from annotator.store.format_3.log import (
    LoggedEdit,
    OldTable,
    derived_key,
    drop_fields,
    logged_edits,
)


class _Claim(NamedTuple):
    """One thing that was said of an item's category."""

    category: int
    value: int
    how: int
    author: str
    time: float

    @property
    def key(self) -> int:
        """A merge of categories changed them in old answers. A rejection's author was not kept."""
        return derived_key(self.time, self.category if self.value == NO else self.author)


class CategoryMigration:
    """Rewrites them as soon as it is constructed."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._items = OldTable(db, "items", "category", "category_how", "source")
        self._categories = OldTable(db, "categories")
        self._answers = OldTable(
            db, "category_answers", "item", "category", "how", "author", "time", "replaced"
        )
        self._rejections = OldTable(db, "rejections", "item", "category")
        self._answers_of = _by_item(self._answers)
        self._rejections_of = _by_item(self._rejections)
        self._added = np.zeros(len(self._items))
        self._standing: dict[int, set[_Claim]] = {}
        self._written: dict[int, set[_Claim]] = {}
        for edit in logged_edits(db):
            for record in self._records(edit):
                write_record(db, edit.number, record)
        drop_fields(db, "items", "category", "category_how")
        drop_fields(db, "category_answers")
        drop_fields(db, "rejections")

    def _records(self, edit: LoggedEdit) -> Iterator[Record]:
        items = self._items.take(edit)
        new = items[self._added[items] == 0]
        self._added[new] = self._items.times["removed"][new]
        self._categories.take(edit)
        for table in (self._answers, self._rejections):
            items = np.union1d(items, table["item"][table.take(edit)])
        rows = defaultdict(list)
        for item in items.tolist():
            for news in self._news(edit, item):
                rows[news].append(item)
        for (claim, replaced, whole), own in rows.items():
            values = np.full(len(own), claim.value, np.int8)
            origin = How(claim.how), claim.author, claim.time, claim.key
            keys = np.array(sorted({old.key for old in replaced} - {claim.key}), np.int64)
            yield Record("categories", claim.category, np.array(own), values, *origin, keys, whole)

    def _news(
        self, edit: LoggedEdit, item: int
    ) -> Iterator[tuple[_Claim, frozenset[_Claim], bool]]:
        """What an edit adds for one item, each with what it replaces and whether it is whole."""
        before = self._standing.get(item, set())
        standing, past = self._claims(edit, item, before)
        written = self._written.get(item, set())
        past -= written | standing
        gone = frozenset((before - standing) | past)
        news = standing - before
        if gone and all(claim.value == NO for claim in news):
            news.add(_Claim(NONE, OPEN, How.TICKED, edit.author, edit.time))
        # Several categories are a disagreement, even among one author's.
        is_single = sum(claim.value == YES for claim in standing) <= 1
        for claim in past:
            yield claim, frozenset(), True
        for claim in news:
            is_no = claim.value == NO
            yield claim, frozenset() if is_no else gone, is_single and not is_no
        if news or past:
            self._standing[item] = standing
            self._written[item] = written | news | past

    def _claims(
        self, edit: LoggedEdit, item: int, before: set[_Claim]
    ) -> tuple[set[_Claim], set[_Claim]]:
        """What stands for an item now, and what has been replaced."""
        standing = set[_Claim]()
        past = set[_Claim]()
        table = self._answers
        for row in self._answers_of.get(item, ()):
            if not table["removed"][row]:
                category = int(table["category"][row])
                # A category that came with its item got a row, without a time, once it had a rival.
                time = float(table["time"][row] or self._added[item])
                value = CANNOT_TELL if category == NONE else YES
                claim = _Claim(category, value, int(table["how"][row]), table["author"][row], time)
                (past if table["replaced"][row] else standing).add(claim)

        given = {claim.category for claim in standing} - {NONE}
        category = int(self._items["category"][item])
        if category != NONE and category not in given and len(given) < 2:
            how = int(self._items["category_how"][item] or How.IMPORTED)
            author = self._items["source"][item] if how == How.IMPORTED else ""
            time = float(self._items.times["category"][item] or self._added[item])
            same = {own for own in before if (own.category, own.value) == (category, YES)}
            if edit.merges_options:
                same = {own._replace(category=category) for own in before if own.value == YES}
            standing = same or {_Claim(category, YES, how, author, time)}
        elif not standing:
            # Deleting a category emptied its items, which nobody said.
            removed = self._categories["removed"]
            standing = {own for own in before - past if own.value == YES and removed[own.category]}

        table = self._rejections
        for row in self._rejections_of.get(item, ()):
            rejected = int(table["category"][row])
            if not table["removed"][row] and rejected not in given | {category}:
                time = float(table.times["removed"][row])
                standing.add(_Claim(rejected, NO, How.TICKED, "", time))
        return standing, past


def _by_item(table: OldTable) -> dict[int, list[int]]:
    rows = defaultdict(list)
    for row, item in enumerate(table["item"].tolist()):
        rows[item].append(row)
    return rows
