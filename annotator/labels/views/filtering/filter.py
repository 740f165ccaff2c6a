"""The one filter, which every panel shares."""

from dataclasses import dataclass, field

import numpy as np

from annotator.common.arrays import Bools, Ints, among, batches
from annotator.labels.estimates import Estimates
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind, Vocabulary, sheet_of
from annotator.labels.labels import Labels
from annotator.labels.records import DISPUTED, NO, OPEN, UNSURE, YES
from annotator.labels.tables import NONE
from annotator.labels.views.batches import unfamiliar_items
from annotator.labels.views.categories import learnt_categories
from annotator.labels.views.cells import Cells
from annotator.labels.views.filtering.words import WordSearch

SHOWS = {
    "all": "All images",
    "open": "With open cells",
    "uncategorised": "Category not answered",
    "untagged": "Without tags",
    "unfamiliar": "Unlike anything answered",
    "excluded": "Excluded",
    "readable": "With a picture",
    "unreadable": "Missing or unreadable",
}
STATES = {
    "": "anything",
    "yes": "answered yes",
    "no": "answered no",
    "open": "open",
    "ruled": "decided by a rule",
    "unsure": "can't tell",
    "disputed": "disputed",
}


@dataclass(frozen=True)
class PickedRows:
    """Rows that a click on a plot stands for."""

    caption: str
    what: SheetKind
    rows: Ints = field(compare=False)


@dataclass(frozen=True)
class Filter:
    """The conditions that images and items must all meet to be shown.

    Terms are given by row, so renaming does no harm.
    """

    text: str = ""
    """Values, tags, and parts of a file name, item id, note or detail."""
    show: str = "all"
    split: str | None = None
    batch: str = ""
    category: int = NONE
    tag: int = NONE
    author: str = ""
    """Who has answered the item; with `attribute`, that cell."""
    attribute: int = NONE
    state: str = ""
    low: float = 0.0
    high: float = 1.0
    """The attribute's probability, in which an answer is 0 or 1."""
    picks: PickedRows | None = None

    @property
    def _ranged(self) -> bool:
        return (self.low, self.high) != (0, 1)

    def describe(self, labels: Labels) -> str:
        """The conditions in words, apart from `text` and `show`."""
        parts = [self.picks.caption if self.picks else "", self.author and f"by {self.author}"]
        parts.append(self.batch and f"batch {self.batch}")
        parts += [] if self.split is None else [f"split {self.split or '(none)'}"]
        parts += [
            t.name[row]
            for t, row in ((labels.categories, self.category), (labels.tags, self.tag))
            if row != NONE
        ]
        if self.attribute != NONE:
            ranged = f" {100 * self.low:.0f} to {100 * self.high:.0f} %" if self._ranged else ""
            parts.append(f"{labels.attributes.name[self.attribute]}: {STATES[self.state]}{ranged}")
        return " · ".join(filter(None, parts))

    def apply(
        self, labels: Labels, estimates: dict[SheetKind, Estimates], unreadable: Bools
    ) -> tuple[Ints, Ints]:
        """The images and the items that pass. Items come in their images' order."""
        items = labels.items
        count = len(labels.images)
        # The spare last place stands for "no image".
        image_ok = np.append(~labels.images.removed, True)
        item_ok = ~items.removed
        for passing in self._on_images(labels, unreadable):
            image_ok &= np.append(passing, False)
        for passing, also_images in self._on_items(labels, estimates):
            item_ok &= passing
            image_ok[:-1] &= among(np.arange(count), items.image[item_ok], count) | also_images
        shown = np.flatnonzero(item_ok & image_ok[items.image])
        order = np.argsort(items.image[shown] % len(image_ok), kind="stable")
        return np.flatnonzero(image_ok[:-1]), shown[order]

    def _on_images(self, labels: Labels, unreadable: Bools) -> list[Bools]:
        tags = labels.sheets[TAGS].values
        every = np.arange(len(labels.images))
        tests = []
        if self.show == "untagged":
            tests.append(~labels.is_tagged())
        elif self.show in ("readable", "unreadable"):
            tests.append(unreadable[every] == (self.show == "unreadable"))
        if self.tag != NONE:
            tests.append(tags[:, self.tag] == YES)
        if self.picks and not self.picks.what.has_items:
            tests.append(np.isin(every, self.picks.rows))
        return tests

    def _on_items(
        self, labels: Labels, estimates: dict[SheetKind, Estimates]
    ) -> list[tuple[Bools, Bools | bool]]:
        """Each test, with the images that pass it even without an item."""
        items = labels.items
        tests = []
        if self.show == "open":
            tests.append(_with_open_cells(labels))
        elif self.show in ("uncategorised", "excluded"):
            tests.append(items.excluded if self.show == "excluded" else items.category == NONE)
        elif self.show == "unfamiliar":
            tests.append(unfamiliar_items(labels, estimates, np.arange(len(items))))
        if self.batch:
            tests.append(items.batch == self.batch)
        if self.split is not None:
            tests.append(items.split == self.split)
        if self.category != NONE:
            tests.append(_categories(labels, estimates) == self.category)
        if self.picks and self.picks.what.has_items:
            tests.append(np.isin(np.arange(len(items)), self.picks.rows))
        if self.attribute != NONE:
            tests.append(self._by_cell(labels, estimates[ATTRIBUTES]))
        found: list[tuple[Bools, Bools | bool]] = [(test, False) for test in tests]
        if self.author:
            found.append(self._by_author(labels))
        return [*found, *WordSearch(labels, estimates).find(self.text)]

    def _by_cell(self, labels: Labels, estimates: Estimates) -> Bools:
        every = np.arange(len(labels.items))
        cells = Cells(labels, ATTRIBUTES, estimates, every, np.array([self.attribute]))
        states = {
            "yes": cells.answers == YES,
            "no": cells.answers == NO,
            "open": cells.free,
            "ruled": cells.ruled,
            "unsure": cells.hows == UNSURE,
            "disputed": cells.hows == DISPUTED,
        }
        within = (self.low <= cells.beliefs) & (cells.beliefs <= self.high) | (not self._ranged)
        return (within & states.get(self.state, np.True_))[:, 0]

    def _by_author(self, labels: Labels) -> tuple[Bools, Bools | bool]:
        if self.attribute != NONE:
            return self._answered(labels, ATTRIBUTES, np.array([self.attribute])), False
        own = self._answered(labels, ATTRIBUTES, labels.attributes.live())
        own |= self._answered(labels, "categories", labels.categories.live())
        images = self._answered(labels, TAGS, labels.tags.live())
        return own | np.append(images, False)[labels.items.image], images

    def _answered(self, labels: Labels, what: Vocabulary, terms: Ints) -> Bools:
        found = np.zeros(len(labels.table(sheet_of(what).row_table)), bool)
        columns = set(labels.terms(what).with_merged(terms).tolist())
        for record in labels.sheet(what).log:
            if record.author == self.author and record.column in columns:
                found[record.rows[record.values >= NO]] = True
        return found


def _categories(labels: Labels, estimates: dict[SheetKind, Estimates]) -> Ints:
    return learnt_categories(labels, estimates[ATTRIBUTES], np.arange(len(labels.items)))


def _with_open_cells(labels: Labels) -> Bools:
    """By item, whether some cell is neither answered nor decided by a rule."""
    columns = labels.attributes.live()
    found = (labels.sheets[ATTRIBUTES].values[:, columns] == OPEN).any(axis=1)
    rule_set = labels.rule_set
    if rule_set.tied_sets or rule_set.bars is not None or labels.fields.has_conditions:
        rows = np.flatnonzero(found)
        for part in batches(len(rows), len(columns)):
            cells = Cells(labels, ATTRIBUTES, Estimates(), rows[part], columns)
            found[rows[part]] = cells.free.any(axis=1)
    return found
