"""Everything that people have made in a project, in memory."""

import numpy as np

from annotator.labels.answers import Sheet, What
from annotator.labels.arrays import Ints, Texts
from annotator.labels.edit import Edit, TableName, Vectors, Vocabulary
from annotator.labels.tables import NONE, Images, Items, Pins, Table, Terms

TABLES: tuple[TableName, ...] = ("images", "items", "attributes", "categories", "tags", "pins")


class Labels:
    def __init__(self) -> None:
        self.images = Images()
        self.items = Items()
        self.attributes = Terms()
        self.categories = Terms()
        self.tags = Terms()
        self.pins = Pins()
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

    def image_names(self, items: Ints) -> Texts:
        return _named(self.images.name, self.items.image[items])

    def category_names(self, items: Ints) -> Texts:
        return _named(self.categories.name, self.items.category[items])

    def grow_sheets(self) -> None:
        self.sheets["attributes"].grow(len(self.items), len(self.attributes))
        self.sheets["tags"].grow(len(self.images), len(self.tags))

    def apply(self, edit: Edit) -> None:
        for addition in edit.additions:
            self.table(addition.table).append(addition.columns)
        self.grow_sheets()
        for change in edit.changes:
            getattr(self.table(change.table), change.field)[change.rows] = change.new
        for record in edit.records:
            self.sheets[record.what].add(record)
        self.vectors += edit.vectors

    def revert(self, edit: Edit) -> None:
        """Take back the edit that was applied last."""
        del self.vectors[len(self.vectors) - len(edit.vectors) :]
        for record in edit.records:
            self.sheets[record.what].remove_last(record.column)
        for change in reversed(edit.changes):
            getattr(self.table(change.table), change.field)[change.rows] = change.old


def _named(names: Texts, rows: Ints) -> Texts:
    return np.append(names, "")[np.where(rows == NONE, len(names), rows)]
