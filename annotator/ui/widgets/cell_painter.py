"""Draws the cells of any field. A chosen option has a mark, and a guessed one a question mark."""

import math

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QBrush, QColor, QPainter

from annotator.labels.fields.field import NOT_APPLICABLE
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.field_cells import AnyCells, FieldCells
from annotator.ui.widgets.theme import (
    ANSWER_COLOURS,
    ESTIMATE,
    TINTS,
    cell_styles,
    draw_broken_corner,
    draw_cell,
    draw_mark,
    faded,
    percent,
)
from annotator.ui.widgets.tiles import LEFT_TEXT, draw_text

MARK_WIDTH = 17
# A narrower cell has no room for a percentage beside the name.
ROOM_FOR_CHANCE = 96


def draw_chosen(painter: QPainter, rect: QRect, name: str, by_rule: bool = False) -> None:
    """Draw an option that is an answer, or that follows from a rule."""
    colour = ANSWER_COLOURS[YES]
    painter.save()
    if by_rule:
        painter.fillRect(rect, QBrush(faded(colour, 0.3), Qt.BrushStyle.BDiagPattern))
    else:
        painter.fillRect(rect, colour)
        painter.setPen(QColor("white"))
    mark = QRect(rect.left() + 1, rect.top(), MARK_WIDTH - 1, rect.height())
    draw_mark(painter, mark, YES, colour.lighter(125) if by_rule else QColor("white"))
    draw_text(painter, rect.adjusted(MARK_WIDTH, 0, -2, 0), name)
    painter.restore()


def draw_guess(painter: QPainter, rect: QRect, name: str, chance: float) -> None:
    """Draw an option that is only an estimate: blue, slanted, and with a question mark."""
    painter.fillRect(rect, TINTS[int(60 * np.nan_to_num(chance))])
    room = rect.adjusted(4, 0, -3, 0)
    if rect.width() >= ROOM_FOR_CHANCE and (text := percent(chance)):
        painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)
        room.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(text) - 3, 0)
    upright = painter.font()
    slanted = painter.font()
    slanted.setItalic(True)
    painter.setFont(slanted)
    metrics = painter.fontMetrics()
    width = room.width() - metrics.horizontalAdvance("?") - 1
    painter.drawText(
        room, LEFT_TEXT, metrics.elidedText(name, Qt.TextElideMode.ElideRight, width) + "?"
    )
    painter.setFont(upright)


def _draw_not_applicable(painter: QPainter, rect: QRect, sure: bool) -> None:
    painter.save()
    painter.setPen(faded(painter.pen().color(), 0.5))
    if sure:
        painter.fillRect(rect, QBrush(faded(ANSWER_COLOURS[NO], 0.2), Qt.BrushStyle.BDiagPattern))
    text = "n/a" if rect.width() >= 34 else "–"
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text if sure else f"{text}?")
    painter.restore()


class CellPainter:
    """Some cells, ready to be drawn one by one."""

    def __init__(self, cells: AnyCells) -> None:
        self._cells = cells
        self._styles = cell_styles(cells).tolist()
        self._chances = cells.shown_chance.tolist()
        fields = cells.fields if isinstance(cells, FieldCells) else []
        # Plain yes/no cells are by far the most, and need nothing else.
        self._special = {
            place: field
            for place, field in enumerate(fields)
            if field.is_choice or field.conditions
        }

    def is_yes_or_no(self, down: int, across: int) -> bool:
        """Whether the cell is one of a yes/no field that applies."""
        field = self._special.get(across)
        return not field or not (
            field.is_choice or self._cells.completed[down, across] == NOT_APPLICABLE
        )

    def style(self, down: int, across: int) -> int:
        """A yes/no cell's code, as `draw_cell` takes it."""
        return self._styles[down][across]

    def draw(self, painter: QPainter, rect: QRect, down: int, across: int = 0) -> None:
        chance = self._chances[down][across]
        if self.is_yes_or_no(down, across):
            draw_cell(painter, rect, self._styles[down][across], chance, pale_no=True)
            return
        cells = self._cells
        options = self._special[across].options
        value = cells.completed[down, across]
        is_known = cells.known[down, across] != OPEN
        if value == NOT_APPLICABLE:
            _draw_not_applicable(painter, rect, is_known)
        elif is_known:
            draw_chosen(painter, rect, options[value], cells.answers[down, across] == OPEN)
        elif cells.hows[down, across] < 0:
            draw_cell(painter, rect, self._styles[down][across], np.nan)
        elif not math.isnan(chance):
            draw_guess(painter, rect, options[value], chance)
        if cells.broken[down, across]:
            draw_broken_corner(painter, rect)

    def draw_on_box(self, painter: QPainter, box: QRect, down: int) -> None:
        """Tint a box on a picture by the first column, with the cell itself in its corner."""
        width = 130
        if self.is_yes_or_no(down, 0):
            width = 42
            style = self.style(down, 0)
            guessed = faded(ESTIMATE, 0.6 * np.nan_to_num(self._chances[down][0]))
            painter.fillRect(
                box, faded(ANSWER_COLOURS[style % 2], 0.45) if style > OPEN else guessed
            )
        corner = QRect(box.left() + 1, box.bottom() - 18, width, 18)
        painter.fillRect(corner, QColor("white"))
        painter.setPen(QColor("black"))
        self.draw(painter, corner, down)
