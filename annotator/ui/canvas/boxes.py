"""Paints an image's items over it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from annotator.common.arrays import Box
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.tables import NONE
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.cell_looks import CellLooks
from annotator.ui.widgets.theme import ACCENT


def paint_boxes(
    painter: QPainter,
    view: QTransform,
    workspace: Workspace,
    coloured: bool,
    dragged: dict[int, Box | None],
) -> None:
    """Paint the boxes of the current image's items.

    `coloured` tints them by the current field. `dragged` maps an item to its box in mid-drag,
    with the key NONE for a box being drawn.
    """
    labels = workspace.labels
    chosen = workspace.selection.items
    items = labels.items.on(workspace.selection.image)
    boxes = {item: labels.items.box(item) for item in items.tolist()}
    names = dict(zip(boxes, labels.category_names(items), strict=True))
    shown = None
    if coloured and (key := workspace.selection.fields.current) != NONE:
        shown = CellLooks(workspace.values(ATTRIBUTES, items, np.array([key])))
    for item, box in sorted((boxes | dragged).items(), key=lambda pair: pair[0] == chosen.current):
        if box is None:
            continue
        rect = view.mapRect(QRectF(*box))
        colour = ACCENT if item == NONE or item in chosen.rows else QColor("white")
        _outline(painter, rect, colour, dashed=item != NONE and bool(labels.items.excluded[item]))
        if shown and item != NONE:
            shown.draw_on_box(painter, rect.toRect(), int(np.searchsorted(items, item)))
        if name := names.get(item):
            _name_plate(painter, rect, colour, name)
        if item == chosen.current and not labels.items.shape[item]:
            _handles(painter, rect)


def _outline(painter: QPainter, rect: QRectF, colour: QColor, dashed: bool) -> None:
    painter.setPen(QPen(QColor(0, 0, 0, 130), 4))
    painter.drawRect(rect)
    painter.setPen(QPen(colour, 2, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))
    painter.drawRect(rect)


def _name_plate(painter: QPainter, rect: QRectF, colour: QColor, name: str) -> None:
    plate = QRectF(painter.fontMetrics().boundingRect(name)).adjusted(-4, 0, 4, 0)
    plate.moveTopLeft(QPointF(rect.left() - 1, max(rect.top() - plate.height(), 0)))
    painter.fillRect(plate, colour)
    painter.setPen(QColor("black"))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, name)


def _handles(painter: QPainter, rect: QRectF) -> None:
    for x in (rect.left(), rect.right()):
        for y in (rect.top(), rect.bottom()):
            painter.fillRect(QRectF(x - 4, y - 4, 8, 8), ACCENT)
