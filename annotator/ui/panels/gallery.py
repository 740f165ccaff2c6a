"""Crops of the items, ordered by one field's estimate, to answer many at a time."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QCheckBox, QComboBox

from annotator.common.arrays import Ints
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.ui.state import Document, LiveEstimates, Pictures, Selection, index_of
from annotator.ui.state.explain import item_name
from annotator.ui.widgets.basic import (
    ElidedLabel,
    button,
    choice,
    column,
    described,
    list_entries,
    narrow,
    row,
)
from annotator.ui.widgets.cell_painter import CellPainter
from annotator.ui.widgets.docks import LazyPanel
from annotator.ui.widgets.theme import ACCENT, faded
from annotator.ui.widgets.threads import painting_meanwhile
from annotator.ui.widgets.tiles import Keys, Tiles, draw_thumbnail

ORDERS = {
    "likely": "Most likely first",
    "doubtful": "Most doubtful first",
    "unlikely": "Least likely first",
    "listed": "As in the grid",
}


class Crops(Tiles):
    """The gallery's tiles: each item's crop, above its cell for the current field."""

    def __init__(
        self, document: Document, estimates: LiveEstimates, selection: Selection, pictures: Pictures
    ) -> None:
        super().__init__("Gallery", QSize(104, 122))
        self._document = document
        self._estimates = estimates
        self._pictures = pictures
        self._selection = selection
        self.order = np.arange(0)
        for signal in (document.edited, estimates.changed, pictures.thumbnail_ready):
            signal.connect(self.repaint_soon)

    def count(self) -> int:
        return len(self.order)

    def current(self) -> int:
        return index_of(self.order, self._selection.items.current)

    def pick(self, index: int, keys: Keys) -> None:
        self._selection.pick((self.order, index), keys=keys)

    def is_selected(self, index: int) -> bool:
        return self.order[index] in self._selection.items.rows

    def select_all(self) -> None:
        self._selection.pick_all(self.order)

    def hint(self) -> str:
        if self._selection.fields.current == NONE:
            return "Add a field (Ctrl+N), then answer it here for many items at once."
        return "" if self.count() else "No item is left to show under these choices and the filter."

    def tip_at(self, point: QPoint) -> str:
        index = self.index_at(point)
        return item_name(self._document.labels, self.order[index]) if index >= 0 else ""

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        items = self.order[visible.start : visible.stop]
        shown = CellPainter(
            self._estimates.field_cells(items, np.array([self._selection.fields.current]))
        )
        selected = self._selection.items.holds(items)
        for offset, item in reversed(list(enumerate(items.tolist()))):
            rect = self.tile(visible.start + offset)
            image = int(self._document.labels.items.image[item])
            if selected[offset]:
                painter.fillRect(rect, faded(ACCENT, 0.55))
            crop = self._pictures.crop(ATTRIBUTES, item)
            problem = "no image" if image == NONE else self._pictures.problems.get(image, "")
            draw_thumbnail(painter, rect.adjusted(4, 4, -4, -23), crop, problem)
            strip = QRect(rect.left() + 4, rect.bottom() - 20, rect.width() - 8, 17)
            painter.fillRect(strip, self.palette().base())
            shown.draw(painter, strip, offset)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self.index_at(event.position().toPoint())
        dragging = event.buttons() & Qt.MouseButton.LeftButton and not event.modifiers()
        if dragging and index not in (-1, self.current()):
            self.pick(index, Keys.ShiftModifier)


class Gallery(LazyPanel):
    """The items' crops, with controls that order them by a field or an option.

    The order holds until it is asked for again, so that nothing moves under the pointer.
    """

    def __init__(
        self, document: Document, estimates: LiveEstimates, selection: Selection, pictures: Pictures
    ) -> None:
        super().__init__()
        self._document = document
        self._estimates = estimates
        self._pictures = pictures
        self._selection = selection
        self._ordered_by = NONE, OPEN
        self._had_estimates = False
        self.crops = Crops(document, estimates, selection, pictures)
        self.field = narrow(described(QComboBox(), "The field to order by and to answer"))
        self.option = narrow(described(QComboBox(), "The option to order by"))
        self.orders = choice("Order", ORDERS)
        self.open_only = described(QCheckBox("Open only"), "Leave out answered items")
        self._count = ElidedLabel(faint=True)
        again = button("Reorder", "Order by the newest estimates (O)", self.reorder)
        bar = row(
            (self.field, 3),
            (self.option, 3),
            (narrow(self.orders), 4),
            self.open_only,
            again,
            (self._count, 1),
        )
        self.setLayout(column(bar, (self.crops, 1), margin=4))
        self.field.activated.connect(self._choose)
        self.option.activated.connect(self._choose_option)
        self.orders.activated.connect(self.reorder)
        self.open_only.clicked.connect(self.reorder)
        self.awaited.connect(self._rank)
        selection.listed.connect(self._rank)
        selection.moved.connect(self._follow)
        document.reshaped.connect(self._name_fields)
        estimates.changed.connect(self._first_estimates)

    def has_content(self) -> bool:
        return len(self._selection.columns) > 0

    def reorder(self) -> None:
        self._rank(is_asked=True)
        self.crops.setFocus()
        if self.crops.count():
            self.crops.pick(0, Keys.NoModifier)

    def _choose(self, index: int) -> None:
        self._selection.pick(fields=(self._selection.columns, index))
        self.reorder()

    def _choose_option(self) -> None:
        if field := self._selection.field:
            self._selection.pick_field(field, self.option.currentData())
            self.reorder()

    def _follow(self) -> None:
        if (self._selection.fields.current, self._selection.option) != self._ordered_by:
            self._rank()
        self.crops.follow()
        selected = len(self._selection.items.rows)
        self._count.say(f"{selected:,} selected" if selected > 1 else "")

    def _first_estimates(self) -> None:
        if not self._had_estimates and not self.crops.hasFocus():
            self._rank()

    def _name_fields(self) -> None:
        if not self.isVisible():
            return
        names = {field.key: field.name for field in self._document.labels.fields}
        list_entries(self.field, names, self._selection.fields.current)
        field = self._selection.field
        self.option.setVisible(bool(field and field.is_choice))
        if field and field.is_choice:
            options = {OPEN: "Any option"} | dict(enumerate(field.options))
            list_entries(self.option, options, self._selection.option)

    def _rank(self, is_asked: bool = False) -> None:
        if not (is_asked or self.is_watched):
            return
        key = self._selection.fields.current
        option = self._selection.option
        self._ordered_by = key, option
        self._name_fields()
        order = self.orders.currentData()
        open_only = self.open_only.isChecked()
        self._had_estimates = self._estimates[ATTRIBUTES].revision >= 0

        def ranked() -> Ints:
            cells = self._estimates.field_cells(self._selection.shown_items, np.array([key]))
            likely = cells.sort_keys(0) if option == OPEN else cells.chances(0)[:, option]
            doubtful = cells.margin[:, 0] if option == OPEN else np.abs(likely - 0.5)
            ranks = {"likely": -likely, "doubtful": doubtful, "unlikely": likely}
            # There is nothing to judge in a tile without a picture.
            blank = self._pictures.unreadable()[self._document.labels.items.image[cells.rows]]
            places = np.lexsort((ranks.get(order, blank), blank))
            return cells.rows[places[cells.free[places, 0] | (not open_only)]]

        self.crops.order = np.arange(0) if key == NONE else painting_meanwhile(ranked)
        self.crops.arrange()
        self.crops.verticalScrollBar().setValue(0)
