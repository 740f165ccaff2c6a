"""A plot's axis of names."""

import math
from itertools import groupby

import pyqtgraph as pg
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from annotator.common.arrays import Texts
from annotator.labels.fields.field import option_name

LINE = 11
BAND = 15


class NameAxis(pg.AxisItem):
    """An axis labelled with names at whole numbers: as many as fit, and more on zooming in."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.names: list[str] = []
        self._fields: list[tuple[str, int, int]] = []

    def set_names(self, names: Texts, fields: Texts) -> None:
        """`fields` has, for each name, the field that it is an option of, or an empty text."""
        self.names = [option_name(field, name) for field, name in zip(fields, names, strict=True)]
        self._fields = []
        start = 0
        for field, run in groupby(fields):
            end = start + len(list(run))
            if field:
                self._fields.append((field, start, end))
            start = end
        self.update()

    def fit_into(self, length: int, most: int) -> None:
        """Take the room that the names need beside a plot of this length, up to `most` pixels."""
        needed = max(map(self._width_of, self.names), default=0) + 8
        if self.orientation == "bottom" and self._fits_level(length / max(len(self.names), 1)):
            needed = 2 * LINE + 8
        needed = min(needed, most) + BAND * bool(self._fields)
        (self.setHeight if self.orientation == "bottom" else self.setWidth)(needed)

    def _width_of(self, text: str) -> int:
        return QFontMetrics(self.style["tickFont"] or self.font()).horizontalAdvance(text)

    def _fits_level(self, cell: float) -> bool:
        return all(self._width_of(word) <= cell for name in self.names for word in name.split())

    def paint(self, painter: QPainter, *_: object) -> None:
        low, high = sorted(self.range)
        across = self.orientation == "bottom"
        length = self.width() if across else self.height()
        cell = length / max(high - low, 1e-9)
        if cell <= 0:
            return
        step = math.ceil(LINE / cell)
        room = int(self.height() if across else self.width()) - 4 - BAND * bool(self._fields)
        painter.setFont(self.style["tickFont"] or painter.font())
        painter.setPen(self.textPen())
        self._paint_fields(painter, low, cell)
        flags: int = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        level = across and self._fits_level(cell)
        if level:
            room = int(cell)
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
        for index in range(0, len(self.names), step):
            if 0 <= (place := (index + 0.5 - low) * cell) <= length:
                painter.save()
                painter.translate(*((place, 3) if across else (self.width() - 3, place)))
                if level:
                    painter.translate(room / 2, LINE)
                elif across:
                    painter.rotate(-90)
                name = painter.fontMetrics().elidedText(
                    self.names[index], Qt.TextElideMode.ElideRight, room * (1 + level)
                )
                painter.drawText(QRect(-room, -LINE, room, 2 * LINE + 8 * level), flags, name)
                painter.restore()

    def _paint_fields(self, painter: QPainter, low: float, cell: float) -> None:
        """Write each field's name along the outer edge, beside a line that spans its options."""
        across = self.orientation == "bottom"
        length = self.width() if across else self.height()
        painter.save()
        if across:
            painter.translate(0, self.height() - BAND)
        else:
            painter.translate(BAND, 0)
            painter.rotate(90)
        for field, start, end in self._fields:
            first = int(max((start - low) * cell, 0)) + 2
            last = int(min((end - low) * cell, length)) - 2
            if last > first:
                painter.drawLine(first, 1, last, 1)
                name = painter.fontMetrics().elidedText(
                    field, Qt.TextElideMode.ElideRight, last - first
                )
                painter.drawText(
                    QRect(first, 1, last - first, BAND - 1), Qt.AlignmentFlag.AlignCenter, name
                )
        painter.restore()
