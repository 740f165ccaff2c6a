"""The items × fields grid."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent

from annotator.common.arrays import Ints
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.tables import NONE
from annotator.ui.panels.grid_columns import ID_WIDTH, NARROWEST, ROW, GridColumns
from annotator.ui.state import Document, LiveEstimates, Selection, index_of
from annotator.ui.state.explain import explain, item_name, rules_on
from annotator.ui.widgets.cell_painter import CellPainter
from annotator.ui.widgets.theme import ACCENT, faded, muted
from annotator.ui.widgets.threads import painting_meanwhile
from annotator.ui.widgets.tiles import Keys, PaintedView, draw_text, key_step, reveal, set_extent

HEADER = -1


class Grid(PaintedView):
    """A table of answers and estimates, with a row per item and a column per field."""

    def __init__(self, document: Document, estimates: LiveEstimates, selection: Selection) -> None:
        super().__init__("Grid of items and fields")
        self._document = document
        self._estimates = estimates
        self._selection = selection
        self._layout = GridColumns([], self.fontMetrics(), 0)
        self._laid_out_for: object = None
        self._dragging = False
        self._underlined = NONE
        selection.listed.connect(self.arrange)
        selection.moved.connect(self._follow)
        document.reshaped.connect(self.arrange)
        document.answered.connect(self._repaint_items)
        estimates.changed.connect(self._repaint_items)

    def hint(self) -> str:
        if not len(self._selection.columns):
            return "No fields yet. Press Ctrl+N and type one, such as “colour: red, green, blue”."
        return "" if len(self._selection.shown_items) else "No item passes the filter."

    def select_all(self) -> None:
        self._selection.pick_all(self._selection.shown_items, self._selection.columns)

    def sort_by(self, key: int) -> None:
        """Sort by a field, in turn: yes or its first option first, the reverse, project order."""
        selection = self._selection
        if selection.sorted_by == (key, False):
            selection.unsort()
        else:
            every = np.arange(len(self._document.labels.items))
            ranks = painting_meanwhile(
                lambda: self._estimates.field_cells(every, np.array([key])).sort_keys(0)
            )
            selection.sort(key, ranks, selection.sorted_by != (key, True))
        if len(selection.shown_items):
            columns = selection.columns
            selection.pick((selection.shown_items, 0), (columns, index_of(columns, key)))

    # Geometry

    def arrange(self) -> None:
        fields = self._document.labels.fields
        width = self.viewport().width()
        if (fields, width) != self._laid_out_for:
            self._laid_out_for = fields, width
            self._layout = GridColumns(list(fields), self.fontMetrics(), width)
        layout = self._layout
        set_extent(self.horizontalScrollBar(), layout.extent, width - layout.left, NARROWEST)
        rows = len(self._selection.shown_items)
        set_extent(self.verticalScrollBar(), rows * ROW, self.viewport().height() - self._top, ROW)
        self.repaint_soon()

    @property
    def _top(self) -> int:
        return self._layout.top

    def cell(self, row: int, column: int) -> QRect:
        """The rectangle of a cell in the viewport."""
        x = self._layout.x(column, self.horizontalScrollBar().value())
        return QRect(x, self._y(row), int(self._layout.widths[column]), ROW)

    def _y(self, row: int) -> int:
        return self._top + row * ROW - self.verticalScrollBar().value()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()
        self._follow()

    def scrollContentsBy(self, across: int, down: int) -> None:
        self.viewport().update(self.viewport().rect().adjusted(0, 0 if across else self._top, 0, 0))

    def _at(self, point: QPoint) -> tuple[int, int]:
        """The row and column at a point: HEADER on a header, and perhaps past the last one."""
        x = point.x()
        y = point.y()
        if y < self._top and self._layout.slanted and x >= self._layout.left:
            x -= self._top - y - 8
        column = self._layout.at(x, self.horizontalScrollBar().value())
        row = (y - self._top + self.verticalScrollBar().value()) // ROW
        return HEADER if y < self._top else row, column

    def _current(self) -> tuple[int, int]:
        selection = self._selection
        row = index_of(selection.shown_items, selection.items.current)
        return row, index_of(selection.columns, selection.fields.current)

    def _follow(self) -> None:
        header = self._selection.fields.current
        self.viewport().update(
            self.viewport().rect().adjusted(0, self._top * (header == self._underlined), 0, 0)
        )
        self._underlined = header
        row, column = self._current()
        if row >= 0:
            reveal(self.verticalScrollBar(), row * ROW, ROW)
        layout = self._layout
        if layout.pinned <= column < len(layout.widths):
            start = int(layout.starts[column]) - layout.left
            reveal(self.horizontalScrollBar(), start, int(layout.widths[column]) + layout.lean)

    # Painting

    def _repaint_items(self, what: SheetKind, items: Ints | None = None) -> None:
        """Repaint the items' cells but not their names, which take longer to paint."""
        area = self.viewport().rect().adjusted(ID_WIDTH, self._top, 0, 0)
        if items is not None and len(items) == 1:
            top = self._y(index_of(self._selection.shown_items, items[0]))
            area &= QRect(0, top, area.right() + 1, ROW)
        if what.has_items:
            self.viewport().update(area)

    def paint(self, painter: QPainter) -> None:
        selection = self._selection
        layout = self._layout
        view = self.viewport().rect()
        first_row, first = self._at(QPoint(layout.left, max(self._top, self.dirty.top())))
        last_row, last = self._at(QPoint(view.right(), max(self._top, self.dirty.bottom())))
        items = selection.shown_items[first_row : last_row + 1]
        pinned = range(layout.pinned)
        scrolling = range(first, min(last + 1, len(layout.widths)))
        for columns, left in ((pinned, ID_WIDTH), (scrolling, layout.left)):
            painter.setClipRect(view.adjusted(left, self._top, 0, 0))
            if columns and len(items):
                self._paint_cells(painter, items, first_row, columns)
        if self.dirty.left() < ID_WIDTH:
            painter.setClipRect(view.adjusted(0, self._top, 0, 0))
            self._paint_items(painter, items, self._y(first_row))
        if self.dirty.top() < self._top:
            painter.setClipping(False)
            painter.fillRect(0, 0, view.width(), self._top, self.palette().window())
            painter.setFont(self.font())
            painter.setPen(muted(self.palette()))
            draw_text(painter, QRect(4, self._top - ROW - 2, ID_WIDTH, ROW), "item")
            painter.setPen(self.palette().text().color())
            for column in (*pinned, *scrolling):
                painter.setClipRect(view.adjusted(layout.left * (column not in pinned), 0, 0, 0))
                self._paint_header(painter, column)

    def _paint_cells(self, painter: QPainter, items: Ints, first_row: int, columns: range) -> None:
        selection = self._selection
        keys = selection.columns[columns.start : columns.stop]
        shown = CellPainter(self._estimates.field_cells(items, keys))
        line = faded(self.palette().text().color(), 0.1)
        several = len(selection.items.rows) * len(selection.fields.rows) > 1
        chosen_rows = np.flatnonzero(selection.items.holds(items) & several).tolist()
        chosen_columns = np.isin(keys, selection.fields.rows)
        area = self.cell(first_row, columns[0]) | self.cell(first_row + len(items) - 1, columns[-1])
        for down in range(1, len(items) + 1):
            painter.fillRect(area.x(), area.y() + down * ROW - 1, area.width(), 1, line)
        for across, column in enumerate(columns):
            rect = self.cell(first_row, column).adjusted(0, 0, -1, -1)
            painter.fillRect(rect.right() + 1, area.y(), 1, area.height(), line)
            for down in range(len(items)):
                shown.draw(painter, rect, down, across)
                rect.translate(0, ROW)
            painter.save()
            painter.setPen(QPen(ACCENT, 2))
            for down in chosen_rows if chosen_columns[across] else ():
                # A frame, since a fill would change the tint.
                painter.drawRect(self.cell(first_row + down, column).adjusted(1, 1, -1, -1))
            painter.restore()
        row, column = self._current()
        if row >= 0 and column in columns:
            self.outline(painter, self.cell(row, column).adjusted(-1, -1, 1, 1))

    def _paint_items(self, painter: QPainter, items: Ints, top: int) -> None:
        table = self._document.labels.items
        chosen = self._selection.items.holds(items)
        for down, item in enumerate(items.tolist()):
            y = top + down * ROW
            if chosen[down]:
                painter.fillRect(0, y, ID_WIDTH, ROW, faded(ACCENT, 0.25))
            font = self.font()
            font.setStrikeOut(bool(table.excluded[item]))
            painter.setFont(font)
            draw_text(
                painter,
                QRect(4, y, ID_WIDTH - 8, ROW),
                item_name(self._document.labels, item),
                middle=True,
            )

    def _paint_header(self, painter: QPainter, column: int) -> None:
        field = self._document.labels.fields[int(self._selection.columns[column])]
        arrows: dict[object, str] = {(field.key, True): "▼ ", (field.key, False): "▲ ", None: ""}
        name = arrows.get(self._selection.sorted_by, "") + field.name
        rect = self.cell(0, column)
        font = self.font()
        font.setUnderline(field.key == self._selection.fields.current)
        painter.save()
        painter.setFont(font)
        if self._layout.slanted and not field.is_category:
            painter.translate(rect.center().x() - 1, self._top - 8)
            painter.rotate(-45)
            draw_text(painter, QRect(0, -ROW // 2, int(1.16 * self._top), ROW), name)
        else:
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
            room = QRect(rect.x() + 2, 0, rect.width() - 4, self._top - 4)
            painter.drawText(room, flags | Qt.TextFlag.TextWordWrap, name.replace("_", " "))
        painter.restore()
        if colour := self._rule_colour(field):
            painter.fillRect(rect.x(), self._top - 3, rect.width() - 1, 3, colour)

    def _rule_colour(self, field: Field) -> QColor | None:
        """The band under a field's name, if rules apply to it.

        Fields tied by implications share a colour. One that only does not apply everywhere is grey.
        """
        if field.is_category:
            return None
        rule_set = self._document.labels.rule_set
        for number, tied in enumerate(rule_set.tied_sets):
            if tied.has_implications and field.key in tied.columns:
                return QColor.fromHsvF((0.8 + 0.382 * number) % 1, 0.65, 0.8)
        barred = rule_set.bars is not None and rule_set.bars[:, field.terms].any()
        return muted(self.palette()) if barred or field.conditions else None

    def tip_at(self, point: QPoint) -> str:
        row, column = self._at(point)
        labels = self._document.labels
        selection = self._selection
        if row >= len(selection.shown_items) or column >= len(selection.columns):
            return ""
        item = selection.shown_items[row]
        key = int(selection.columns[column])
        if column == HEADER:
            return "Click for the project's order" if row == HEADER else labels.items.id[item]
        if row == HEADER:
            rules = rules_on(labels, ATTRIBUTES, key)
            return "\n".join([f"{labels.fields[key].name}: click to sort", *rules])
        return explain(self._document, self._estimates, ATTRIBUTES, item, key)

    # Input

    def _pick(self, row: int, column: int, keys: Keys) -> None:
        items = self._selection.shown_items
        columns = self._selection.columns
        row = min(max(row, 0), len(items) - 1)
        column = min(max(column, 0), len(columns) - 1)
        # Ctrl adds rows; it must not also take the clicked column away.
        toggling = keys & Keys.ControlModifier and columns[column] in self._selection.fields.rows
        self._selection.pick((items, row), None if toggling else (columns, column), keys)

    def point_at(self, point: QPoint) -> None:
        row, column = self._at(point)
        selection = self._selection
        row = self._current()[0] if row == HEADER else row
        column = self._current()[1] if column == HEADER else column
        if row < len(selection.shown_items) and column < len(selection.columns):
            has_item = selection.shown_items[row] in selection.items.rows
            if not (has_item and selection.columns[column] in selection.fields.rows):
                self._pick(row, column, Keys.NoModifier)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row, column = self._at(event.position().toPoint())
        selection = self._selection
        self._dragging = False
        outside = row >= len(selection.shown_items) or column >= len(selection.columns)
        if self.hint() or outside or event.button() != Qt.MouseButton.LeftButton:
            return
        if row != HEADER:
            self._dragging = not event.modifiers()
            self._pick(row, self._current()[1] if column == HEADER else column, event.modifiers())
        elif column == HEADER:
            selection.unsort()
        else:
            self.sort_by(int(selection.columns[column]))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging and event.buttons() & Qt.MouseButton.LeftButton:
            row, column = self._at(event.position().toPoint())
            current = self._current()
            target = (
                current[0] - 1 if row == HEADER else row,
                current[1] if column == HEADER else column,
            )
            if target != current:
                self._pick(*target, Keys.ShiftModifier)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page = max(1, self.verticalScrollBar().pageStep() // ROW)
        step = key_step(event.key(), page, len(self._selection.shown_items))
        if not step or self.hint():
            event.ignore()
            return
        row, column = self._current()
        self._pick(row + step[0], column + step[1], event.modifiers() & Keys.ShiftModifier)
