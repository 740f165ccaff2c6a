"""Scrolling views that paint only what is visible, however many rows there are."""

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPixmapCache,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QScrollBar, QToolTip

from annotator.ui.widgets.basic import tooltip
from annotator.ui.widgets.theme import ACCENT, faded, muted

Key = Qt.Key
Keys = Qt.KeyboardModifier
ARROWS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (0, -1),
    Key.Key_Right: (0, 1),
    Key.Key_Up: (-1, 0),
    Key.Key_Down: (1, 0),
}
LEFT_TEXT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
CENTRED_TEXT = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


def key_step(key: int, page: int, count: int) -> tuple[int, int] | None:
    """The rows and columns that a key moves by, or None if it is not a key that moves."""
    jumps = {
        Key.Key_PageUp: -page,
        Key.Key_PageDown: page,
        Key.Key_Home: -count,
        Key.Key_End: count,
    }
    return (jumps[Key(key)], 0) if key in jumps else ARROWS.get(key)


def set_extent(bar: QScrollBar, content: int, visible: int, step: int) -> None:
    """Fit a scroll bar to the sizes of the content and of its visible part."""
    bar.setRange(0, max(0, content - visible))
    bar.setPageStep(max(visible, 1))
    bar.setSingleStep(step)


def reveal(bar: QScrollBar, start: int, size: int) -> None:
    """Scroll just far enough to show the `size` pixels from `start`."""
    bar.setValue(min(start, max(bar.value(), start + size - bar.pageStep())))


def draw_text(painter: QPainter, rect: QRect, text: str, middle: bool = False) -> None:
    mode = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight
    painter.drawText(rect, LEFT_TEXT, painter.fontMetrics().elidedText(text, mode, rect.width()))


def fitted(pixmap: QPixmap, rect: QRect) -> QRect:
    """The largest part of `rect` that has a picture's shape, in its middle."""
    target = QRect(QPoint(), pixmap.size().scaled(rect.size(), Qt.AspectRatioMode.KeepAspectRatio))
    target.moveCenter(rect.center())
    return target


def draw_thumbnail(painter: QPainter, rect: QRect, pixmap: QPixmap | None, problem: str) -> None:
    """Draw a picture to fit `rect` or, without one, a blank that shows `problem`."""
    if pixmap:
        target = fitted(pixmap, rect)
        size = target.size() * painter.device().devicePixelRatioF()
        small = QPixmap()
        if not QPixmapCache.find(key := f"{pixmap.cacheKey()} {size.toTuple()}", small):
            small = pixmap.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
            QPixmapCache.insert(key, small)
        painter.drawPixmap(target, small)
    else:
        painter.fillRect(rect, faded(painter.pen().color(), 0.06))
        painter.drawText(rect, CENTRED_TEXT, problem)


class PaintedView(QAbstractScrollArea):
    """A view that is painted by hand."""

    menu_wanted = Signal(QPoint)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(100, 50)
        self.dirty = QRect()
        """The part that is being painted."""

    def hint(self) -> str:
        """The text that says what to do next if there is nothing to show; otherwise empty."""
        raise NotImplementedError

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def arrange(self) -> None:
        """Fit the scroll bars to the content."""
        raise NotImplementedError

    def tip_at(self, point: QPoint) -> str:
        return ""

    def select_all(self) -> None:
        """Select everything. It does nothing unless a view overrides it."""

    def point_at(self, point: QPoint) -> None:
        """Select what a context menu is opened on, unless it is selected already."""

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.hint():
            if event.reason() == QContextMenuEvent.Reason.Mouse:
                self.point_at(event.pos())
            self.menu_wanted.emit(event.globalPos())

    def repaint_soon(self) -> None:
        self.viewport().update()

    def outline(self, painter: QPainter, rect: QRect) -> None:
        """Outline the current cell or tile, in the accent colour if the arrow keys act here."""
        painter.save()
        pen = QPen(ACCENT if self.hasFocus() else self.palette().text().color(), 2)
        pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
        painter.setPen(pen)
        painter.drawRect(rect.adjusted(1, 1, -1, -1))
        painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        self.dirty = event.rect()
        with QPainter(self.viewport()) as painter:
            if hint := self.hint():
                painter.setPen(muted(self.palette()))
                painter.drawText(self.viewport().rect().adjusted(10, 0, -10, 0), CENTRED_TEXT, hint)
            else:
                self.paint(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.repaint_soon()
        return super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(
                event.globalPos(), tooltip("" if self.hint() else self.tip_at(event.pos()))
            )
            return True
        return super().viewportEvent(event)


class Tiles(PaintedView):
    """Equal tiles that flow in rows and stretch to fill the width."""

    def __init__(self, name: str, tile: QSize) -> None:
        super().__init__(name)
        self._tile = tile
        self._current = -1
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def count(self) -> int:
        raise NotImplementedError

    def current(self) -> int:
        return self._current

    def pick(self, index: int, keys: Keys) -> None:
        """Select a tile. It does nothing unless a view overrides it."""

    def start_again(self) -> None:
        """Show new tiles, with the first one picked if the view has the focus."""
        self._current = -1
        self.arrange()
        if self.count() and self.hasFocus():
            self.pick(0, Keys.NoModifier)

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        raise NotImplementedError

    def is_selected(self, index: int) -> bool:
        return index == self.current()

    def point_at(self, point: QPoint) -> None:
        if (index := self.index_at(point)) >= 0 and not self.is_selected(index):
            self.pick(index, Keys.NoModifier)

    @property
    def across(self) -> int:
        return max(1, self.viewport().width() // self._tile.width())

    def tile(self, index: int) -> QRect:
        """The rectangle of a tile in the viewport."""
        width = self.viewport().width() // self.across
        height = self._tile.height()
        top = index // self.across * height - self.verticalScrollBar().value()
        return QRect(index % self.across * width, top, width, height)

    def index_at(self, point: QPoint) -> int:
        """The index of the tile at a point, or -1."""
        line = (point.y() + self.verticalScrollBar().value()) // self._tile.height()
        index = line * self.across + min(max(point.x(), 0) // self.tile(0).width(), self.across - 1)
        return index if 0 <= index < self.count() else -1

    def arrange(self) -> None:
        height = -(-self.count() // self.across) * self._tile.height()
        set_extent(self.verticalScrollBar(), height, self.viewport().height(), 24)
        self.repaint_soon()

    def follow(self) -> None:
        """Bring the current tile into view."""
        self.arrange()
        if (index := self.current()) >= 0:
            height = self._tile.height()
            reveal(self.verticalScrollBar(), index // self.across * height, height)

    def showEvent(self, event: QEvent) -> None:
        self.follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.follow()

    def paint(self, painter: QPainter) -> None:
        top = self.verticalScrollBar().value() + self.dirty.top()
        height = self._tile.height()
        end = ((top + self.dirty.height() - 1) // height + 1) * self.across
        self.paint_tiles(painter, range(top // height * self.across, min(end, self.count())))
        if (index := self.current()) >= 0:
            self.outline(painter, self.tile(index))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.index_at(event.position().toPoint())
        if index >= 0 and event.button() == Qt.MouseButton.LeftButton:
            self.pick(index, event.modifiers())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page = max(1, self.viewport().height() // self._tile.height())
        step = key_step(event.key(), page, self.count())
        if not step or not self.count():
            event.ignore()
            return
        index = self.current() + step[0] * self.across + step[1] if self.current() >= 0 else 0
        self.pick(min(max(index, 0), self.count() - 1), event.modifiers() & Keys.ShiftModifier)
