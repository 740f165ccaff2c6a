"""Thumbnails of the images, under the project's filter, each marked with how much is done."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QPainter

from annotator.common.arrays import Ints
from annotator.labels.kinds import TAGS
from annotator.labels.records import OPEN, YES
from annotator.ui.state import Document, LiveEstimates, Pictures, Selection, index_of
from annotator.ui.widgets.theme import ACCENT, ANSWER_COLOURS, draw_cell, faded
from annotator.ui.widgets.tiles import Keys, Tiles, draw_text, draw_thumbnail


class ImageTiles(Tiles):
    """A thumbnail for each image that passes the filter."""

    def __init__(
        self, document: Document, estimates: LiveEstimates, selection: Selection, pictures: Pictures
    ) -> None:
        super().__init__("Images", QSize(104, 104))
        self._document = document
        self._estimates = estimates
        self._pictures = pictures
        self._selection = selection
        selection.moved.connect(self.follow)
        for signal in (pictures.thumbnail_ready, document.edited):
            signal.connect(self.repaint_soon)

    def count(self) -> int:
        return len(self._selection.shown_images)

    def current(self) -> int:
        return index_of(self._selection.shown_images, self._selection.image)

    def pick(self, index: int, keys: Keys) -> None:
        self._selection.pick_image(index, keys)

    def is_selected(self, index: int) -> bool:
        return self._selection.shown_images[index] in self._selection.images

    def select_all(self) -> None:
        self._selection.pick_all_images()

    def hint(self) -> str:
        if self.count():
            return ""
        has_images = len(self._document.labels.images.live())
        return "No image passes the filter." if has_images else "Add images with File ▸ Import."

    def tip_at(self, point: QPoint) -> str:
        if (index := self.index_at(point)) < 0:
            return ""
        image = self._selection.shown_images[index]
        problem = self._pictures.problems.get(image, "")
        done = f"{100 * self.done_shares(np.array([image]))[0]:.0f} % answered"
        return f"{self._document.labels.images.name[image]}\n{problem or done}"

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        pictures = self._pictures
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.setFont(font)
        done = self.done_shares(self._selection.shown_images[visible.start : visible.stop])
        # Backwards, since the newest request for a thumbnail is served first.
        for index in reversed(visible):
            image = int(self._selection.shown_images[index])
            rect = self.tile(index)
            if self.is_selected(index):
                painter.fillRect(rect, faded(ACCENT, 0.45))
            problem = pictures.problems.get(image, "")
            draw_thumbnail(
                painter, rect.adjusted(4, 4, -4, -18), pictures.thumbnail(image), problem
            )
            self._paint_done(painter, rect, done[index - visible.start])
            caption = QRect(rect.left() + 4, rect.bottom() - 17, rect.width() - 8, 16)
            name = self._document.labels.images.name[image].rpartition("/")[2]
            draw_text(painter, caption, name, middle=True)

    def done_shares(self, images: Ints) -> list[float]:
        """For each image, how much of its items' fields is answered, or else of its tags."""
        labels = self._document.labels
        if not len(labels.fields.keys):
            said = self._estimates.cells(TAGS, images, labels.tags.live()).answers != OPEN
            return (said.sum(axis=1) / max(said.shape[1], 1)).tolist()
        table = labels.items
        items = np.flatnonzero(np.isin(table.image, images) & ~table.removed & ~table.excluded)
        by_item = 1 - self._estimates.field_cells(items, labels.fields.keys).askable.mean(axis=1)
        parts = (by_item[table.image[items] == image] for image in images)
        return [float(own.mean()) if len(own) else 0.0 for own in parts]

    def _paint_done(self, painter: QPainter, tile: QRect, share: float) -> None:
        """A bar that grows with the answers, and a tick once nothing is left to ask."""
        bar = QRect(tile.left() + 4, tile.bottom() - 19, tile.width() - 8, 3)
        painter.fillRect(bar, faded(self.palette().text().color(), 0.12))
        bar.setWidth(round(share * bar.width()))
        painter.fillRect(bar, ANSWER_COLOURS[YES].lighter(125))
        if share == 1:
            draw_cell(painter, QRect(tile.right() - 21, tile.top() + 4, 18, 18), YES, np.nan)
