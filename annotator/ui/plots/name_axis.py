"""A plot's axis of names."""

import math

import pyqtgraph as pg
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter

LINE = 11


class NameAxis(pg.AxisItem):
    """An axis labelled with names at whole numbers: as many as fit, and more on zooming in."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.names: list[str] = []

    def paint(self, painter: QPainter, *_: object) -> None:
        low, high = sorted(self.range)
        across = self.orientation == "bottom"
        length = self.width() if across else self.height()
        cell = length / max(high - low, 1e-9)
        if cell <= 0:
            return
        step = math.ceil(LINE / cell)
        room = int(self.height() if across else self.width()) - 4
        painter.setFont(self.style["tickFont"] or painter.font())
        painter.setPen(self.textPen())
        flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        level = across and cell > room
        if level:
            room = int(cell) - 4
            flags = Qt.AlignmentFlag.AlignCenter
        for index in range(0, len(self.names), step):
            if 0 <= (place := (index + 0.5 - low) * cell) <= length:
                painter.save()
                painter.translate(*((place, 3) if across else (self.width() - 3, place)))
                if level:
                    painter.translate(room / 2, LINE)
                elif across:
                    painter.rotate(-90)
                name = painter.fontMetrics().elidedText(
                    self.names[index], Qt.TextElideMode.ElideRight, room
                )
                painter.drawText(QRect(-room, -LINE, room, 2 * LINE), flags, name)
                painter.restore()
