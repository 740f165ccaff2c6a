"""One item's fields, or one image's tags, as rows with a value, or a yes and a no to click."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from annotator.common.arrays import Ints
from annotator.labels.edits import operations
from annotator.labels.kinds import SheetKind
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.tables import NONE
from annotator.labels.views.guidelines import guideline_of
from annotator.ui.state import Document, LiveEstimates, Selection
from annotator.ui.state.explain import explain
from annotator.ui.widgets.cell_painter import CellPainter
from annotator.ui.widgets.theme import draw_cell, draw_offer, faded
from annotator.ui.widgets.tiles import Keys, Tiles, draw_text

ROW = 24
BUTTON = 26
ESTIMATE = 46
OPTION_SHARE = 0.58


class AnswerList(Tiles):
    """A list of one item's or image's cells. A yes/no one has a button for each."""

    def __init__(
        self, document: Document, estimates: LiveEstimates, selection: Selection, what: SheetKind
    ) -> None:
        super().__init__(f"{what.value_noun.capitalize()}s", QSize(10_000, ROW))
        self._document = document
        self._estimates = estimates
        self._selection = selection
        self.what = what
        self.order = np.arange(0)
        self.row = NONE
        """The item or image whose cells are listed."""

    def count(self) -> int:
        return len(self.order)

    def caption(self, column: int) -> str:
        return self._document.labels.value_name(self.what, column)

    def tip_at(self, point: QPoint) -> str:
        if (index := self.index_at(point)) < 0:
            return ""
        if (value := self._button_at(point)) != OPEN:
            return f"{'Yes (Y)' if value == YES else 'No (N)'}. Click again to leave it open."
        key = int(self.order[index])
        state = explain(self._document, self._estimates, self.what, self.row, key)
        return f"{state}\n{guideline_of(self._document.labels, self.what, key)}".strip()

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
        if (
            index < 0
            or self.hint()
            or not self._cell_painter(self.order[[index]]).is_yes_or_no(0, 0)
        ):
            return OPEN
        return next((v for v in (YES, NO) if self.button(index, v).contains(point)), OPEN)

    def _cell_painter(self, keys: Ints) -> CellPainter:
        return CellPainter(self._estimates.values(self.what, np.array([self.row]), keys))

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        keys = self.order[visible.start : visible.stop]
        shown = self._cell_painter(keys)
        for across, (index, key) in enumerate(zip(visible, keys.tolist(), strict=True)):
            tile = self.tile(index)
            if shown.is_yes_or_no(0, across):
                place = self.button(index, YES).translated(-ESTIMATE - 4, 0)
                place.setWidth(ESTIMATE)
                self._paint_buttons(painter, index, shown.style(0, across))
                if shown.style(0, across) <= OPEN:
                    shown.draw(painter, place, 0, across)
            else:
                place = tile.adjusted(int((1 - OPTION_SHARE) * tile.width()), 3, -4, -3)
                painter.fillRect(place, faded(self.palette().text().color(), 0.04))
                shown.draw(painter, place, 0, across)
            draw_text(painter, QRect(6, tile.top(), place.left() - 9, ROW), self.caption(key))

    def _paint_buttons(self, painter: QPainter, index: int, style: int) -> None:
        for value in (YES, NO):
            if style > OPEN and value == style % 2:
                draw_cell(painter, self.button(index, value), style, np.nan)
            else:
                draw_offer(painter, self.button(index, value), value, self.palette().text().color())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.index_at(point)
        value = self._button_at(point)
        if value == OPEN or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
            return
        self.pick(index, Keys.NoModifier)
        column = self.order[index : index + 1]
        again = self._document.labels.sheets[self.what].values[self.row, column[0]] == value
        self._document.do(
            operations.answer, self.what, np.array([self.row]), column, OPEN if again else value
        )
