"""What is drawn over a heatmap's colours: lines between fields, and a confusion matrix's counts."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from annotator.common.arrays import Texts
from annotator.project.summaries import HeatmapData

# In pixels. A smaller cell has no room for its count.
SMALLEST_NUMBERED = 14


class HeatmapMarks(pg.GraphicsObject):
    """Draws in the screen's pixels, so that lines and numbers keep their size on zooming."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: HeatmapData | None = None

    def show_for(self, shown: HeatmapData) -> None:
        self.prepareGeometryChange()
        self._shown = shown
        self.update()

    def boundingRect(self) -> QRectF:
        down, across = self._shown.values.shape if self._shown else (0, 0)
        return QRectF(0, 0, across, down)

    def paint(self, painter: QPainter, *_: object) -> None:
        if not (shown := self._shown):
            return
        to_screen = painter.transform()
        down, across = shown.values.shape
        painter.resetTransform()
        painter.setPen(QColor("white"))
        for x in _borders(shown.column_fields):
            painter.drawLine(to_screen.map(QLineF(x, 0, x, down)))
        for y in _borders(shown.row_fields):
            painter.drawLine(to_screen.map(QLineF(0, y, across, y)))
        cell = to_screen.mapRect(QRectF(0, 0, 1, 1))
        if shown.tallies is None or min(cell.width(), cell.height()) < SMALLEST_NUMBERED:
            return
        font = painter.font()
        font.setPixelSize(int(min(12, cell.height() - 3, cell.width() / 1.9)))
        painter.setFont(font)
        for y, x in np.argwhere(shown.tallies).tolist():
            painter.setPen(QColor("black" if shown.values[y, x] > 0.6 else "white"))
            place = to_screen.mapRect(QRectF(x, y, 1, 1))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, str(shown.tallies[y, x]))


def _borders(fields: Texts) -> list[int]:
    return (1 + np.flatnonzero(fields[1:] != fields[:-1])).tolist()
