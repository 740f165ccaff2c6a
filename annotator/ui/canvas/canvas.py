"""The current image, with its items and regions."""

from typing import Literal, TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from annotator.common.arrays import Bools, Box
from annotator.labels.edits import operations
from annotator.labels.masks import encode_mask, mask_box
from annotator.labels.tables import NONE
from annotator.project.pictures import mask_of
from annotator.ui.canvas import overlay
from annotator.ui.canvas.box_drag import BoxDrag, Grip, cursor_for, grip_at
from annotator.ui.canvas.boxes import paint_boxes
from annotator.ui.canvas.viewpoint import Viewpoint
from annotator.ui.state.pictures import SCREEN, ZOOMED
from annotator.ui.state.selection import index_of
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.theme import BACKDROP, ON_BACKDROP
from annotator.ui.widgets.tiles import CENTRED_TEXT

Tool: TypeAlias = Literal["select", "box", "regions"]
REACH = 6
CLICK = 4


class Canvas(QWidget):
    """Shows the current image, and lets the user select items, draw boxes and pick regions."""

    state_changed = Signal()
    key_pressed = Signal(QKeyEvent)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("Canvas")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 120)
        self._workspace = workspace
        self._selection = workspace.selection
        self.tool: Tool = "select"

        self.picked: set[int] = set()
        self._image = NONE
        self._tag = NONE
        self.viewpoint = Viewpoint(self, self._bounds)
        self._pressed: QPointF | None = None
        self._last = QPointF()
        self._dragged = False
        self._drag: BoxDrag | None = None
        self._overlay: QImage | None = None
        self._legend = ""
        self._framed: Box | None = None
        workspace.pictures.picture_ready.connect(self._show_framed)
        workspace.selection.moved.connect(self._moved)
        for signal in (workspace.reshaped, workspace.pictures.picture_ready):
            signal.connect(self._redraw)
        for signal in (workspace.edited, workspace.estimated):
            signal.connect(
                lambda *_: self._redraw() if self._tag != NONE or self.coloured else None
            )
        workspace.progressed.connect(self._look_for_regions)
        workspace.options.watch("colour", self.update)
        self._moved()

    # State

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self._drag = None
        self.picked.clear()
        self.setCursor(Qt.CursorShape.CrossCursor if tool == "box" else Qt.CursorShape.ArrowCursor)
        self._redraw()

    def toggle_tool(self, tool: Tool) -> None:
        self.set_tool("select" if self.tool == tool else tool)

    @property
    def coloured(self) -> bool:
        """Whether boxes show the current attribute."""
        return self._workspace.options["colour"]

    def light_up(self, tag: int) -> None:
        """Highlight where a tag is on the image, or nothing for NONE."""
        if tag != self._tag:
            self._tag = tag
            self._redraw()

    @property
    def has_regions(self) -> bool:
        return self._image != NONE and self._workspace.pictures.regions(self._image) is not None

    def take_mask(self) -> str:
        """Return the picked regions as an encoded mask, and unpick them. Empty if none."""
        mask = self._picked_mask()
        if mask is not None:
            self.picked.clear()
            self._redraw()
        return "" if mask is None else encode_mask(mask)

    def make_item(self) -> None:
        """Make an item of the picked regions."""
        if (
            mask := self._picked_mask()
        ) is not None and self._image in self._workspace.pictures.sizes:
            self._add(
                mask_box(mask, *self._workspace.pictures.sizes[self._image]), self.take_mask()
            )

    def _picked_mask(self) -> Bools | None:
        regions = self._workspace.pictures.regions(self._image) if self.picked else None
        return None if regions is None else np.isin(regions, list(self.picked))

    def _add(self, box: Box, shape: str = "") -> None:
        if self._workspace.do(operations.draw_item, self._image, box, shape):
            self.set_tool("select")
            self._selection.reveal(len(self._workspace.labels.items) - 1)

    def _moved(self) -> None:
        if self._selection.image != self._image:
            self._image = self._selection.image
            self._drag = None
            self._framed = None
            self.picked.clear()
            self.viewpoint.fit()
            shown = self._selection.shown_images
            place = index_of(shown, self._image)
            for offset in (-1, 2, 1, 0) if place >= 0 else ():
                self._workspace.pictures.picture(int(shown.take(place + offset, mode="clip")))
        self._redraw()

    def _look_for_regions(self) -> None:
        if self._image != NONE and (self.tool == "regions" or self._tag != NONE):
            self._workspace.pictures.regions(self._image, retry=True)

    def _redraw(self) -> None:
        self._overlay = None
        self.update()
        self.state_changed.emit()

    # View

    def _bounds(self) -> QRectF:
        return QRectF(QPointF(), QSizeF(*self._workspace.pictures.sizes.get(self._image, (1, 1))))

    def frame(self, box: Box | None) -> None:
        """Zoom in on a box that would be too small to judge, once the picture is there."""
        self.viewpoint.fit()
        self._framed = box
        self._show_framed()

    def _show_framed(self) -> None:
        if self._framed and self._image in self._workspace.pictures.sizes:
            self.viewpoint.frame(self._framed)
            self._framed = None

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        pictures = self._workspace.pictures
        view = self.viewpoint.transform()
        target = view.mapRect(self._bounds())
        pixmap = pictures.picture(self._image)
        if (
            pixmap
            and target.width() > 1.2 * pixmap.width()
            and max(pixmap.width(), pixmap.height()) >= SCREEN
        ):
            pixmap = pictures.picture(self._image, ZOOMED) or pixmap
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKDROP)
            if not pixmap:
                painter.setPen(ON_BACKDROP)
                painter.drawText(self.rect().adjusted(20, 0, -20, 0), CENTRED_TEXT, self._excuse())
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(target, pixmap, QRectF(pixmap.rect()))
            if self._overlay is None:
                self._overlay = self._make_overlay()
            painter.drawImage(target, self._overlay)
            drag = self._drag
            point = self.viewpoint.on_image(self._last)
            dragged = {drag.item: drag.box(point)} if drag and self._dragged else {}
            paint_boxes(painter, view, self._workspace, self.coloured, dragged)
            if self._legend:
                strip = self.rect().adjusted(
                    0, self.height() - self.fontMetrics().height() - 6, 0, 0
                )
                painter.fillRect(strip, BACKDROP)
                painter.setPen(ON_BACKDROP)
                painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, self._legend)

    def _excuse(self) -> str:
        if self._image == NONE:
            has_item = self._selection.items.current != NONE
            return (
                "This item has no image."
                if has_item
                else "Nothing to show. Import images, or clear the filter."
            )
        problem = self._workspace.pictures.problems.get(self._image)
        return f"{self._workspace.labels.images.name[self._image]}: {problem}" if problem else ""

    def _make_overlay(self) -> QImage:
        labels = self._workspace.labels
        item = self._selection.items.current
        self._legend = ""
        if self.tool == "regions":
            regions = self._workspace.pictures.regions(self._image, retry=False)
            return QImage() if regions is None else overlay.region_overlay(regions, self.picked)
        if self._tag != NONE and (
            lit := overlay.tag_overlay(self._workspace, self._image, self._tag)
        ):
            image, self._legend = lit
            return image
        if item != NONE and labels.items.shape[item]:
            size = self._workspace.pictures.sizes[self._image]
            return overlay.mask_overlay(mask_of(labels.items.shape[item], *size, most=500), False)
        return QImage()

    # Input

    def _grip(self, point: QPointF) -> Grip | None:
        """The grip under `point` on the current item, if that is a plain box."""
        items = self._workspace.labels.items
        item = self._selection.items.current
        if (
            self.tool != "select"
            or item == NONE
            or items.shape[item]
            or not (box := items.box(item))
        ):
            return None
        return grip_at(self.viewpoint.transform().mapRect(QRectF(*box)), point, REACH)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._image not in self._workspace.pictures.sizes:
            return
        self._pressed = self._last = event.position()
        self._dragged = False
        point = self.viewpoint.on_image(self._last)
        item = self._selection.items.current
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self.tool == "box":
            self._drag = BoxDrag(NONE, QRectF(point, point), (1, 1), point, self._bounds())
        elif (grip := self._grip(self._last)) and (box := self._workspace.labels.items.box(item)):
            self._drag = BoxDrag(item, QRectF(*box), grip, point, self._bounds())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed is None:
            if self.tool == "select":
                self.setCursor(cursor_for(self._grip(point)))
            return
        self._dragged |= (point - self._pressed).manhattanLength() > CLICK
        if self._dragged and not self._drag and self.viewpoint.zoomed:
            self.viewpoint.pan(point - self._last)
        self._last = point
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        point = self.viewpoint.on_image(event.position())
        pressed = self._pressed
        self._drag = self._pressed = None
        if pressed is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if not self._dragged:
            self._click(point, event.modifiers())
        elif drag and (box := drag.box(point)):
            if drag.item == NONE:
                self._add(box)
            else:
                self._workspace.do(operations.move_item, drag.item, box)
        self._redraw()

    def _click(self, point: QPointF, keys: Qt.KeyboardModifier) -> None:
        bounds = self._bounds()
        items = self._workspace.labels.items
        if not bounds.contains(point):
            return
        if (
            self.tool == "regions"
            and (regions := self._workspace.pictures.regions(self._image)) is not None
        ):
            shares = point.y() / bounds.height(), point.x() / bounds.width()
            y, x = (
                min(int(share * size), size - 1)
                for share, size in zip(shares, regions.shape, strict=True)
            )
            self.picked ^= {int(regions[y, x])} - {-1}
        elif self.tool == "select":
            rects = {
                i: QRectF(*box) if (box := items.box(i)) else bounds
                for i in items.on(self._image).tolist()
            }
            under = [item for item, rect in rects.items() if rect.contains(point)]
            if under:
                smallest = min(under, key=lambda item: rects[item].width() * rects[item].height())
                self._selection.reveal(smallest, keys & Qt.KeyboardModifier.ControlModifier)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.viewpoint.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.key_pressed.emit(event)
