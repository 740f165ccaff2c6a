"""Draws polygons, point by point."""

import math

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPainterPath, QTransform

from annotator.labels.tables import NONE
from annotator.project.pictures import from_parts
from annotator.ui.canvas.item_marks import draw_handles, draw_path
from annotator.ui.canvas.tools.tool import Tool
from annotator.ui.widgets.theme import ACCENT
from annotator.ui.widgets.tiles import Keys

# The distance between the points of a drag, as a multiple of `CanvasScene.reach`.
SPACING = 3


class PolygonTool(Tool):
    has_crosshair = True
    _image = NONE
    """The picture that the points are on."""

    def hint(self) -> str:
        if self._points:
            return "Enter or the first point closes it. Right-click takes a point back."
        return "Click along the object's edge, or drag along it."

    def reset(self) -> None:
        self._points: list[tuple[float, float]] = []

    def leave_picture(self) -> None:
        if self._image != NONE and not self.scene.document.labels.images.removed[self._image]:
            self.confirm()
        self.reset()

    def click(self, point: QPointF, keys: Keys) -> None:
        new = self.scene.inside(point)
        ends = self._points[:1] + self._points[-1:]
        # A second click on the last point is a double click.
        if all(math.dist(new, end) > self.scene.reach for end in ends):
            self._points.append(new)
            self._image = self.scene.selection.image
        else:
            self.confirm()

    def begin_drag(self, point: QPointF, keys: Keys) -> bool:
        self.click(point, keys)
        return True

    def drag(self, point: QPointF) -> None:
        new = self.scene.inside(point)
        if self._points and math.dist(new, self._points[-1]) > SPACING * self.scene.reach:
            self._points.append(new)

    def right_click(self, point: QPointF) -> None:
        self.undo()

    def confirm(self) -> bool:
        points = self._points
        if len(points) > 2 and np.ptp(points, axis=0).all():
            self.reset()
            outline = from_parts("polygon", [np.array(points)])
            self.scene.add_to(self._image, outline, self.scene.category)
        return bool(points)

    def undo(self) -> bool:
        return bool(self._points and self._points.pop())

    def cancel(self) -> bool:
        had_points = bool(self._points)
        self.reset()
        return had_points

    def paint(self, painter: QPainter, view: QTransform, pointer: QPointF | None) -> None:
        points = [view.map(QPointF(*point)) for point in self._points]
        path = QPainterPath()
        path.addPolygon([*points, *([view.map(pointer)] if pointer and points else [])])
        draw_path(painter, path, ACCENT)
        draw_handles(painter, points)
