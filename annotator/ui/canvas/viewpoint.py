"""Which part of a picture a widget shows."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QWidget

from annotator.common.arrays import Box

MAX_ZOOM = 40.0
MARGIN = 4
FRAMED = 0.45
"""The share of the widget that a framed box takes, at least."""


class Viewpoint:
    """The zoom and pan of a picture in a widget."""

    def __init__(self, widget: QWidget, bounds: Callable[[], QRectF]) -> None:
        self._widget = widget
        self.bounds = bounds
        self._zoom = 1.0
        self._centre = QPointF(0.5, 0.5)
        self._degrees = 0

    @property
    def zoomed(self) -> bool:
        return self._zoom > 1

    def transform(self) -> QTransform:
        """The transform from image pixels to the widget's."""
        width = self.bounds().width()
        height = self.bounds().height()
        room = QRectF(self._widget.rect())
        turned = QTransform().rotate(self._degrees).mapRect(self.bounds())
        scale = self._zoom * min(
            (room.width() - 2 * MARGIN) / turned.width(),
            (room.height() - 2 * MARGIN) / turned.height(),
        )
        view = QTransform().translate(room.center().x(), room.center().y()).scale(scale, scale)
        view.rotate(self._degrees)
        return view.translate(-self._centre.x() * width, -self._centre.y() * height)

    def on_image(self, point: QPointF) -> QPointF:
        """A point of the widget, in image pixels."""
        return self.transform().inverted()[0].map(point)

    def turn(self) -> None:
        """A quarter turn clockwise, for this picture and the next."""
        self._degrees = (self._degrees + 90) % 360
        self.fit()

    def straighten(self) -> None:
        self._degrees = 0
        self.fit()

    def fit(self) -> None:
        self._set_view(1.0, QPointF(0.5, 0.5))

    def pan(self, by: QPointF) -> None:
        step = self.on_image(by) - self.on_image(QPointF())
        x = self._centre.x() - step.x() / self.bounds().width()
        y = self._centre.y() - step.y() / self.bounds().height()
        self._set_view(self._zoom, QPointF(min(max(x, 0), 1), min(max(y, 0), 1)))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        about = about or QRectF(self._widget.rect()).center()
        held = self.on_image(about)
        self._zoom = min(max(self._zoom * factor, 1.0), MAX_ZOOM)
        self.pan(about - self.transform().map(held))
        if not self.zoomed:
            self.fit()

    def frame(self, box: Box) -> None:
        """Zoom in on a box if it would be too small to judge, and otherwise fit the picture."""
        self.fit()
        rect = QRectF(*box)
        bounds = self.bounds()
        room = self._widget.size()
        shown = self.transform().mapRect(rect)
        centre = rect.center()
        share = max(shown.width() / room.width(), shown.height() / room.height(), 0.05)
        if share < FRAMED:
            place = QPointF(centre.x() / bounds.width(), centre.y() / bounds.height())
            zoom = FRAMED / share
            whole = self.transform().mapRect(bounds)
            # As much of the picture as there is fills the widget.
            shares = room.width() / whole.width(), room.height() / whole.height()
            order = -1 if self._degrees % 180 else 1
            across, down = (min(own / (2 * zoom), 0.5) for own in shares[::order])
            x = min(max(place.x(), across), 1 - across)
            y = min(max(place.y(), down), 1 - down)
            self._set_view(zoom, QPointF(x, y))

    def _set_view(self, zoom: float, centre: QPointF) -> None:
        """Set the zoom and the centre, which is in shares of the picture's width and height."""
        self._zoom = zoom
        self._centre = centre
        self._widget.update()
