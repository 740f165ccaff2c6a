"""Selects items, moves and resizes them, and edits a polygon's points."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from annotator.common.arrays import Floats
from annotator.labels.tables import NONE
from annotator.project.pictures import Outline, from_parts, moved, parts_of_shape
from annotator.ui.canvas.tools.box_drag import BoxDrag, Grip, cursor_for, grip_at
from annotator.ui.canvas.tools.tool import Tool
from annotator.ui.widgets.tiles import Keys

FEWEST_POINTS = {"polygon": 3, "line": 2, "points": 1}


class Vertex(NamedTuple):
    """One point of an item's shape."""

    kind: str
    parts: list[Floats]
    part: int
    place: int
    is_new: bool
    """Whether it has only just been put into `parts`, on an edge."""

    def moved_to(self, point: tuple[float, float]) -> Outline:
        self.parts[self.part][self.place] = point
        return from_parts(self.kind, self.parts)


def vertex_at(shape: str, point: Floats, reach: float) -> Vertex | None:
    """The shape's point that is within reach, or else a new one on such an edge."""
    kind, parts = parts_of_shape(shape)
    for part, corners in enumerate(parts):
        distances = np.linalg.norm(corners - point, axis=1)
        if distances.min() <= reach:
            return Vertex(kind, parts, part, int(distances.argmin()), is_new=False)
    for part, corners in enumerate(parts if kind != "points" else []):
        edges = np.roll(corners, -1, axis=0) - corners
        shares = ((point - corners) * edges).sum(axis=1) / (np.square(edges).sum(axis=1) + 1e-9)
        distances = np.linalg.norm(corners + shares.clip(0, 1)[:, None] * edges - point, axis=1)
        distances[-1] += 0 if kind == "polygon" else np.inf
        if distances.min() <= reach:
            place = int(distances.argmin()) + 1
            parts[part] = np.insert(corners, place, point, axis=0)
            return Vertex(kind, parts, part, place, is_new=True)
    return None


class SelectTool(Tool):
    draws = False
    _held: Vertex | BoxDrag | None = None

    @property
    def _item(self) -> int:
        return self.scene.selection.items.current

    def hint(self) -> str:
        if (outline := self.scene.outline(self._item)) and parts_of_shape(outline[1])[1]:
            return "Drag a point, or an edge for a new one. Right-click removes."
        return ""

    def cursor(self, point: QPointF) -> Qt.CursorShape:
        if vertex := self._vertex(point):
            shapes = Qt.CursorShape
            return shapes.CrossCursor if vertex.is_new else shapes.PointingHandCursor
        return cursor_for(self._grip(point))

    def begin_drag(self, point: QPointF, keys: Keys) -> bool:
        self._held = self._vertex(point)
        outline = self.scene.outline(self._item)
        if not self._held and outline and (grip := self._grip(point)):
            self._held = BoxDrag(QRectF(*outline[0]), grip, point, self.scene.bounds())
        return self._held is not None

    def drag(self, point: QPointF) -> None:
        outline = self.scene.outline(self._item)
        if isinstance(self._held, Vertex):
            self.previews = {self._item: self._held.moved_to(self.scene.inside(point))}
        elif self._held and outline and (box := self._held.box(point)):
            self.previews = {self._item: moved(outline, box, self.scene.size)}

    def end_drag(self) -> None:
        for item, outline in self.previews.items():
            self.scene.reshape(item, outline)
        self.reset()

    def click(self, point: QPointF, keys: Keys) -> None:
        if vertex := self._vertex(point):
            self.scene.reshape(self._item, from_parts(vertex.kind, vertex.parts))
        elif (item := self.scene.item_at(point)) != NONE:
            self.scene.selection.reveal(item, keys & Keys.ControlModifier)

    def takes_menu(self, point: QPointF) -> bool:
        if (vertex := self._vertex(point)) and not vertex.is_new:
            return False
        item = self.scene.item_at(point)
        if item != NONE and item not in self.scene.selection.items.rows:
            self.scene.selection.reveal(item)
        return True

    def right_click(self, point: QPointF) -> None:
        if not (vertex := self._vertex(point)) or vertex.is_new:
            return
        kind, parts, part, place, _ = vertex
        parts[part] = np.delete(parts[part], place, axis=0)
        if len(parts[part]) < FEWEST_POINTS[kind]:
            del parts[part]
        if parts:
            self.scene.reshape(self._item, from_parts(kind, parts))
        else:
            self.scene.notices.flash("It needs that point. Shift+Del deletes it all.", 4000)

    def _vertex(self, point: QPointF) -> Vertex | None:
        outline = self.scene.outline(self._item)
        return outline and vertex_at(outline[1], np.array([point.x(), point.y()]), self.scene.reach)

    def _grip(self, point: QPointF) -> Grip | None:
        outline = self.scene.outline(self._item)
        return outline and grip_at(QRectF(*outline[0]), point, self.scene.reach)
