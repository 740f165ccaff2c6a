"""Everything that people have made in a project, in memory."""

from typing import get_args

import numpy as np

from annotator.labels.answers import Sheet, What
from annotator.labels.arrays import Box, Ints, Texts
from annotator.labels.edit import Edit, TableName, Vectors, Vocabulary
from annotator.labels.logic import Logic
from annotator.labels.tables import (
    NONE,
    Images,
    Items,
    Pins,
    Rejections,
    Rules,
    Sources,
    Table,
    Terms,
)

TABLES: tuple[TableName, ...] = get_args(TableName)


class Labels:
    def __init__(self) -> None:
        self.images = Images()
        self.items = Items()
        self.attributes = Terms()
        self.categories = Terms()
        self.tags = Terms()
        self.pins = Pins()
        self.rules = Rules()
        self.rejections = Rejections()
        self.sources = Sources()
        self.logic = Logic()
        self.sheets: dict[What, Sheet] = {"attributes": Sheet(), "tags": Sheet()}
        self.vectors: list[Vectors] = []

    def table(self, name: TableName) -> Table:
        table: Table = getattr(self, name)
        return table

    def terms(self, name: Vocabulary) -> Terms:
        terms: Terms = getattr(self, name)
        return terms

    def rows(self, what: What) -> Ints:
        """The rows of a sheet that are learnt from and exported.

        An image is left out when it has items and all of them are excluded.
        """
        if what == "attributes":
            return self.items.included()
        shown = self.items.image[self.items.included()]
        hidden = np.setdiff1d(self.items.image[self.items.live()], shown)
        return np.setdiff1d(self.images.live(), hidden)

    def row_names(self, what: What) -> Texts:
        return self.items.id if what == "attributes" else self.images.name

    def place(self, what: What, row: int) -> tuple[int, Box | None]:
        """The image that a row of a sheet is on, and its box there."""
        return (row, None) if what == "tags" else (int(self.items.image[row]), self.items.box(row))

    def image_names(self, items: Ints) -> Texts:
        return _named(self.images.name, self.items.image[items])

    def category_names(self, items: Ints) -> Texts:
        return _named(self.categories.name, self.items.category[items])

    def grow_sheets(self) -> None:
        self.sheets["attributes"].grow(len(self.items), len(self.attributes))
        self.sheets["tags"].grow(len(self.images), len(self.tags))

    def read_rules(self) -> None:
        self.logic = Logic.of(self.attributes, self.categories, self.rules)

    def apply(self, edit: Edit) -> None:
        for addition in edit.additions:
            self.table(addition.table).append(addition.columns)
        self.grow_sheets()
        for change in edit.changes:
            getattr(self.table(change.table), change.field)[change.rows] = change.new
        for record in edit.records:
            self.sheets[record.what].add(record)
        self.vectors += edit.vectors
        self._follow_rules(edit)

    def revert(self, edit: Edit) -> None:
        """Take back the edit that was applied last."""
        del self.vectors[len(self.vectors) - len(edit.vectors) :]
        for record in edit.records:
            self.sheets[record.what].remove_last(record.column)
        for change in reversed(edit.changes):
            getattr(self.table(change.table), change.field)[change.rows] = change.old
        self._follow_rules(edit)

    def _follow_rules(self, edit: Edit) -> None:
        if edit.touches("attributes", "categories", "rules"):
            self.read_rules()


def _named(names: Texts, rows: Ints) -> Texts:
    return np.append(names, "")[np.where(rows == NONE, len(names), rows)]
