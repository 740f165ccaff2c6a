"""How answers and estimates look. Answers carry a mark and estimates never do, so colour is not
needed to tell them apart."""

import math
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QIcon,
    QPainter,
    QPalette,
    QPen,
    QPixmap,
    QPixmapCache,
)
from PySide6.QtWidgets import QApplication

from annotator.common.arrays import Ints
from annotator.labels.records import DISPUTED, NO, OPEN, UNSURE, YES
from annotator.labels.views.field_cells import AnyCells

RESOURCES = Path(__file__).parents[2] / "resources"
ANSWER_COLOURS = {YES: QColor("#007a5a"), NO: QColor("#6b7078")}
ESTIMATE = QColor("#3d8bf2")
ACCENT = QColor("#f5a300")
WARNING = QColor("#e0301e")
BACKDROP = QColor("#24272c")
ON_BACKDROP = QColor("#d0d3d8")
# For style sheets: behind a notice, and behind a hint.
NOTICE = "rgba(245, 163, 0, 55)"
HIGHLIGHT = "rgba(61, 139, 242, 70)"
PROMINENT = "#1d66c9"
# An estimate below this is written faintly.
UNLIKELY = 0.05
# Added to YES or NO in a style code.
RULED = 2
BROKEN = 4
# The style codes of open cells that are not to be asked.
SIGNS = {UNSURE - 1: "?", DISPUTED - 1: "≠"}
Role = QPalette.ColorRole
_DARK = {
    Role.Base: "#1c1e21",
    Role.AlternateBase: "#282a2e",
    Role.Mid: "#5c6067",
    Role.PlaceholderText: "#999da5",
    Role.Highlight: "#2f6fc4",
    Role.HighlightedText: "#ffffff",
}
_STROKES = {
    YES: [(-0.5, 0.02, -0.15, 0.38), (-0.15, 0.38, 0.52, -0.38)],
    NO: [(-0.36, -0.36, 0.36, 0.36), (-0.36, 0.36, 0.36, -0.36)],
}


def faded(colour: QColor, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour


TINTS = [faded(ESTIMATE, 0.03 + 0.008 * step) for step in range(101)]


def muted(palette: QPalette) -> QColor:
    """The colour for less important text."""
    return faded(palette.text().color(), 0.65)


def percent(probability: float) -> str:
    """A probability as a percentage, never 0 or 100, which only an answer can be. Empty for NaN."""
    return "" if math.isnan(probability) else f"{min(max(round(100 * probability), 1), 99)} %"


def draw_mark(painter: QPainter, rect: QRect | QRectF, value: int, colour: QColor) -> None:
    """Draw ✓ or ✗ with lines, so that no font is needed."""
    centre = QRectF(rect).center()
    size = 0.52 * min(rect.width(), rect.height())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(
        QPen(colour, max(1.6, size / 5.5), Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
    )
    for x1, y1, x2, y2 in _STROKES[value]:
        painter.drawLine(centre + QPointF(x1, y1) * size, centre + QPointF(x2, y2) * size)
    painter.restore()


def draw_broken_corner(painter: QPainter, rect: QRect) -> None:
    """Draw the red corner of an answer that breaks a rule."""
    right = rect.right() + 1
    corner = (right - 11, rect.top()), (right, rect.top()), (right, rect.top() + 11)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor("white"))
    painter.setBrush(WARNING)
    painter.drawPolygon([QPointF(x, y) for x, y in corner])
    painter.restore()


def _chip(width: int, height: int, ratio: float, value: int, is_pale: bool) -> QPixmap:
    key = f"chip {width} {height} {ratio} {value} {is_pale}"
    chip = QPixmap()
    if not QPixmapCache.find(key, chip):
        chip = QPixmap(round(width * ratio), round(height * ratio))
        chip.setDevicePixelRatio(ratio)
        rect = QRect(0, 0, width, height)
        colour = ANSWER_COLOURS[value % 2]
        hollow = value - value % 2 == RULED
        is_pale = hollow or (is_pale and value % 2 == NO)
        chip.fill(faded(colour, 0.13) if is_pale else colour)
        with QPainter(chip) as painter:
            if hollow:
                painter.fillRect(rect, QBrush(faded(colour, 0.25), Qt.BrushStyle.BDiagPattern))
            draw_mark(painter, rect, value % 2, colour.lighter(125) if is_pale else QColor("white"))
            if value >= BROKEN:
                draw_broken_corner(painter, rect)
        QPixmapCache.insert(key, chip)
    return chip


def draw_offer(painter: QPainter, rect: QRect, value: int, colour: QColor) -> None:
    """Draw a faint yes or no to click."""
    ratio = painter.device().devicePixelRatioF()
    offer = QPixmap()
    if not QPixmapCache.find(
        key := f"offer {rect.size().toTuple()} {ratio} {value} {colour.rgb()}", offer
    ):
        offer = QPixmap(rect.size() * ratio)
        offer.setDevicePixelRatio(ratio)
        offer.fill(faded(colour, 0.05))
        with QPainter(offer) as own:
            draw_mark(own, QRect(QPoint(), rect.size()), value, faded(colour, 0.22))
        QPixmapCache.insert(key, offer)
    painter.drawPixmap(rect.topLeft(), offer)


def cell_styles(cells: AnyCells) -> Ints:
    """A code for how each yes/no cell looks, which `draw_cell` takes as its value."""
    known = cells.known + RULED * cells.ruled + BROKEN * cells.broken
    return np.where(cells.free & (cells.hows < 0), cells.hows - 1, known)


def draw_cell(
    painter: QPainter, rect: QRect, value: int, estimate: float, pale_no: bool = False
) -> None:
    """Draw a cell: a mark for an answer, or a tint for an estimate.

    The estimate's number is written, in the painter's pen, where there is room. Among many
    cells, `pale_no` keeps the noes from drowning the yeses.
    """
    if value in SIGNS:
        painter.fillRect(rect, faded(ESTIMATE, 0.03 + 0.8 * np.nan_to_num(estimate)))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, SIGNS[value])
    elif value != OPEN:
        ratio = painter.device().devicePixelRatioF()
        painter.drawPixmap(
            rect.topLeft(), _chip(rect.width(), rect.height(), ratio, value, pale_no)
        )
    elif not math.isnan(estimate):
        painter.fillRect(rect, TINTS[int(100 * estimate)])
        if rect.width() >= 40:
            painter.setOpacity(0.5 if estimate < UNLIKELY else 1)
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, percent(estimate))
            painter.setOpacity(1)


def app_icon() -> QIcon:
    return QIcon(str(RESOURCES / "icon.svg"))


def use_dark(dark: bool) -> None:
    """Use the dark palette, or else let the desktop decide.

    The colours are set here because Qt's own dark scheme does nothing on a plain X server.
    """
    palette = QPalette(QColor("#464a50"), QColor("#3b3e43")) if dark else QPalette()
    for role, colour in _DARK.items() if dark else ():
        palette.setColor(role, QColor(colour))
    for role in (Role.Text, Role.ButtonText, Role.WindowText) if dark else ():
        palette.setColor(role, QColor("#e6e8eb"))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#83878e"))
    if dark != QApplication.testAttribute(Qt.ApplicationAttribute.AA_SetPalette):
        QApplication.setPalette(palette)
