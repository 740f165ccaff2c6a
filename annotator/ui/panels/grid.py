"""The items × attributes grid."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent

from annotator.common.arrays import Ints
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.tables import NONE
from annotator.ui.state.explain import explain, rules_on
from annotator.ui.state.selection import index_of
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.theme import ACCENT, draw_cell, faded, looks, quiet
from annotator.ui.widgets.threads import painting_meanwhile
from annotator.ui.widgets.tiles import Keys, PaintedView, draw_text, key_step, reveal, set_extent

ROW = 20
NARROWEST = 24
WIDEST = 120
ID_WIDTH = 132
LEFT = 216
SLANTED_HEIGHT = 68
HEADER = -1


class Grid(PaintedView):
    """A table of answers and estimates, with a row per item and a column per attribute."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Grid of items and attributes")
        self._workspace = workspace
        self._selection = workspace.selection
        self._width = NARROWEST
        self._top = ROW
        self._dragging = False
        self._underlined = NONE
        workspace.selection.listed.connect(self.arrange)
        workspace.selection.moved.connect(self._follow)
        workspace.reshaped.connect(self.arrange)
        workspace.answered.connect(self._repaint_items)
        workspace.estimated.connect(self._repaint_items)

    def hint(self) -> str:
        if not len(self._selection.columns):
            return (
                "No attributes yet. Type or paste some in the Item panel, such as “striped, denim”."
            )
        return "" if len(self._selection.shown_items) else "No item passes the filter."

    def select_all(self) -> None:
        self._selection.pick_all(self._selection.shown_items, self._selection.columns)

    def sort_by(self, attribute: int) -> None:
        """Sort by an attribute, in turn: most likely first, least likely first, project order."""
        selection = self._selection
        if selection.sorted_by == (attribute, False):
            selection.unsort()
        else:
            every = np.arange(len(self._workspace.labels.items))
            belief = painting_meanwhile(lambda: self._workspace.belief(every, attribute))
            selection.sort(attribute, belief, selection.sorted_by != (attribute, True))
        if len(selection.shown_items):
            columns = selection.columns
            selection.pick((selection.shown_items, 0), (columns, index_of(columns, attribute)))

    # Geometry

    def arrange(self) -> None:
        names = self._workspace.labels.attributes.name[self._selection.columns]
        room = self.viewport().width() - LEFT
        self._width = min(WIDEST, room // max(len(names), 1))
        advance = self.fontMetrics().horizontalAdvance
        level = self._width == WIDEST or (
            self._width > 2 * NARROWEST and all(advance(name) + 20 < self._width for name in names)
        )
        # A slanted name leans out past its column.
        lean = 0 if level else SLANTED_HEIGHT // 2 + 10
        self._width = max(NARROWEST, min(WIDEST, (room - lean) // max(len(names), 1)))
        self._top = ROW + 4 if level else SLANTED_HEIGHT
        set_extent(self.horizontalScrollBar(), len(names) * self._width + lean, room, self._width)
        rows = len(self._selection.shown_items)
        set_extent(self.verticalScrollBar(), rows * ROW, self.viewport().height() - self._top, ROW)
        self.repaint_soon()

    def cell(self, row: int, column: int) -> QRect:
        """The rectangle of a cell in the viewport."""
        x = LEFT + column * self._width - self.horizontalScrollBar().value()
        return QRect(x, self._top + row * ROW - self.verticalScrollBar().value(), self._width, ROW)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()
        self._follow()

    def scrollContentsBy(self, across: int, down: int) -> None:
        self.viewport().update(self.viewport().rect().adjusted(0, 0 if across else self._top, 0, 0))

    def _at(self, point: QPoint) -> tuple[int, int]:
        """The row and column at a point: HEADER on a header, and perhaps past the last one."""
        x = point.x()
        y = point.y()
        if y < self._top == SLANTED_HEIGHT:
            x -= self._top - y - 8
        column = (x - LEFT + self.horizontalScrollBar().value()) // self._width
        row = (y - self._top + self.verticalScrollBar().value()) // ROW
        return HEADER if y < self._top else row, HEADER if x < LEFT else column

    def _current(self) -> tuple[int, int]:
        selection = self._selection
        row = index_of(selection.shown_items, selection.items.current)
        return row, index_of(selection.columns, selection.attributes.current)

    def _follow(self) -> None:
        header = self._selection.attributes.current
        self.viewport().update(
            self.viewport().rect().adjusted(0, self._top * (header == self._underlined), 0, 0)
        )
        self._underlined = header
        row, column = self._current()
        if row >= 0:
            reveal(self.verticalScrollBar(), row * ROW, ROW)
        if column >= 0:
            lean = SLANTED_HEIGHT // 2 if self._top == SLANTED_HEIGHT else 0
            reveal(self.horizontalScrollBar(), column * self._width, self._width + lean)

    # Painting

    def _repaint_items(self, what: SheetKind, items: Ints | None = None) -> None:
        """Repaint the items' cells but not their names, which take longer to paint."""
        area = self.viewport().rect().adjusted(LEFT, self._top, 0, 0)
        if items is not None and len(items) == 1:
            row = self.cell(index_of(self._selection.shown_items, items[0]), 0)
            area &= QRect(0, row.top(), area.right() + 1, ROW)
        if what.has_items:
            self.viewport().update(area)

    def paint(self, painter: QPainter) -> None:
        selection = self._selection
        view = self.viewport().rect()
        first_row, first_column = self._at(QPoint(LEFT, max(self._top, self.dirty.top())))
        items = selection.shown_items[first_row : self._at(self.dirty.bottomLeft())[0] + 1]
        columns = selection.columns[first_column : first_column + view.width() // self._width + 2]
        cells = self._workspace.cells(ATTRIBUTES, items, columns)
        answers = looks(cells).tolist()
        estimates = cells.estimates.tolist()
        chosen_rows = selection.items.holds(items)
        chosen_columns = selection.attributes.holds(columns)
        line = faded(self.palette().text().color(), 0.1)
        several = len(selection.items.rows) * len(selection.attributes.rows) > 1

        painter.setClipRect(view.adjusted(LEFT, self._top, 0, 0))
        origin = self.cell(first_row, first_column)
        for down in range(len(items)):
            rect = origin.translated(0, down * ROW).adjusted(0, 0, -1, -1)
            painter.fillRect(rect.x(), rect.bottom() + 1, len(columns) * self._width, 1, line)
            for answer, estimate in zip(answers[down], estimates[down], strict=True):
                draw_cell(painter, rect, answer, estimate)
                rect.translate(self._width, 0)
            for across in (
                np.flatnonzero(chosen_columns).tolist() if several and chosen_rows[down] else []
            ):
                # A frame, since a fill would change the tint.
                cell = self.cell(first_row + down, first_column + across)
                painter.save()
                painter.setPen(QPen(ACCENT, 2))
                painter.drawRect(cell.adjusted(1, 1, -1, -1))
                painter.restore()
        for across in range(1, len(columns) + 1):
            painter.fillRect(
                origin.x() + across * self._width - 1, origin.y(), 1, len(items) * ROW, line
            )
        if min(current := self._current()) >= 0:
            self.outline(painter, self.cell(*current).adjusted(-1, -1, 1, 1))
        if self.dirty.left() < LEFT:
            painter.setClipRect(view.adjusted(0, self._top, 0, 0))
            self._paint_items(painter, items, origin.y(), chosen_rows.tolist())
        if self.dirty.top() < self._top:
            painter.setClipping(False)
            self._paint_header(painter, columns, origin.x())

    def _paint_items(self, painter: QPainter, items: Ints, top: int, chosen: list[bool]) -> None:
        labels = self._workspace.labels
        text = self.palette().text().color()
        suggested = self._workspace.estimates[ATTRIBUTES].suggested_categories(items)
        for down, item in enumerate(items.tolist()):
            y = top + down * ROW
            category = labels.items.category[item]
            if chosen[down]:
                painter.fillRect(0, y, LEFT, ROW, faded(ACCENT, 0.25))
            font = self.font()
            font.setStrikeOut(bool(labels.items.excluded[item]))
            painter.setFont(font)
            painter.setPen(text)
            draw_text(painter, QRect(4, y, ID_WIDTH - 8, ROW), labels.items.id[item], middle=True)
            place = QRect(ID_WIDTH, y, LEFT - ID_WIDTH - 4, ROW)
            if category != NONE:
                draw_text(painter, place, labels.categories.name[category])
            elif suggested[down] != NONE:
                painter.setPen(quiet(self.palette()))
                draw_text(painter, place, f"{labels.categories.name[suggested[down]]}?")

    def _paint_header(self, painter: QPainter, columns: Ints, left: int) -> None:
        painter.fillRect(0, 0, self.viewport().width(), self._top, self.palette().window())
        painter.setFont(self.font())
        painter.setPen(quiet(self.palette()))
        draw_text(painter, QRect(4, self._top - ROW - 2, ID_WIDTH, ROW), "item")
        draw_text(painter, QRect(ID_WIDTH, self._top - ROW - 2, LEFT - ID_WIDTH, ROW), "category")
        painter.setClipRect(self.viewport().rect().adjusted(LEFT, 0, 0, 0))
        painter.setPen(self.palette().text().color())
        for across, attribute in enumerate(columns.tolist()):
            arrows = {(attribute, True): "▼ ", (attribute, False): "▲ ", None: ""}
            name = (
                arrows.get(self._selection.sorted_by, "")
                + self._workspace.labels.attributes.name[attribute]
            )
            font = self.font()
            x = left + across * self._width
            font.setUnderline(attribute == self._selection.attributes.current)
            painter.save()
            painter.setFont(font)
            if self._top == SLANTED_HEIGHT:
                painter.translate(x + self._width / 2 - 2, self._top - 8)
                painter.rotate(-45)
                draw_text(painter, QRect(0, -ROW // 2, int(1.16 * self._top), ROW), name)
            else:
                slack = max(0, self._width - painter.fontMetrics().horizontalAdvance(name) - 2) // 2
                draw_text(painter, QRect(x + slack, 2, self._width - slack, ROW), name)
            painter.restore()
            self._paint_rule_band(painter, attribute, x)

    def _paint_rule_band(self, painter: QPainter, attribute: int, x: int) -> None:
        """Paint a band under an attribute's name if rules apply to it.

        Attributes tied by rules share a colour. One that only has categories barred gets grey.
        """
        rule_set = self._workspace.labels.rule_set
        colour = None
        if rule_set.bars is not None and rule_set.bars[:, attribute].any():
            colour = quiet(self.palette())
        for number, tied in enumerate(rule_set.tied_sets):
            if attribute in tied.columns:
                colour = QColor.fromHsvF((0.8 + 0.382 * number) % 1, 0.65, 0.8)
        if colour:
            painter.fillRect(x, self._top - 3, self._width - 1, 3, colour)

    def tip_at(self, point: QPoint) -> str:
        row, column = self._at(point)
        labels = self._workspace.labels
        selection = self._selection
        if row >= len(selection.shown_items) or column >= len(selection.columns):
            return ""
        item = selection.shown_items[row]
        attribute = selection.columns[column]
        if column == HEADER:
            return "Click for the project's order" if row == HEADER else labels.items.id[item]
        if row == HEADER:
            return "\n".join(
                [
                    f"{labels.attributes.name[attribute]}: click to sort",
                    *rules_on(labels, attribute),
                ]
            )
        return explain(self._workspace, ATTRIBUTES, item, attribute)

    # Input

    def _pick(self, row: int, column: int, keys: Keys) -> None:
        items = self._selection.shown_items
        columns = self._selection.columns
        row = min(max(row, 0), len(items) - 1)
        column = min(max(column, 0), len(columns) - 1)
        # Ctrl adds rows; it must not also take the clicked column away.
        toggling = (
            keys & Keys.ControlModifier and columns[column] in self._selection.attributes.rows
        )
        self._selection.pick((items, row), None if toggling else (columns, column), keys)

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
