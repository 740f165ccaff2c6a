"""The heatmaps' colours, and the strip that says what they mean."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annotator.ui.widgets.theme import muted

DIVERGING = pg.ColorMap([0, 0.5, 1], ["#2166ac", "#f2efe6", "#b2182b"])
STRIP = 50


def colour_map(is_signed: bool) -> pg.ColorMap:
    return DIVERGING if is_signed else pg.colormap.get("viridis")


class ColourBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("What the colours mean")
        self.show_scale(False)

    def show_scale(self, is_signed: bool) -> None:
        self._is_signed = is_signed
        self._ends = ("-1 ", " 1") if is_signed else ("0 ", " 100 %")
        metrics = self.fontMetrics()
        self.setFixedSize(STRIP + metrics.horizontalAdvance("".join(self._ends)), metrics.height())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        left = self.fontMetrics().horizontalAdvance(self._ends[0])
        gradient = colour_map(self._is_signed).getGradient(
            QPointF(left, 0), QPointF(left + STRIP, 0)
        )
        with QPainter(self) as painter:
            painter.fillRect(left, 3, STRIP, self.height() - 6, gradient)
            painter.setPen(muted(self.palette()))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignLeft, self._ends[0])
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignRight, self._ends[1])
