"""Everything that people have made in a project, in memory."""

from collections.abc import Collection

import numpy as np

from annotator.common.arrays import Bools, Box, Ints, Texts, among
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels.edit import Edit, Vectors
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind, TableName, Vocabulary
from annotator.labels.rules.rule_set import RuleSet
from annotator.labels.sheet import Sheet
from annotator.labels.tables import (
    NONE,
    CategoryAnswers,
    Conditions,
    Dismissals,
    Examples,
    Guidelines,
    Images,
    Items,
    Pins,
    Rejections,
    Rules,
    Sources,
    Table,
    Terms,
    folded,
)


class Labels:
    """A project's contents in memory: its tables, sheets of answers, rules and own vectors."""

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
        self.category_answers = CategoryAnswers()
        self.conditions = Conditions()
        self.guidelines = Guidelines()
        self.examples = Examples()
        self.dismissals = Dismissals()
        self.rule_set = RuleSet()
        self.fields = FieldSet()
        self.sheets: dict[SheetKind, Sheet] = {ATTRIBUTES: Sheet(), TAGS: Sheet()}
        self.vectors: list[Vectors] = []

    def table(self, name: TableName) -> Table:
        table: Table = getattr(self, name)
        return table

    def terms(self, name: Vocabulary) -> Terms:
        terms: Terms = getattr(self, name)
        return terms

    def rows(self, what: SheetKind) -> Ints:
        """The rows of a sheet that are learnt from and exported.

        An image is left out when it has items and all of them are excluded.
        """
        if what.has_items:
            return self.items.included()
        every = self.images.live()
        images = self.items.image
        count = len(self.images)
        shown = among(every, images[self.items.included()], count)
        return every[shown | ~among(every, images[self.items.live()], count)]

    def row_names(self, what: SheetKind) -> Texts:
        return self.items.id if what.has_items else self.images.name

    def value_keys(self, what: SheetKind) -> Ints:
        """The things that take one value in each row: the fields' keys, or the tags' rows."""
        return self.fields.keys if what.has_items else self.tags.live()

    def value_name(self, what: SheetKind, key: int) -> str:
        return self.fields[key].name if what.has_items else self.tags.name[key]

    def place(self, what: SheetKind, row: int) -> tuple[int, Box | None]:
        """The image that a row of a sheet is on, and its box there."""
        return (int(self.items.image[row]), self.items.box(row)) if what.has_items else (row, None)

    def image_names(self, items: Ints) -> Texts:
        return _named(self.images.name, self.items.image[items])

    def category_names(self, items: Ints) -> Texts:
        return _named(self.categories.name, self.items.category[items])

    def splits(self) -> list[str]:
        return sorted(set(self.items.split[self.items.live()]))

    def in_splits(self, what: SheetKind, names: Collection[str]) -> Bools:
        """Per row, whether it is in the named splits.

        An image is in them when all of its items are. One without items has the split "".
        """
        known = {folded(name) for name in names}
        chosen = np.isin(
            self.items.split, [name for name in self.splits() if folded(name) in known]
        )
        if what.has_items:
            return chosen
        images = np.arange(len(self.images))
        live = ~self.items.removed
        is_in = np.isin(images, self.items.image[chosen & live]) | ("" in known)
        return is_in & ~np.isin(images, self.items.image[~chosen & live])

    def refuse_unknown_splits(self, names: Collection[str]) -> None:
        known = [name for name in self.splits() if name] if names else []
        if unknown := [name for name in names if folded(name) not in map(folded, known)]:
            raise AnnotatorError(
                f"No item is in the split {first_few(unknown)}. "
                f"The splits are: {first_few(known) or 'none'}."
            )

    def authors(self) -> list[str]:
        columns = ((what, term) for what in self.sheets for term in self.terms(what).live())
        return sorted(
            {record.author for what, term in columns for record in self.sheets[what].records(term)}
        )

    def grow_sheets(self) -> None:
        """Enlarge the sheets to fit the rows and terms that the tables now have."""
        self.sheets[ATTRIBUTES].grow(len(self.items), len(self.attributes))
        self.sheets[TAGS].grow(len(self.images), len(self.tags))

    def read_rules(self) -> None:
        """Work out `rule_set` and `fields` again from the tables."""
        self.rule_set = RuleSet.of(self.attributes, self.categories, self.rules)
        self.fields = FieldSet.of(self.attributes, self.categories, self.conditions)

    def apply(self, edit: Edit) -> None:
        for addition in edit.additions:
            self.table(addition.table).append(addition.columns)
        self.grow_sheets()
        # Before any item names a new category, since another thread may be reading.
        if any(addition.table == "categories" for addition in edit.additions):
            self.read_rules()
        for change in edit.changes:
            getattr(self.table(change.table), change.field)[change.rows] = change.new
        for what, sheet in self.sheets.items():
            sheet.add(record for record in edit.records if record.what == what)
        self.vectors += edit.vectors
        self._follow_rules(edit)

    def revert(self, edit: Edit) -> None:
        """Take back the edit that was applied last."""
        del self.vectors[len(self.vectors) - len(edit.vectors) :]
        for what, sheet in self.sheets.items():
            sheet.remove_last([record.column for record in edit.records if record.what == what])
        for change in reversed(edit.changes):
            getattr(self.table(change.table), change.field)[change.rows] = change.old
        self._follow_rules(edit)

    def _follow_rules(self, edit: Edit) -> None:
        if edit.touches(ATTRIBUTES, "categories", "rules", "conditions"):
            self.read_rules()


def _named(names: Texts, rows: Ints) -> Texts:
    return np.append(names, "")[np.where(rows == NONE, len(names), rows)]
