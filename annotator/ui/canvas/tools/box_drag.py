"""Drawing, moving and resizing a box with the mouse. Everything here is in image pixels."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt

from annotator.common.arrays import Box

Grip = tuple[int, int]
"""Where a box is held, across and down: -1 or 1 for an edge, 0 for neither. (0, 0) moves it all."""


def grip_at(rect: QRectF, point: QPointF, reach: float) -> Grip | None:
    """The edge, corner or inside of `rect` that is within `reach` of a point, or None."""
    if not rect.adjusted(-reach, -reach, reach, reach).contains(point):
        return None

    def side(value: float, low: float, high: float) -> int:
        inner = min(reach, (high - low) / 4)
        return -1 if value < low + inner else int(value > high - inner)

    return side(point.x(), rect.left(), rect.right()), side(point.y(), rect.top(), rect.bottom())


def cursor_for(grip: Grip | None) -> Qt.CursorShape:
    shapes = Qt.CursorShape
    if grip is None:
        return shapes.ArrowCursor
    if all(grip):
        return shapes.SizeFDiagCursor if grip[0] == grip[1] else shapes.SizeBDiagCursor
    if any(grip):
        return shapes.SizeHorCursor if grip[0] else shapes.SizeVerCursor
    return shapes.SizeAllCursor


@dataclass
class BoxDrag:
    """A mouse drag in progress that draws, moves or resizes a box."""

    start: QRectF
    grip: Grip
    pressed: QPointF
    bounds: QRectF

    def box(self, point: QPointF) -> Box | None:
        """The box when dragged to `point`, in whole pixels inside the image; None if empty."""
        start = self.start
        across, down = self.grip
        dx = point.x() - self.pressed.x()
        dy = point.y() - self.pressed.y()
        if across or down:
            rect = start.adjusted(
                dx * (across < 0), dy * (down < 0), dx * (across > 0), dy * (down > 0)
            )
        else:
            dx = min(max(dx, -start.left()), self.bounds.right() - start.right())
            dy = min(max(dy, -start.top()), self.bounds.bottom() - start.bottom())
            rect = start.translated(dx, dy)
        rect = rect.normalized().intersected(self.bounds)
        x, y, width, height = (round(v) for v in (rect.x(), rect.y(), rect.width(), rect.height()))
        return (x, y, width, height) if width and height else None
