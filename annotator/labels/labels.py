"""Everything that people have made in a project, in memory."""

from collections.abc import Collection

import numpy as np

from annotator.common.arrays import Bools, Box, Ints, Texts, among
from annotator.common.errors import AnnotatorError
from annotator.common.wording import first_few
from annotator.labels import tables
from annotator.labels.edit import Edit, Vectors
from annotator.labels.fields.details import Details, details_in
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.kinds import ATTRIBUTES, TAGS, VOCABULARIES, SheetKind, TableName, Vocabulary
from annotator.labels.records import YES
from annotator.labels.rules.rule_set import RuleSet
from annotator.labels.rules.tag_tree import tree_rules
from annotator.labels.sheet import CategorySheet, Sheet
from annotator.labels.tables import Table, Terms, folded


class Labels:
    """A project's contents in memory: its tables, sheets of answers, rules and own vectors."""

    def __init__(self) -> None:
        self.images = tables.Images()
        self.items = tables.Items()
        self.choices = tables.Choices()
        self.attributes = tables.Terms()
        self.categories = tables.Terms()
        self.tags = tables.Terms()
        self.pins = tables.Pins()
        self.rules = tables.Rules()
        self.sources = tables.Sources()
        self.conditions = tables.Conditions()
        self.guidelines = tables.Guidelines()
        self.aims = tables.Aims()
        self.examples = tables.Examples()
        self.dismissals = tables.Dismissals()
        self.rule_set = RuleSet()
        self._tag_rules = RuleSet()
        self.fields = FieldSet()
        self.sheets: dict[SheetKind, Sheet] = {
            ATTRIBUTES: Sheet(self.attributes),
            TAGS: Sheet(self.tags),
        }
        self.category_sheet = CategorySheet(self.categories, self.items)
        self.vectors: list[Vectors] = []
        self._details: list[Details] = []
        """Empty until they are asked for."""

    def table(self, name: TableName) -> Table:
        table: Table = getattr(self, name)
        return table

    def terms(self, name: Vocabulary) -> Terms:
        terms: Terms = getattr(self, name)
        return terms

    def sheet(self, name: Vocabulary) -> Sheet | CategorySheet:
        return self.category_sheet if name == "categories" else self.sheets[name]

    def rules_of(self, name: Vocabulary) -> RuleSet:
        if name == "categories":
            return RuleSet()
        return self.rule_set if name.has_items else self._tag_rules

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

    def details(self) -> Details:
        """The texts and numbers that came with the items. An attribute hides one of its name."""
        # Another thread may replace the list meanwhile, and this one is then forgotten.
        if not (kept := self._details):
            live = np.where(self.items.removed, "", self.items.extra)
            kept.append(details_in(live))
        taken = self.attributes.by_name() if kept[0] else {}
        return {name: texts for name, texts in kept[0].items() if folded(name) not in taken}

    def is_tagged(self) -> Bools:
        """For each image, whether it has a tag."""
        return (self.sheets[TAGS].values[:, self.tags.live()] == YES).any(axis=1)

    def extras(self, what: SheetKind) -> Texts:
        return self.items.extra if what.has_items else self.images.extra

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
        return np.append(self.images.name, "")[self.items.image[items]]

    def category_names(self, items: Ints) -> Texts:
        return np.append(self.categories.name, "")[self.items.category[items]]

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
        records = (record for name in VOCABULARIES for record in self.sheet(name).log)
        return sorted({record.author for record in records} - {""})

    def apply(self, edit: Edit) -> None:
        for addition in edit.additions:
            self.table(addition.table).append(addition.columns)
        for what, sheet in self.sheets.items():
            sheet.grow(len(self.table(what.row_table)))
        for change in edit.changes:
            getattr(self.table(change.table), change.field)[change.rows] = change.new
        edit.shown_in = self._follow_schema(edit)
        for name in VOCABULARIES:
            records = [record for record in edit.records if record.what == name]
            edit.shown_in[name] |= self.sheet(name).add(records)
        self.vectors += edit.vectors

    def revert(self, edit: Edit) -> None:
        """Take back the edit that was applied last."""
        del self.vectors[len(self.vectors) - len(edit.vectors) :]
        emptied = {
            name: self.sheet(name).remove_last([own for own in edit.records if own.what == name])
            for name in VOCABULARIES
        }
        for change in reversed(edit.changes):
            getattr(self.table(change.table), change.field)[change.rows] = change.old
        edit.shown_in = {
            name: own | emptied[name] for name, own in self._follow_schema(edit).items()
        }

    def _follow_schema(self, edit: Edit) -> dict[Vocabulary, set[int]]:
        """Work out again what follows from the tables. Returns the columns whose cells change."""
        added = {addition.table for addition in edit.additions}
        if "items" in added or edit.changes_any("items", "extra", "removed"):
            self._details = []
        touched = [name for name in VOCABULARIES if name in added or edit.touches(name)]
        for name in touched:
            self.terms(name).derive(self.choices)
        if TAGS in touched:
            self._tag_rules = tree_rules(self.tags)
        if set(touched) - {TAGS} or edit.touches("rules", "conditions"):
            self.rule_set = RuleSet.of(self.attributes, self.categories, self.rules)
            self.fields = FieldSet.of(self.attributes, self.categories, self.conditions)
        return {
            name: self.sheet(name).follow_terms() if name in touched else set()
            for name in VOCABULARIES
        }
