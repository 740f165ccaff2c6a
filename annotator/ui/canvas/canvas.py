"""The current image, with its items and regions."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from annotator.common.arrays import Box
from annotator.labels.tables import NONE
from annotator.ui.canvas.item_marks import draw_path, paint_items
from annotator.ui.canvas.scene import CanvasScene
from annotator.ui.canvas.shape_keys import ShapeKeys
from annotator.ui.canvas.spotlight import Spotlight
from annotator.ui.canvas.suggestion_marks import SuggestionMarks
from annotator.ui.canvas.tone import Tone
from annotator.ui.canvas.tools.box import BoxTool
from annotator.ui.canvas.tools.brush import BrushTool
from annotator.ui.canvas.tools.click_outline import ClickOutlineTool
from annotator.ui.canvas.tools.polygon import PolygonTool
from annotator.ui.canvas.tools.regions import RegionsTool
from annotator.ui.canvas.tools.select import SelectTool
from annotator.ui.canvas.tools.tool import Tool
from annotator.ui.state import (
    Document,
    LiveEstimates,
    Notices,
    Options,
    Pictures,
    Selection,
    index_of,
)
from annotator.ui.state.jobs.clicker import Clicker
from annotator.ui.state.jobs.finder import Finder
from annotator.ui.state.pictures import SCREEN, ZOOMED
from annotator.ui.widgets.cell_painter import CellPainter
from annotator.ui.widgets.theme import BACKDROP, ON_BACKDROP, faded
from annotator.ui.widgets.tiles import CENTRED_TEXT

TOOL_NAMES = ("select", "outline", "box", "polygon", "brush", "eraser", "regions")
CLICK = 4


class Canvas(QWidget):
    """Shows the current image, and passes the mouse to the tool in use."""

    state_changed = Signal()
    key_pressed = Signal(QKeyEvent)
    menu_wanted = Signal(QPoint)

    def __init__(
        self,
        document: Document,
        estimates: LiveEstimates,
        selection: Selection,
        pictures: Pictures,
        notices: Notices,
        options: Options,
        finder: Finder,
        clicker: Clicker,
        spotlight: Spotlight,
    ) -> None:
        super().__init__()
        self.setAccessibleName("Canvas")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 120)
        self._document = document
        self._estimates = estimates
        self._pictures = pictures
        self._options = options
        self._selection = selection
        self.scene = scene = CanvasScene(self, document, selection, pictures, notices)
        self.viewpoint = scene.viewpoint
        self.tone = Tone()
        self.hides_shapes = False
        self.shapes = ShapeKeys(scene)
        self.suggestions = SuggestionMarks(scene, options, finder)
        self.regions = RegionsTool(scene)
        self._tools: dict[str, Tool] = {
            "select": SelectTool(scene),
            "outline": ClickOutlineTool(scene, clicker),
            "box": BoxTool(scene),
            "polygon": PolygonTool(scene),
            "brush": BrushTool(scene, erases=False),
            "eraser": BrushTool(scene, erases=True),
            "regions": self.regions,
        }
        self.tool_name = "select"
        self._image = NONE
        self.spotlight = spotlight
        self._pressed: QPointF | None = None
        self._pointer: QPointF | None = None
        self._gesture: Literal["click", "pan", "tool"] = "click"
        self._overlay: QImage | None = None
        self._legend = ""
        self._framed: Box | None = None
        pictures.picture_ready.connect(self._show_framed)
        selection.moved.connect(self._moved)
        for signal in (document.reshaped, pictures.picture_ready, scene.changed, finder.changed):
            signal.connect(self._redraw)
        spotlight.changed.connect(self._redraw)
        for signal in (document.edited, estimates.changed):
            signal.connect(lambda *_: self._redraw() if self.coloured else None)
        options.watch("colour", self.update)
        options.watch("dashed", self.update)
        self._moved()

    # State

    @property
    def tool(self) -> Tool:
        return self._tools[self.tool_name]

    def set_tool(self, name: str) -> None:
        self.tool.switch(is_on=False)
        self.tool_name = name
        self.hides_shapes = False
        self._pressed = None
        self.tool.switch(is_on=True)
        self._show_cursor()
        self._redraw()

    def toggle_tool(self, name: str) -> None:
        self.set_tool("select" if self.tool_name == name else name)
        # A text box would otherwise take the tool's keys.
        if isinstance(QApplication.focusWidget(), QLineEdit):
            self.setFocus()

    def offer_key(self, action: Callable[[], bool]) -> bool:
        """Run the tool's `confirm`, `undo` or `cancel`. Returns whether it had anything to do."""
        if is_taken := action():
            self._redraw()
        return is_taken

    def resize_brush(self, factor: float) -> None:
        if isinstance(tool := self.tool, BrushTool):
            tool.resize(factor)
            self.update()

    @property
    def coloured(self) -> bool:
        """Whether boxes show the current attribute."""
        return self._options["colour"]

    def _moved(self) -> None:
        if self._selection.image != self._image:
            self._image = self._selection.image
            self._pressed = None
            self._framed = None
            self.tool.leave_picture()
            self.viewpoint.fit()
            shown = self._selection.shown_images
            place = index_of(shown, self._image)
            for offset in (-1, 2, 1, 0) if place >= 0 else ():
                self._pictures.picture(int(shown.take(place + offset, mode="clip")))
        self._redraw()

    def retry_regions(self) -> None:
        """Load the regions again if they are needed, since analysis may have cut them by now."""
        if self._image != NONE and self.tool is self.regions:
            self._pictures.regions(self._image, retry=True)

    def _redraw(self) -> None:
        self._overlay = None
        self.update()
        self.state_changed.emit()

    # View

    def change_tone(self, brightness: int, contrast: int) -> None:
        self.tone.change(brightness, contrast)
        self.update()

    def toggle_shapes(self) -> None:
        """Hide the shapes and suggestions, or show them again."""
        self.hides_shapes = not self.hides_shapes
        self.suggestions.buttons = []
        self.update()

    def reset_view(self) -> None:
        self.tone.reset()
        self.hides_shapes = False
        self.viewpoint.straighten()

    def frame(self, box: Box | None) -> None:
        """Zoom in on a box that would be too small to judge, once the picture is there."""
        self.viewpoint.fit()
        self._framed = box
        self._show_framed()

    def _show_framed(self) -> None:
        if self._framed and self._image in self._pictures.sizes:
            self.viewpoint.frame(self._framed)
            self._framed = None

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        pictures = self._pictures
        view = self.viewpoint.transform()
        bounds = self.scene.bounds()
        pixmap = pictures.picture(self._image)
        if (
            pixmap
            and bounds.width() / self.scene.pixel > 1.2 * pixmap.width()
            and max(pixmap.width(), pixmap.height()) >= SCREEN
        ):
            pixmap = pictures.picture(self._image, ZOOMED) or pixmap
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKDROP)
            if not pixmap:
                painter.setPen(ON_BACKDROP)
                painter.drawText(
                    self.rect().adjusted(20, 0, -20, 0), CENTRED_TEXT, self._empty_text()
                )
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(view)
            painter.drawPixmap(bounds, self.tone.applied(pixmap), QRectF(pixmap.rect()))
            if self._overlay is None:
                self._overlay = self._make_overlay()
            if not self.hides_shapes:
                painter.drawImage(bounds, self._overlay)
            painter.resetTransform()
            if self.hides_shapes:
                self._paint_legend(painter, "Shapes are hidden. Shift+K shows them.")
            else:
                self._paint_shapes(painter, view)
                self._paint_legend(painter, self._legend or self.tool.hint() or self.tone.caption)

    def _paint_legend(self, painter: QPainter, text: str) -> None:
        """Paint a line of text along the lower edge, unless the pointer is near it."""
        strip = self.rect().adjusted(0, self.height() - self.fontMetrics().height() - 6, 0, 0)
        if text and not (self._pointer and self._pointer.y() > strip.top() - strip.height()):
            painter.fillRect(strip, faded(BACKDROP, 0.8))
            painter.setPen(ON_BACKDROP)
            text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, strip.width())
            painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, text)

    def _empty_text(self) -> str:
        if self._image == NONE:
            has_item = self._selection.items.current != NONE
            return (
                "This item has no image."
                if has_item
                else "Nothing to show. Import images, or clear the filter."
            )
        problem = self._pictures.problems.get(self._image)
        return f"{self._document.labels.images.name[self._image]}: {problem}" if problem else ""

    def _make_overlay(self) -> QImage:
        self._legend = ""
        if (own := self.tool.overlay()) is not None:
            return own
        image, self._legend = self.spotlight.overlay()
        return image

    def _cell_painter(self) -> CellPainter | None:
        """The current field's cells for the image's items, if boxes are to show them."""
        if not self.coloured or (key := self._selection.fields.current) == NONE:
            return None
        items = self._document.labels.items.on(self._selection.image)
        return CellPainter(self._estimates.field_cells(items, np.array([key])))

    def _paint_shapes(self, painter: QPainter, view: QTransform) -> None:
        tool = self.tool
        is_selecting = self.tool_name == "select"
        if tool.has_crosshair and (pointer := self._pointer):
            lines = QPainterPath(QPointF(0, pointer.y()))
            lines.lineTo(self.width(), pointer.y())
            lines.moveTo(pointer.x(), 0)
            lines.lineTo(pointer.x(), self.height())
            draw_path(painter, lines, faded(QColor("white"), 0.7), width=0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_items(painter, view, self.scene, self._cell_painter(), tool.previews, is_selecting)
        self.suggestions.paint(painter, view, is_selecting, self._pointer)
        tool.paint(painter, view, self._pointer and self.viewpoint.on_image(self._pointer))
        painter.restore()

    # Input

    def _show_cursor(self) -> None:
        pointer = self._pointer or QPointF()
        if self.suggestions.has_button_at(pointer):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.setCursor(self.tool.cursor(self.viewpoint.on_image(pointer)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._image in self._pictures.sizes and self._pressed is None:
            self._pressed = self._pointer = event.position()
            self._gesture = "click"
            if event.button() == Qt.MouseButton.LeftButton:
                self.tool.press(self.viewpoint.on_image(self._pressed), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        before = self._pointer or point
        self._pointer = point
        if self._pressed is None:
            self._show_cursor()
        elif self._gesture == "click" and (point - self._pressed).manhattanLength() > CLICK:
            start = self.viewpoint.on_image(self._pressed)
            is_left = not event.buttons() & ~Qt.MouseButton.LeftButton
            is_taken = (
                is_left and not self.hides_shapes and self.tool.begin_drag(start, event.modifiers())
            )
            self._gesture = "tool" if is_taken else "pan"
        if self._pressed is not None and self._gesture == "tool":
            self.tool.drag(self.viewpoint.on_image(point))
        elif self._pressed is not None and self._gesture == "pan" and self.viewpoint.zoomed:
            self.viewpoint.pan(point - before)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        # A click counts where the button went down.
        point = self.viewpoint.on_image(
            self._pressed if self._gesture == "click" else event.position()
        )
        self._pressed = None
        if self._gesture == "tool":
            self.tool.drag(point)
            self.tool.end_drag()
        elif self._gesture == "click" and event.button() == Qt.MouseButton.RightButton:
            if self.tool.takes_menu(point):
                self.menu_wanted.emit(event.globalPosition().toPoint())
            else:
                self.tool.right_click(point)
        elif self._gesture == "click" and event.button() == Qt.MouseButton.LeftButton:
            if self.suggestions.has_button_at(event.position()):
                self.suggestions.press(event.position())
            else:
                self.tool.click(point, event.modifiers())
        self._redraw()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        # The right button also pans, so its menu waits for the release.
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            self.menu_wanted.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.viewpoint.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.key_pressed.emit(event)
