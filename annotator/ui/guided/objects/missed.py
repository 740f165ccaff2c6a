"""The last step of a review: pages of whole pictures with their boxes, to find what has none."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from annotator.common.arrays import Ints
from annotator.common.wording import first_few
from annotator.labels.edits.shape_operations import look_over
from annotator.labels.kinds import TAGS
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.suggestions import not_looked_over
from annotator.labels.tables import NONE
from annotator.project.questions import SweepPage
from annotator.ui.guided.page_view import PageView
from annotator.ui.guided.question_bar import key_button
from annotator.ui.guided.sweep_tiles import SweepTiles
from annotator.ui.state import Document, Pictures, Selection
from annotator.ui.widgets.basic import column, row

PICTURES_A_PAGE = 12
SIDE = 480
HELP = "Click or Space marks a picture on which a box is missing · B draws it now · Z enlarges"


class BoxedPictures(SweepTiles):
    full_page = PICTURES_A_PAGE
    aspect = 4 / 3

    def describe(self) -> str:
        return HELP

    def _name(self, mark: int) -> str:
        return {YES: "one is missing", NO: "complete"}.get(mark, "for later")

    def _current_name(self) -> str:
        return "This picture"

    def _pixmap(self, index: int) -> QPixmap | None:
        return self._pictures.thumbnail(self.place(index)[0], None, SIDE)

    def _paint_tile(
        self, painter: QPainter, index: int, crop: QPixmap | None, problem: str
    ) -> None:
        super()._paint_tile(painter, index, crop, problem)
        labels = self._document.labels
        rows = labels.items.on(self.place(index)[0])
        rows = rows[np.isfinite(labels.items.x[rows])]
        if crop:
            names = labels.category_names(rows).tolist()
            pen = QPen(QColor("yellow"), 2)
            self._paint_boxes(painter, index, crop, labels.items.boxes()[rows], pen, names)


class MissedObjects(PageView):
    box_wanted = Signal()
    """Sent when a box is to be drawn on the selected picture."""
    ran_out = Signal()

    def __init__(self, document: Document, selection: Selection, pictures: Pictures) -> None:
        super().__init__(document, pictures, BoxedPictures(document, pictures))
        self._selection = selection
        self.is_skipped = False
        self._postponed: list[int] = []
        self._to_draw_on: list[int] = []
        self._drawn_on = NONE, 0
        """The picture that was opened last, and how many items it had then."""
        skip = key_button("Skip this step", "Q", "Quality will say that nobody looked", self.skip)
        record = key_button("Record page", "Enter", "Then draw what is missing", self.confirm)
        self._bottom.addLayout(row(skip, record))
        self.setLayout(column(self.title, (self._layers, 1), self._bottom, margin=6))

    def pictures_left(self) -> Ints:
        images = np.intersect1d(
            not_looked_over(self._document.labels), self._selection.shown_images
        )
        return np.setdiff1d(images[~self._pictures.unreadable()[images]], self._postponed)

    def begin(self) -> None:
        self._recorded.clear()
        self._show(self.pictures_left())

    def end(self) -> None:
        self.tiles.show_page(None)

    def answer(self, value: int) -> None:
        self.tiles.mark(OPEN if value == CANNOT_TELL else value)

    def confirm(self) -> None:
        """Record the complete pictures, and open the first on which something is missing."""
        tiles = self.tiles
        if not (page := tiles.page) or not self.is_ready:
            return
        is_complete = (tiles.marks == NO) & tiles.seen
        if is_complete.any():
            if not self._document.do(look_over, page.rows[is_complete]):
                return
            self._recorded.record((partial(self._show, page.rows), tiles.markings))
        self._postponed += page.rows[~is_complete & (tiles.marks != YES)].tolist()
        self._to_draw_on = page.rows[tiles.marks == YES].tolist()
        if self.needs_page():
            self._show(self.pictures_left())

    def needs_page(self) -> bool:
        """Go on: to the next picture that was marked, or to the end. True if a page is next.

        A picture that has been given a box since it was opened is complete.
        """
        image, count = self._drawn_on
        self._drawn_on = NONE, 0
        if image != NONE and self._boxes_on(image) > count:
            self._document.do(look_over, np.array([image]))
        if self._to_draw_on:
            self._open(self._to_draw_on.pop(0))
            return False
        if not (has_more := len(self.pictures_left()) > 0):
            self.ran_out.emit()
        return has_more

    def skip(self) -> None:
        self.is_skipped = True
        self.ran_out.emit()

    def fix_box(self) -> None:
        """Open the current picture, to draw on it."""
        if page := self.tiles.page:
            self._open(int(page.rows[self.tiles.current]))

    def _open(self, image: int) -> None:
        self._drawn_on = image, self._boxes_on(image)
        self.finished.emit()
        self._selection.show_image(image)
        self.box_wanted.emit()

    def _boxes_on(self, image: int) -> int:
        items = self._document.labels.items
        return int(np.isfinite(items.x[items.on(image)]).sum())

    def _show(self, images: Ints) -> None:
        rows = images[:PICTURES_A_PAGE]
        page = SweepPage(TAGS, NONE, rows, np.full(len(rows), NO, np.int8), np.zeros(len(rows)))
        self.closeup.hide()
        self.tiles.show_page(page if len(rows) else None)
        self.tiles.setFocus()
        kinds = self._document.labels.categories
        wanted = first_few(kinds.name[kinds.live()].tolist(), 6) or "an object"
        self.title.say(
            f"Is a box missing for {wanted}? Pictures left: {len(self.pictures_left()):,}"
        )
