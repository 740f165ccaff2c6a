"""Paints an image's items over it."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from annotator.labels.tables import NONE
from annotator.project.pictures import Outline, Size, parts_of_shape, traced
from annotator.ui.canvas.scene import CanvasScene
from annotator.ui.widgets.cell_painter import CellPainter
from annotator.ui.widgets.theme import ACCENT, faded

Pen = Qt.PenStyle
DARK_EDGE = QColor(0, 0, 0, 130)
# Qt strokes a long path twenty times as fast with hairlines, side by side, as with a wide pen.
LONG_PATH = 40
EDGE_SHIFTS = (-1.5, -0.5), (1.5, 0.5), (0.5, -1.5), (-0.5, 1.5)
LINE_SHIFTS = (-0.5, -0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, 0.5)


def category_colour(category: int) -> QColor:
    """A colour for a category. Hues are spread evenly, and avoid the selection's colour.

    All are light enough for black text.
    """
    if category == NONE:
        return QColor("white")
    return QColor.fromHsvF((0.22 + 0.8 * ((0.35 + category * 0.618) % 1)) % 1, 0.5, 1)


def paint_items(
    painter: QPainter,
    view: QTransform,
    scene: CanvasScene,
    cells: CellPainter | None,
    previews: dict[int, Outline],
    has_handles: bool,
) -> None:
    """`previews` are outlines in mid-drag, by item; the key NONE is a new one."""
    labels = scene.document.labels
    chosen = scene.selection.items
    items = labels.items.on(scene.selection.image)
    outlines = {item: found for item in items.tolist() if (found := scene.outline(item))}
    names = dict(zip(items.tolist(), labels.category_names(items), strict=True))
    ordered = sorted((outlines | previews).items(), key=lambda pair: pair[0] == chosen.current)
    for item, outline in ordered:
        rect = view.mapRect(QRectF(*outline[0]))
        own = category_colour(labels.items.category[item] if names.get(item) else NONE)
        colour = ACCENT if item == NONE or item in chosen.rows else own
        path = view.map(_path(outline, scene.size))
        is_excluded = item != NONE and labels.items.excluded[item]
        if outline[1] and parts_of_shape(outline[1])[0] in ("mask", "polygon"):
            _fill(painter, path, faded(colour if not names.get(item) else own, 0.25))
        draw_path(painter, path, colour, Pen.DotLine if is_excluded else Pen.SolidLine)
        if cells and item != NONE:
            cells.draw_on_box(painter, rect.toRect(), int(np.searchsorted(items, item)))
        if (name := names.get(item)) and rect.bottom() > 0:
            draw_plate(painter, plate_above(painter, rect, name), own, name)
        if item == chosen.current != NONE and has_handles:
            draw_handles(painter, map(view.map, _handle_points(outline)))


def _fill(painter: QPainter, path: QPainterPath, colour: QColor) -> None:
    """With hard edges, which is much quicker. The stroke covers them."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.fillPath(path, colour)
    painter.restore()


@lru_cache(400)
def _path(outline: Outline, size: Size) -> QPainterPath:
    kind, parts = parts_of_shape(outline[1])
    path = QPainterPath()
    for part in parts or traced(outline, size, holes=True):
        points = [QPointF(x, y) for x, y in part.tolist()]
        if kind == "points":
            for point in points:
                path.addEllipse(point, 2, 2)
        else:
            path.addPolygon(points if kind == "line" else [*points, points[0]])
    return path


def _handle_points(outline: Outline) -> list[QPointF]:
    x, y, width, height = outline[0]
    corners = [(x + across, y + down) for across in (0, width) for down in (0, height)]
    own = [point for part in parts_of_shape(outline[1])[1] for point in part.tolist()]
    return [QPointF(*point) for point in own or corners]


def draw_path(
    painter: QPainter,
    path: QPainterPath,
    colour: QColor,
    style: Pen = Pen.SolidLine,
    width: int = 2,
) -> None:
    """Stroke a path with a dark edge, so that it shows on any picture."""
    if width == 2 and style == Pen.SolidLine and path.elementCount() > LONG_PATH:
        pixel = 1 / painter.device().devicePixelRatioF()
        for own, shifts in ((DARK_EDGE, EDGE_SHIFTS), (colour, LINE_SHIFTS)):
            for across, down in shifts:
                painter.strokePath(path.translated(across * pixel, down * pixel), QPen(own, 0))
    else:
        painter.strokePath(path, QPen(DARK_EDGE, width + 2))
        painter.strokePath(path, QPen(colour, width, style))


def plate_above(painter: QPainter, rect: QRectF, text: str) -> QRectF:
    plate = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-4, 0, 4, 0)
    plate.moveTopLeft(QPointF(rect.left() - 1, max(rect.top() - plate.height(), 0)))
    return plate


def draw_plate(painter: QPainter, plate: QRectF, colour: QColor, text: str) -> None:
    painter.fillRect(plate, colour)
    painter.setPen(QColor("black"))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


def draw_handles(painter: QPainter, points: Iterable[QPointF]) -> None:
    for point in points:
        painter.fillRect(QRectF(point.x() - 4, point.y() - 4, 8, 8), QColor("black"))
        painter.fillRect(QRectF(point.x() - 3, point.y() - 3, 6, 6), ACCENT)
