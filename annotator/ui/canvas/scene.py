"""What the drawing tools share: the picture, its items' outlines, and the category for new ones."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Signal
from PySide6.QtWidgets import QWidget

from annotator.labels.edits import shape_operations
from annotator.labels.edits.operations import set_categories
from annotator.labels.records import How
from annotator.labels.tables import NONE
from annotator.project.pictures import Outline, Size
from annotator.ui.canvas.viewpoint import Viewpoint
from annotator.ui.state.document import Document
from annotator.ui.state.notices import Notices
from annotator.ui.state.pictures import Pictures
from annotator.ui.state.selection import Selection

REACH = 6


@dataclass(eq=False)
class CanvasScene(QObject):
    """Gives the tools what they edit. Points and outlines are in the picture's pixels."""

    changed = Signal()
    """Sent when a tool has something new to show."""
    category_changed = Signal()
    category_wanted = Signal()
    """Sent when the selected shape is new, and lacks a category."""

    canvas: QWidget
    document: Document
    selection: Selection
    pictures: Pictures
    notices: Notices

    def __post_init__(self) -> None:
        super().__init__(self.canvas)
        self.viewpoint = Viewpoint(self.canvas, self.bounds)
        self.category = ""
        self._last_drawn = NONE, ""
        self.document.edited.connect(self._follow_category)

    @property
    def size(self) -> Size:
        return self.pictures.sizes.get(self.selection.image, (1, 1))

    @property
    def pixel(self) -> float:
        """The size of one of the screen's pixels."""
        return 1 / self.viewpoint.transform().determinant() ** 0.5

    @property
    def reach(self) -> float:
        """How near the pointer must be to grab a handle or an edge."""
        return REACH * self.pixel

    def bounds(self) -> QRectF:
        return QRectF(QPointF(), QSizeF(*self.size))

    def inside(self, point: QPointF) -> tuple[float, float]:
        """The nearest point of the picture."""
        width, height = self.size
        return min(max(point.x(), 0), width), min(max(point.y(), 0), height)

    def outline(self, item: int) -> Outline | None:
        """None for a whole picture, or for no item."""
        items = self.document.labels.items
        box = items.box(item) if item != NONE and not items.removed[item] else None
        return box and (box, items.shape[item])

    def item_at(self, point: QPointF) -> int:
        """The smallest item under a point, or NONE."""
        items = self.document.labels.items
        rects = {
            item: QRectF(*box) if (box := items.box(item)) else self.bounds()
            for item in items.on(self.selection.image).tolist()
        }
        under = [item for item, rect in rects.items() if rect.contains(point)]
        return min(under, key=lambda item: rects[item].width() * rects[item].height(), default=NONE)

    def set_category(self, name: str) -> None:
        if name.strip() != self.category:
            self.category = name.strip()
            self.category_changed.emit()

    def add(self, outline: Outline) -> int:
        return self.add_to(self.selection.image, outline, self.category)

    def ask_for_category(self) -> None:
        """For the newest shape, unless shapes here go without: there are some, and no category."""
        labels = self.document.labels
        is_first = np.count_nonzero(~np.isnan(labels.items.x[labels.items.live()])) == 1
        if not self.category and (is_first or len(labels.categories.live())):
            self.category_wanted.emit()
            self.notices.flash("What is it? Type its category, and press Enter.", 8000)

    def name_newest_shape(self) -> None:
        """Give it the category for new shapes, if it is still selected and has none."""
        item = self._last_drawn[0]
        is_nameless = self.outline(item) and not self._category_of(item)
        if self.category and is_nameless and item == self.selection.items.current:
            self.document.do(set_categories, np.array([item]), [self.category], How.TICKED)

    def add_to(self, image: int, outline: Outline, category: str) -> int:
        """Make an item, and select it if it is on screen. Returns it, or NONE."""
        if not self.document.do(shape_operations.draw_item, image, *outline, category):
            return NONE
        item = len(self.document.labels.items) - 1
        self._last_drawn = item, self._category_of(item)
        if image == self.selection.image:
            self.selection.reveal(item)
        return item

    def reshape(self, item: int, outline: Outline) -> None:
        self.document.do(shape_operations.reshape_item, item, *outline)

    def _category_of(self, item: int) -> str:
        labels = self.document.labels
        return labels.category_names(np.array([item]))[0] if self.outline(item) else ""

    def _follow_category(self) -> None:
        """When the newest shape is given a category, use it for the next shapes too."""
        item, before = self._last_drawn
        if (name := self._category_of(item)) not in ("", before):
            self._last_drawn = item, name
            self.set_category(name)
