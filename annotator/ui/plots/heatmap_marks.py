"""What is drawn over a heatmap's colours: lines between fields, values and intervals."""

from itertools import product

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from annotator.common.arrays import Bools, Texts
from annotator.project.summaries import HeatmapData
from annotator.ui.widgets.theme import faded

# In pixels.
SMALLEST_FONT = 9
SMALLEST_WITH_BAR = 6


class HeatmapMarks(pg.GraphicsObject):
    """Draws in the screen's pixels, so that lines and numbers keep their size on zooming."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: HeatmapData | None = None

    def show_for(self, shown: HeatmapData, is_light: Bools) -> None:
        self._is_light = is_light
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
        view = self.viewRect()
        rows = range(down)[max(int(view.top()), 0) : int(view.bottom()) + 1]
        columns = range(across)[max(int(view.left()), 0) : int(view.right()) + 1]
        letters = 5 if shown.signed else 3 if shown.tallies is None else 2
        bar = 0 if shown.intervals is None else min(cell.height() // SMALLEST_WITH_BAR, 3)
        size = int(min(12, cell.height() - 3 - bar, 1.5 * cell.width() / letters))
        has_bars = bar and cell.width() >= SMALLEST_WITH_BAR
        if size < SMALLEST_FONT and not has_bars:
            return
        font = painter.font()
        font.setPixelSize(max(size, 1))
        painter.setFont(font)
        inks = QColor("white"), QColor("black")
        bar_inks = [faded(ink, 0.7) for ink in inks]
        for y, x in product(rows, columns):
            is_light = int(self._is_light[y, x])
            place = to_screen.mapRect(QRectF(x, y, 1, 1))
            if has_bars and shown.intervals is not None and not np.isnan(shown.values[y, x]):
                left, right = place.left() + 1 + (place.width() - 2) * shown.intervals[y, x]
                painter.fillRect(
                    QRectF(left, place.bottom() - bar - 1, right - left, bar), bar_inks[is_light]
                )
            if size >= SMALLEST_FONT:
                painter.setPen(inks[is_light])
                above_bar = place.adjusted(0, 0, 0, -bar)
                painter.drawText(above_bar, Qt.AlignmentFlag.AlignCenter, shown.cell_label(y, x))


def _borders(fields: Texts) -> list[int]:
    return (1 + np.flatnonzero(fields[1:] != fields[:-1])).tolist()
