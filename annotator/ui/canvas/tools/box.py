"""Draws boxes."""

from PySide6.QtCore import QPointF, QRectF

from annotator.common.arrays import Box
from annotator.labels.tables import NONE
from annotator.ui.canvas.tools.box_drag import BoxDrag
from annotator.ui.canvas.tools.tool import Tool
from annotator.ui.widgets.tiles import Keys


class BoxTool(Tool):
    has_crosshair = True
    _drag: BoxDrag

    def hint(self) -> str:
        return "Drag to draw a box. Esc ends."

    def begin_drag(self, point: QPointF, keys: Keys) -> bool:
        self._drag = BoxDrag(QRectF(point, point), (1, 1), point, self.scene.bounds())
        return True

    def drag(self, point: QPointF) -> None:
        box = self._drag.box(point)
        self.previews = {NONE: (box, "")} if box else {}

    def end_drag(self) -> None:
        if drawn := self.previews.pop(NONE, None):
            self.take_box(drawn[0])

    def take_box(self, box: Box) -> None:
        if self.scene.add((box, "")) != NONE:
            self.scene.ask_for_category()
