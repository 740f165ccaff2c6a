"""What every tool can do."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QTransform

from annotator.project.pictures import Outline
from annotator.ui.canvas.scene import CanvasScene
from annotator.ui.widgets.tiles import Keys


class Tool:
    """A tool that does nothing. The keys' methods return whether they had anything to do."""

    draws = True
    """Whether it makes items, which then get the current category."""
    has_crosshair = False

    def __init__(self, scene: CanvasScene) -> None:
        self.scene = scene
        self.previews: dict[int, Outline] = {}
        """By item, its outline in mid-drag. The key NONE is a new one."""
        self.reset()

    def hint(self) -> str:
        return ""

    def cursor(self, point: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def switch(self, is_on: bool) -> None:
        self.reset()

    def reset(self) -> None:
        """Start with nothing unfinished."""
        self.previews = {}

    def leave_picture(self) -> None:
        self.reset()

    def begin_drag(self, point: QPointF, keys: Keys) -> bool:
        """Returns whether the tool takes the drag, which otherwise pans."""
        return False

    def drag(self, point: QPointF) -> None:
        """Follow the pointer."""

    def end_drag(self) -> None:
        """Save what was dragged."""

    def press(self, point: QPointF, keys: Keys) -> None:
        """Get ready for what may become a click there."""

    def click(self, point: QPointF, keys: Keys) -> None:
        """Act on a press of the left button that did not become a drag."""

    def right_click(self, point: QPointF) -> None:
        """Take something away."""

    def takes_menu(self, point: QPointF) -> bool:
        """Whether a right click here opens the menu. If so, the tool selects what is there."""
        return False

    def confirm(self) -> bool:
        return False

    def undo(self) -> bool:
        return False

    def cancel(self) -> bool:
        return False

    def overlay(self) -> QImage | None:
        """A see-through image to stretch over the picture."""
        return None

    def paint(self, painter: QPainter, view: QTransform, pointer: QPointF | None) -> None:
        """Paint what is unfinished. `view` maps the picture to the widget."""
