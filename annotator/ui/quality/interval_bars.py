"""Draws a score, its interval and its aim as a bar in a table's cell."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QModelIndex, QPersistentModelIndex, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from annotator.project.quality import FieldQuality, Quality, lowest_shown
from annotator.ui.widgets.theme import ACCENT, ESTIMATE, faded


class IntervalBars(QStyledItemDelegate):
    """All its rows share one scale, from `start` to 100. An arrow marks a bar that goes on."""

    rows: Sequence[Quality | FieldQuality] = ()
    start = 0.0

    def show_rows(self, rows: Sequence[Quality | FieldQuality]) -> None:
        self.rows = rows
        told = [min(own.score.value, own.aim or 100) for own in rows if not own.is_early]
        self.start = lowest_shown(min(told, default=0))

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        own = self.rows[index.row()]
        room = QRectF(option.rect).adjusted(8, 0, -8, 0)
        middle = room.center().y()
        value, low, high, aim = (
            room.left() + room.width() * max(score - self.start, 0) / (100 - self.start)
            for score in (*own.score, own.aim)
        )
        painter.save()
        painter.fillRect(option.rect, option.palette.base())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(option.palette.mid().color())
        painter.drawLine(QLineF(room.left(), middle, room.right(), middle))
        painter.fillRect(QRectF(low, middle - 4, high - low, 8), faded(ESTIMATE, 0.45))
        if own.score.low < self.start:
            painter.setPen(QPen(ESTIMATE, 2))
            tip = [QPointF(low, middle - 5), QPointF(low - 5, middle), QPointF(low, middle + 5)]
            painter.drawPolyline(tip)
        painter.setPen(QPen(ACCENT, 2))
        painter.drawLine(QLineF(aim, middle - 9, aim, middle + 9))
        if not own.is_early:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(option.palette.text())
            painter.drawEllipse(QPointF(value, middle), 3.5, 3.5)
        painter.restore()
