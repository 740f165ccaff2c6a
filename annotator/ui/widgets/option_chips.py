"""A choice's options as chips that flow in lines, each with its key."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from annotator.labels.records import OPEN
from annotator.ui.widgets.cell_painter import MARK_WIDTH, draw_chosen
from annotator.ui.widgets.theme import ESTIMATE, faded, muted, percent
from annotator.ui.widgets.tiles import draw_text

CHIP_HEIGHT = 26
GAP = 4
KEY_WIDTH = 20
NEW_OPTION = -10
"""In place of a value, for the chip that adds what was typed."""


class Chip(NamedTuple):
    """One option on show."""

    value: int
    name: str
    key: str = ""
    chance: float = np.nan
    possible: bool = True


class OptionChips(QWidget):
    """Paints chips, and says which one is clicked. It never takes the focus."""

    clicked = Signal(int)
    menu_wanted = Signal(int, QPoint)

    def __init__(self) -> None:
        super().__init__(
            accessibleName="Options", toolTip="Right-click to give an option another key"
        )
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.chips: list[Chip] = []
        self._answer = OPEN
        self._marked = OPEN
        self.rects: list[QRect] = []
        self.setFixedHeight(CHIP_HEIGHT)

    def show_chips(self, chips: list[Chip], answer: int, marked: int) -> None:
        """`marked` is the option that Enter takes."""
        self.chips = chips
        self._answer = answer
        self._marked = marked
        self._arrange()

    def shrink(self) -> None:
        """Give up spare lines. They are otherwise kept, so that the picture does not jump."""
        self.setFixedHeight(CHIP_HEIGHT)
        self._arrange()

    def _arrange(self) -> None:
        self.rects = []
        corner = QPoint()
        for chip in self.chips:
            text = f"{chip.name}  {percent(chip.chance) and '99 %'}"
            width = self.fontMetrics().horizontalAdvance(text) + 12 + KEY_WIDTH * bool(chip.key)
            width = min(width + MARK_WIDTH * (chip.value == self._answer), self.width())
            if corner.x() + width > self.width():
                corner = QPoint(0, corner.y() + CHIP_HEIGHT + GAP)
            self.rects.append(QRect(corner, QSize(width, CHIP_HEIGHT)))
            corner += QPoint(width + GAP, 0)
        if self.isVisible():
            self.setFixedHeight(max(self.height(), corner.y() + CHIP_HEIGHT))
        self.update()

    def showEvent(self, event: QEvent) -> None:
        self.shrink()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.shrink()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for chip, rect in zip(self.chips, self.rects, strict=True):
                painter.save()
                self._paint_chip(painter, chip, rect)
                painter.restore()

    def _paint_chip(self, painter: QPainter, chip: Chip, rect: QRect) -> None:
        palette = self.palette()
        is_marked = chip.value == self._marked
        painter.fillRect(rect, palette.base())
        if chip.key:
            key = QRect(rect.topLeft(), QSize(KEY_WIDTH, rect.height()))
            painter.fillRect(key, faded(palette.text().color(), 0.13))
            painter.drawText(key, Qt.AlignmentFlag.AlignCenter, chip.key)
        body = rect.adjusted(KEY_WIDTH * bool(chip.key), 0, 0, 0)
        if chip.value == self._answer:
            draw_chosen(painter, body, chip.name)
        else:
            painter.fillRect(body, faded(ESTIMATE, 0.3 * is_marked))
            font = self.font()
            font.setStrikeOut(not chip.possible)
            painter.setFont(font)
            chance = percent(chip.chance) if chip.possible else ""
            room = painter.fontMetrics().horizontalAdvance(chance) + 5
            draw_text(painter, body.adjusted(5, 0, -room, 0), chip.name)
            painter.setPen(muted(palette))
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(body.adjusted(0, 0, -4, 0), right, chance)
        painter.setPen(QPen(ESTIMATE, 2) if is_marked else QPen(palette.mid().color()))
        painter.drawRect(rect.adjusted(is_marked, is_marked, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for chip, rect in zip(self.chips, self.rects, strict=True):
            if rect.contains(event.position().toPoint()):
                if event.button() == Qt.MouseButton.RightButton:
                    self.menu_wanted.emit(chip.value, event.globalPosition().toPoint())
                else:
                    self.clicked.emit(chip.value)
                return
