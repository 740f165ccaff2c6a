"""Paints and erases masks."""

from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from annotator.labels.tables import NONE
from annotator.project.pictures import brushed
from annotator.ui.canvas.item_marks import draw_path
from annotator.ui.canvas.scene import CanvasScene
from annotator.ui.canvas.tools.tool import Tool
from annotator.ui.widgets.theme import ACCENT, faded
from annotator.ui.widgets.threads import painting_meanwhile
from annotator.ui.widgets.tiles import Keys

THINNEST = 1.5
THICKEST = 120.0


class BrushTool(Tool):
    def __init__(self, scene: CanvasScene, erases: bool) -> None:
        super().__init__(scene)
        self._erases = erases
        self.draws = not erases
        self._radius = 12.0
        """In screen pixels."""
        self._keys = Keys.NoModifier
        self._finished = NONE

    def hint(self) -> str:
        if self._erases:
            return "Drag to erase from a shape. [ and ] change the size."
        return "Drag to paint. Enter starts another object. [ and ] change the size."

    def resize(self, factor: float) -> None:
        self._radius = min(max(self._radius * factor, THINNEST), THICKEST)

    def reset(self) -> None:
        self._stroke: list[QPointF] = []

    def click(self, point: QPointF, keys: Keys) -> None:
        self.begin_drag(point, keys)
        self.end_drag()

    def begin_drag(self, point: QPointF, keys: Keys) -> bool:
        self._stroke = [point]
        self._keys = keys
        return True

    def drag(self, point: QPointF) -> None:
        self._stroke.append(point)

    def end_drag(self) -> None:
        scene = self.scene
        item = self._target()
        stroke = np.array([(point.x(), point.y()) for point in self._stroke])
        radius = self._radius * scene.pixel
        before = scene.outline(item)
        after = painting_meanwhile(
            partial(brushed, before, stroke, radius, self._erases, scene.size)
        )
        self.reset()
        if before and after:
            scene.reshape(item, after)
            scene.selection.reveal(item)
        elif after:
            scene.add(after)
        elif before:
            scene.notices.flash("That would erase it all. Shift+Del deletes it.", 4000)

    def confirm(self) -> bool:
        self._finished = self.scene.selection.items.current
        self.scene.notices.flash("The next stroke starts another object.", 3000)
        return True

    def _target(self) -> int:
        """The item that the stroke changes; NONE for a new one."""
        current = self.scene.selection.items.current
        outline = self.scene.outline(current)
        margin = self._radius * self.scene.pixel
        near = (
            QRectF(*outline[0]).adjusted(-margin, -margin, margin, margin) if outline else QRectF()
        )
        # A quick stroke reports only a few of the points on its way.
        lines = map(QLineF, self._stroke, self._stroke[1:] or self._stroke)
        shares = np.linspace(0, 1, 20).tolist()
        touches = any(near.contains(line.pointAt(share)) for line in lines for share in shares)
        if self._erases:
            return current if touches else self.scene.item_at(self._stroke[0])
        goes_on = touches and outline and outline[1] and current != self._finished
        return current if goes_on or self._keys & Keys.ShiftModifier else NONE

    def paint(self, painter: QPainter, view: QTransform, pointer: QPointF | None) -> None:
        if self._stroke:
            colour = faded(QColor("black") if self._erases else ACCENT, 0.5)
            pen = QPen(colour, 2 * self._radius)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            painter.drawPolyline(list(map(view.map, self._stroke)))
        if pointer:
            ring = QPainterPath()
            ring.addEllipse(view.map(pointer), self._radius, self._radius)
            draw_path(painter, ring, QColor("white"), width=1)
