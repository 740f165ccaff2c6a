"""One item's attributes, or one image's tags, as rows with a yes and a no to click."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from annotator.labels.edits import operations
from annotator.labels.kinds import SheetKind
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.tables import NONE
from annotator.ui.state.explain import explain
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.theme import draw_cell, draw_offer, looks
from annotator.ui.widgets.tiles import Keys, Tiles, draw_text

ROW = 24
BUTTON = 26
ESTIMATE = 46


class AnswerList(Tiles):
    """A list of one item's or image's cells, each with a yes and a no button."""

    def __init__(self, workspace: Workspace, what: SheetKind) -> None:
        super().__init__(what.capitalize(), QSize(10_000, ROW))
        self.workspace = workspace
        self.selection = workspace.selection
        self.what = what
        self.order = np.arange(0)
        self.row = NONE
        """The item or image whose cells are listed."""

    def count(self) -> int:
        return len(self.order)

    def caption(self, column: int) -> str:
        return str(self.workspace.labels.terms(self.what).name[column])

    def tip_at(self, point: QPoint) -> str:
        if (index := self.index_at(point)) < 0:
            return ""
        if (value := self._button_at(point)) != OPEN:
            return f"{'Yes (Y)' if value == YES else 'No (N)'}. Click again to leave it open."
        definition = self.workspace.labels.terms(self.what).definition[self.order[index]]
        state = explain(self.workspace, self.what, self.row, self.order[index])
        return f"{state}\n{definition}".strip()

    def button(self, index: int, value: int) -> QRect:
        """The rectangle of a row's yes or no button."""
        tile = self.tile(index)
        return QRect(
            tile.right() - BUTTON * (2 if value == YES else 1) - 1,
            tile.top() + 3,
            BUTTON - 2,
            ROW - 6,
        )

    def _button_at(self, point: QPoint) -> int:
        index = self.index_at(point)
        return next(
            (v for v in (YES, NO) if index >= 0 and self.button(index, v).contains(point)), OPEN
        )

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        columns = self.order[visible.start : visible.stop]
        text = self.palette().text().color()
        cells = self.workspace.cells(self.what, np.array([self.row]), columns)
        shown = zip(visible, columns, looks(cells)[0].tolist(), cells.estimates[0], strict=True)
        for index, column, look, estimate in shown:
            tile = self.tile(index)
            yes = self.button(index, YES)
            draw_text(
                painter, tile.adjusted(6, 0, -2 * BUTTON - ESTIMATE - 8, 0), self.caption(column)
            )
            if look <= OPEN:
                place = QRect(yes.left() - ESTIMATE - 4, yes.top(), ESTIMATE, yes.height())
                draw_cell(painter, place, look, float(estimate))
            for value in (YES, NO):
                if look > OPEN and value == look % 2:
                    draw_cell(painter, self.button(index, value), look, np.nan)
                else:
                    draw_offer(painter, self.button(index, value), value, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.index_at(point)
        value = self._button_at(point)
        if value == OPEN or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
            return
        self.pick(index, Keys.NoModifier)
        column = self.order[index : index + 1]
        again = self.workspace.labels.sheets[self.what].values[self.row, column[0]] == value
        self.workspace.do(
            operations.answer, self.what, np.array([self.row]), column, OPEN if again else value
        )
