"""The one selection, under the one filter, that every panel shares."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from annotator.common.arrays import Bools, Floats, Ints, among
from annotator.labels.edit import Edit
from annotator.labels.fields.field import CATEGORY_FIELD, Field
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.labels.views.filtering.filter import Filter
from annotator.project import OpenProject
from annotator.project.workers.background import SearchResult
from annotator.ui.widgets.threads import painting_meanwhile


def _ranked(rows: Ints, ranks: Floats) -> Ints:
    """The rows in order of rank, lowest first. Those with NaN, or newer than the ranks, go last."""
    return rows[np.argsort(np.append(ranks, np.nan).take(rows, mode="clip"), kind="stable")]


def index_of(rows: Ints, row: int) -> int:
    """The position of `row` in `rows`, or -1 if it is not there."""
    # Without a filter or a sort, most rows are in their own place.
    if 0 <= row < len(rows) and rows[row] == row:
        return row
    found = np.flatnonzero(rows == row)
    return int(found[0]) if len(found) else -1


class SelectedRows:
    """Some rows, one of them current, picked as in a file manager."""

    def __init__(self) -> None:
        self.only(NONE)
        self._marked = self.rows, np.zeros(1, bool)

    def only(self, row: int) -> None:
        """Select this row alone, or nothing for NONE."""
        self.current = self._anchor = row
        self.rows = np.array([row] if row != NONE else [], np.int64)

    def pick(self, order: Ints, index: int, keys: Qt.KeyboardModifier) -> None:
        row = int(order[index])
        anchor = index_of(order, self._anchor)
        if keys & Qt.KeyboardModifier.ShiftModifier and anchor >= 0:
            self.current = row
            self.rows = order[min(anchor, index) : max(anchor, index) + 1]
        elif keys & Qt.KeyboardModifier.ControlModifier and len(
            rows := np.setxor1d(self.rows, [row])
        ):
            self.rows = rows
            self.current = self._anchor = row if row in rows else int(rows[-1])
        else:
            self.only(row)

    def holds(self, rows: Ints) -> Bools:
        """Whether each of `rows` is selected. It is quick even with a million selected."""
        if len(self.rows) < 10:
            return (rows[:, None] == self.rows).any(axis=1)
        if self._marked[0] is not self.rows:
            size = int(self.rows.max()) + 1
            self._marked = self.rows, among(np.arange(size + 1), self.rows, size)
        return self._marked[1].take(rows, mode="clip")

    def keep(self, kept: Bools) -> None:
        """Keep only those of `rows` that are marked."""
        self.rows = self.rows[kept]
        if self.current not in self.rows:
            self.only(NONE)


class Selection(QObject):
    """The current image, the selected items and fields, and the lists that pass the filter.

    The lists change when the filter or the set of items does, never because of a tick.
    """

    listed = Signal()
    moved = Signal()

    def __init__(
        self, project: OpenProject, passing: Callable[[Filter], tuple[Ints, Ints]], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._project = project
        self._passing = passing
        self._lists: dict[Filter, tuple[Ints, Ints]] = {}
        self.filter = Filter()
        self.image = NONE
        self._images = SelectedRows()
        self.items = SelectedRows()
        self.fields = SelectedRows()
        """By their keys, as are `columns`."""
        self._option = NONE
        self._option_is_category = False
        self.shown_images = self.shown_items = self.columns = np.arange(0)
        self.sorted_by: tuple[int | None, bool] | None = None
        """A field's key, or None for a detail, and whether the order is descending."""
        self._rank = np.zeros(0)
        self.search: SearchResult | None = None
        self.relist()

    @property
    def images(self) -> Ints:
        """The current image, and any that were selected with it."""
        if self._images.current != self.image:
            self._images.only(self.image)
        return self._images.rows

    def pick_image(self, index: int, keys: Qt.KeyboardModifier) -> None:
        """Select one of the shown images, or add it or a range to the selection."""
        if not len(self.images):
            keys = Qt.KeyboardModifier.NoModifier
        self._images.pick(self.shown_images, index, keys)
        self._show(self._images.current)
        self.moved.emit()

    def pick_all_images(self) -> None:
        if len(self.images):
            self._images.rows = self.shown_images
            self.moved.emit()

    @property
    def field(self) -> Field | None:
        """The current field."""
        return self._project.labels.fields.get(self.fields.current)

    @property
    def option(self) -> int:
        """The option of the current field that the gallery and curves focus on, or OPEN."""
        field = self.field
        if not field or not field.is_choice or field.is_category != self._option_is_category:
            return OPEN
        return int(field.values_of(np.array(self._option)))

    def pick_field(self, field: Field, option: int = OPEN) -> None:
        """Make a field the current one, with or without one of its options."""
        self._option = int(field.terms[option]) if option != OPEN else NONE
        self._option_is_category = field.is_category
        self.pick(fields=(np.array([field.key]), 0))

    def shown(self, what: SheetKind) -> Ints:
        return self.shown_items if what.has_items else self.shown_images

    def passing(self, conditions: Filter) -> tuple[Ints, Ints]:
        """The images and items that passed a filter when the lists were last renewed."""
        lists = self._lists
        if conditions not in lists:
            lists[conditions] = self._passing(conditions)
        return lists[conditions]

    def follow_edit(self, edit: Edit | None) -> None:
        """Renew the lists if an edit added, removed or reordered rows. None means a reload."""
        if (
            not edit
            or edit.changes_any("items", "removed", "image")
            or edit.changes_any("images", "removed", "position")
            or edit.changes_any(ATTRIBUTES, "removed", "position", "merged_into")
            or not np.array_equal(self.columns, self._project.labels.fields.keys)
        ):
            self.relist()
        if not edit or not edit.only_ticks:
            self._lists = {}

    def set_filter(self, new: Filter) -> None:
        self.filter = new
        self.relist()

    def relist(self) -> None:
        """Apply the filter and the order again, and keep what is still shown selected."""
        labels = self._project.labels
        place = max(index_of(self.shown_images, self.image), 0)
        self._lists = {}
        if self.sorted_by and self.sorted_by[0] not in (None, *labels.fields.keys):
            self.sorted_by = None

        def ordered() -> tuple[Ints, Ints, Bools]:
            images, items = self.passing(self.filter)
            if self.search:
                images = _ranked(images, -self.search.images)
                items = _ranked(items, -self.search.items)
            shown = among(np.arange(len(labels.items) + 1), items, len(labels.items))
            return images, _ranked(items, self._rank) if self.sorted_by else items, shown

        self.shown_images, self.shown_items, self._is_shown = painting_meanwhile(ordered)
        self._images.keep(np.isin(self._images.rows, self.shown_images))
        self.columns = labels.fields.keys
        shown = self.shown_items
        self.items.keep(self._is_shown[self.items.rows])
        self.fields.keep(np.isin(self.fields.rows, self.columns))
        if self.fields.current == NONE and len(self.columns):
            # The category has often come with the items, and the work starts after it.
            others = self.columns[self.columns != CATEGORY_FIELD]
            self.fields.only(int(others[0]) if len(others) else CATEGORY_FIELD)
        if self.items.current != NONE:
            self.image = int(labels.items.image[self.items.current])
        elif len(self.shown_images):
            kept = self.image in self.shown_images
            self._show(self.image if kept else int(self.shown_images.take(place, mode="clip")))
        else:
            self.image = NONE
            self.items.only(int(shown[0]) if len(shown) else NONE)
        self.listed.emit()
        self.moved.emit()

    def sort(self, key: int | None, values: Floats, descending: bool) -> None:
        """Sort the items by `values`, one for each item row. Later changes do not move them."""
        self.sorted_by = (key, descending)
        self._rank = -values if descending else values
        self.relist()

    def set_search(self, search: SearchResult | None) -> None:
        """Order images and items by their likeness to a text, and go to the best."""
        self.search = search
        self.unsort()
        if search and len(self.shown_images):
            self.show_image(int(self.shown_images[0]))

    def unsort(self) -> None:
        self.sorted_by = None
        self.relist()

    def show_image(self, image: int) -> None:
        self._images.only(image)
        self._show(image)
        self.moved.emit()

    def _show(self, image: int) -> None:
        on_it = self._project.labels.items.on(image)
        on_it = on_it[self._is_shown.take(on_it, mode="clip")]
        self.image = image
        self.items.only(int(on_it.min()) if len(on_it) else NONE)

    def pick(
        self,
        items: tuple[Ints, int] | None = None,
        fields: tuple[Ints, int] | None = None,
        keys: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier,
    ) -> None:
        """Select an item, a field or both, each given as an order and a place in it.

        Picking an item alone narrows the selection to one field.
        """
        if items:
            self.items.pick(*items, keys)
            self.image = int(self._project.labels.items.image[self.items.current])
        if fields:
            self.fields.pick(*fields, keys)
        else:
            self.fields.only(self.fields.current)
        self.moved.emit()

    def reveal(self, item: int, keys: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier) -> None:
        """Pick an item, dropping the filter if it hides it."""
        if item not in self.shown_items:
            self.set_filter(Filter())
        self.pick((self.shown_items, index_of(self.shown_items, item)), keys=keys)

    def show_cell(self, what: SheetKind, row: int, key: int) -> None:
        """Go to an item and a field, or to an image."""
        if what.has_items:
            self.reveal(row)
            self.pick(fields=(np.array([key]), 0))
        else:
            self.show_image(row)

    def current_row(self, what: SheetKind) -> int:
        return self.items.current if what.has_items else self.image

    def pick_all(self, items: Ints | None = None, fields: Ints | None = None) -> None:
        if items is not None and len(items):
            if self.items.current not in items:
                self.pick((items, 0))
            self.items.rows = items
        if fields is not None:
            self.fields.rows = fields
        self.moved.emit()

    def step_image(self, by: int) -> None:
        if len(images := self.shown_images):
            self.show_image(int(images.take(index_of(images, self.image) + by, mode="clip")))
        else:
            self.step_item(by)

    def step_item(self, by: int) -> None:
        if len(items := self.shown_items):
            place = index_of(items, self.items.current) + by
            self.pick((items, min(max(place, 0), len(items) - 1)))
