"""The matrices that result from the records of who said what."""

from collections import defaultdict

import numpy as np

from annotator.common.arrays import Ints, among, batches, block, padded
from annotator.labels.fields.resolution import Shown, resolve
from annotator.labels.records import CANNOT_TELL, NO, OPEN, UNSURE, YES, How, Record
from annotator.labels.tables import NONE, Items, Terms


class Sheet:
    """The answers for items × attributes or images × tags, and the records behind them.

    Records are resolved by family: the options of a choice, or a term and those merged into it.
    The methods that change cells return the columns in which they did.
    """

    def __init__(self, terms: Terms) -> None:
        self.values = np.empty((0, 0), np.int8)
        self.hows = np.empty((0, 0), np.int8)
        self.log: list[Record] = []
        """All records, in the order they reached this project."""
        self.families: dict[int, list[Record]] = defaultdict(list)
        """The same, by the first column of their family."""
        self._terms = terms
        self._heads = np.arange(0)
        self._survivors = np.arange(0)

    def grow(self, rows: int) -> None:
        shape = rows, len(self._terms)
        self.values = padded(self.values, shape, OPEN)
        self.hows = padded(self.hows, shape, 0)
        new = np.arange(len(self._heads), len(self._terms))
        self._heads = np.append(self._heads, new)
        self._survivors = np.append(self._survivors, new)

    def follow_terms(self) -> set[int]:
        """Take up the options and tags that have been added, merged or deleted."""
        terms = self._terms
        is_option = terms.choice != NONE
        survivors = np.where(~is_option & terms.removed, np.arange(len(terms)), terms.survivor)
        _, firsts, choices = np.unique(terms.choice, return_index=True, return_inverse=True)
        heads = np.where(is_option, firsts[choices], survivors)
        moved = (heads != self._heads) | (survivors != self._survivors)
        stale = np.unique(heads[moved | np.isin(self._heads, self._heads[moved])]).tolist()
        families = defaultdict(list)
        for record in self.log if stale else ():
            families[int(heads[record.column])].append(record)
        self.families = families if stale else self.families
        self._heads = heads
        self._survivors = survivors
        changed = set[int]()
        for head in stale:
            shown = np.flatnonzero(self.hows[:, heads == head].any(axis=1))
            rows = np.union1d(shown, _rows(self.families[head]))
            changed |= self._show(head, self.families[head], rows)
        return changed

    def add(self, records: list[Record]) -> set[int]:
        self.log += records
        changed = set[int]()
        for head, news in self._by_family(records).items():
            family = self.families[head]
            family += news
            is_plain = not self.is_choice(head) and np.count_nonzero(self._heads == head) == 1
            if is_plain and (all(map(_is_ticked_here, news)) or _are_local(family)):
                for record in news:
                    self._overwrite(record)
                changed.add(head)
            else:
                changed |= self._show(head, _relevant(family, news), _rows(news))
        return changed

    def remove_last(self, records: list[Record]) -> set[int]:
        """Take back the records that were added last."""
        del self.log[len(self.log) - len(records) :]
        changed = set[int]()
        for head, gone in self._by_family(records).items():
            del self.families[head][-len(gone) :]
            changed |= self._show(head, self.families[head], _rows(gone))
        return changed

    def block(self, rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
        """The values and the hows of rows × columns."""
        return block(self.values, rows, columns), block(self.hows, rows, columns)

    def is_choice(self, column: int) -> bool:
        return self._terms.choice[column] != NONE

    def records(self, column: int) -> list[Record]:
        """The records of a column's family; none for a column that is yet to be added."""
        return self.families.get(int(self._heads[column]), []) if column < len(self._heads) else []

    def shown(self, column: int) -> Shown:
        """What counts of `records(column)`."""
        return resolve(self.records(column), self._survivors, self.is_choice(column))

    def deciding(self, column: int) -> Ints:
        """Per row, the index in `records(column)` of the answer that decides the cell, or -1."""
        shown = self.shown(column)
        found = np.full(len(self.values), -1)
        for chosen in (shown.values == YES, shown.terms == column):
            own = shown.only(chosen & (shown.hows > 0))
            found[own.rows] = own.records
        return np.where(self.hows[:, column] > 0, found, -1)

    def _by_family(self, records: list[Record]) -> dict[int, list[Record]]:
        families = defaultdict(list)
        for record in records:
            families[int(self._heads[record.column])].append(record)
        return families

    def _show(self, head: int, records: list[Record], rows: Ints) -> set[int]:
        """Work out some rows of a family's columns afresh from records."""
        columns = np.flatnonzero(self._heads == head)
        shown = resolve(records, self._survivors, self.is_choice(head))
        changed = set[int]()
        for part in batches(len(rows), len(columns), 10_000_000):
            values, hows = shown.block(rows[part], columns)
            is_gone = self._survivors[columns] != columns
            values[:, is_gone] = OPEN
            hows[:, is_gone] = 0
            old_values, old_hows = self.block(rows[part], columns)
            for place in np.flatnonzero(((values != old_values) | (hows != old_hows)).any(axis=0)):
                self.values[rows[part], columns[place]] = values[:, place]
                self.hows[rows[part], columns[place]] = hows[:, place]
                changed.add(int(columns[place]))
        return changed

    def _overwrite(self, record: Record) -> None:
        """The quick way for a lone column. An import never replaces a person's yes or no."""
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


class CategorySheet:
    """A `Sheet` for items × categories, which are one choice. It is too wide to hold as a matrix.

    It keeps `Items.category` up to date.
    """

    def __init__(self, terms: Terms, items: Items) -> None:
        self.log: list[Record] = []
        self.families = {0: self.log}
        self._terms = terms
        self._items = items
        self._survivors = np.arange(0)
        self._shown = self.shown(NONE)

    def follow_terms(self) -> set[int]:
        old = self._survivors
        self._survivors = self._terms.survivor
        if self.log and not np.array_equal(old, self._survivors):
            self._show(self.log, _rows(self.log))
        return set()

    def add(self, records: list[Record]) -> set[int]:
        self.log += records
        return self._show(_relevant(self.log, records), _rows(records))

    def remove_last(self, records: list[Record]) -> set[int]:
        del self.log[len(self.log) - len(records) :]
        return self._show(self.log, _rows(records))

    def block(self, rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
        return self._shown.block(rows, columns)

    def is_choice(self, column: int) -> bool:
        return True

    def records(self, column: int) -> list[Record]:
        return self.log

    def shown(self, column: int) -> Shown:
        return resolve(self.log, self._survivors, is_choice=True)

    def spoken_of(self) -> Ints:
        """The items of whose category anything has been said."""
        return self._shown.rows

    def _show(self, records: list[Record], rows: Ints) -> set[int]:
        if not len(rows):
            return set()
        size = len(self._items)
        new = resolve(records, self._survivors, is_choice=True)
        new = new.only(among(new.rows, rows, size))
        old = self._shown.only(~among(self._shown.rows, rows, size))
        places = np.searchsorted(old.rows, new.rows)
        self._shown = Shown(*(np.insert(a, places, b) for a, b in zip(old, new, strict=True)))

        yeses = new.only(new.values == YES)
        categories = np.full(size, NONE)
        categories[yeses.rows] = yeses.terms
        categories[yeses.rows[categories[yeses.rows] != yeses.terms]] = NONE
        self._items.category[rows] = categories[rows]
        return set()


def _is_ticked_here(record: Record) -> bool:
    return record.replaces is None and record.how != How.IMPORTED


def _are_local(records: list[Record]) -> bool:
    return all(record.replaces is None for record in records)


def _relevant(family: list[Record], news: list[Record]) -> list[Record]:
    """The records that decide the rows of `news`. A person's choice replaces all before it."""
    return news if all(own.whole and _is_ticked_here(own) for own in news) else family


def _rows(records: list[Record]) -> Ints:
    rows = np.concatenate([np.arange(0), *(record.rows for record in records)])
    return np.flatnonzero(np.bincount(rows))
