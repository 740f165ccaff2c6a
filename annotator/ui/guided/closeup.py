"""One item, large, in its image."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

from annotator.common.arrays import Box
from annotator.labels.tables import NONE
from annotator.ui.state import Pictures
from annotator.ui.widgets.theme import ACCENT, BACKDROP, ON_BACKDROP
from annotator.ui.widgets.tiles import CENTRED_TEXT

# How many times its own size is shown around a small box.
CONTEXT = 3.0


class Closeup(QWidget):
    """Shows one item enlarged and outlined, with some of the image around it."""

    def __init__(self, pictures: Pictures, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("The item in its image")
        self._pictures = pictures
        self.place: tuple[int, Box | None] = NONE, None
        pictures.picture_ready.connect(self.update)

    def show_place(self, image: int, box: Box | None) -> None:
        self.place = image, box
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        image, box = self.place
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKDROP)
            if not (pixmap := self._pictures.picture(image)):
                painter.setPen(ON_BACKDROP)
                painter.drawText(self.rect(), CENTRED_TEXT, self._pictures.problems.get(image, ""))
                return
            shown = whole = QRectF(QPointF(), QSizeF(*self._pictures.sizes[image]))
            if box:
                around = QRectF(QPointF(), QSizeF(1, 1) * CONTEXT * max(*box[2:], 30))
                around.moveCenter(QRectF(*box).center())
                shown = around.intersected(whole) if around.intersects(whole) else whole
            scale = min(self.width() / shown.width(), self.height() / shown.height())
            view = QTransform().translate(self.width() / 2, self.height() / 2).scale(scale, scale)
            view.translate(-shown.center().x(), -shown.center().y())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(view.mapRect(whole), pixmap, QRectF(pixmap.rect()))
            for colour, width in ((QColor(Qt.GlobalColor.black), 5), (ACCENT, 3)) if box else ():
                painter.setPen(QPen(colour, width))
                painter.drawRect(view.mapRect(QRectF(*box or ())))
