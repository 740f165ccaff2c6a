"""A page of the sweep view: crops with marks to flip. It always fits, and never scrolls."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPixmap

from annotator.common.arrays import Box
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.tables import NONE
from annotator.project.questions import PAGE_SIZE, SweepPage
from annotator.ui.state import Document, Pictures
from annotator.ui.state.explain import row_caption
from annotator.ui.widgets.theme import ANSWER_COLOURS, ESTIMATE, draw_cell, faded
from annotator.ui.widgets.tiles import (
    CENTRED_TEXT,
    Key,
    Keys,
    PaintedView,
    draw_thumbnail,
    key_step,
)

STRIP = 20
GUESSES = {YES: "yes?", NO: "no?", OPEN: "open", CANNOT_TELL: "can't tell"}

HELP = "Click, drag or Space flips a wrong guess · Z enlarges · U can't tell · L finds more like it"


class Marking(NamedTuple):
    """One step of undo on a page: a mark that was given to some crops."""

    places: list[int]
    value: int


class SweepTiles(PaintedView):
    """One page of crops, each with a mark that starts as the model's guess."""

    changed = Signal()
    enlarge = Signal()

    def __init__(self, document: Document, pictures: Pictures) -> None:
        super().__init__("Page of crops")
        self._document = document
        self._pictures = pictures
        self._painting = OPEN
        self._pointer = QPointF()
        self.excuse = ""
        self.show_page(None)
        for bar in (self.setHorizontalScrollBarPolicy, self.setVerticalScrollBarPolicy):
            bar(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        pictures.thumbnail_ready.connect(self.repaint_soon)

    def show_page(self, page: SweepPage | None) -> None:
        self.page = page
        self.current = 0
        self.marks = page.guesses.copy() if page else np.zeros(0, np.int8)
        self.touched = np.zeros(len(self.marks), bool)
        self.flips: list[Marking] = []
        self.seen = np.zeros(len(self.marks), bool)
        """Whether each crop has been on screen. Only those guesses can be confirmed."""
        self._changed()

    def place(self, index: int) -> tuple[int, Box | None]:
        """The image and box of the crop at `index`."""
        if not self.page:
            return NONE, None
        return self._document.labels.place(self.page.what, self.page.rows[index])

    @property
    def loading(self) -> bool:
        """Whether some readable crop has not been on screen yet."""
        images = (self.place(index)[0] for index in np.flatnonzero(~self.seen).tolist())
        return any(image != NONE and image not in self._pictures.problems for image in images)

    def mark(self, value: int, index: int | None = None) -> None:
        if self.page:
            self.current = self.current if index is None else index
            self._give(Marking([self.current], value))

    def _give(self, marking: Marking) -> None:
        self.marks[marking.places] = marking.value
        self.touched[marking.places] = True
        self.flips.append(marking)
        self._changed()

    def restore(self, flips: list[Marking]) -> None:
        """Reset the page to its guesses, and give it these marks again."""
        self.show_page(self.page)
        for marking in flips:
            self.current = marking.places[-1]
            self._give(marking)

    def flip(self) -> None:
        if self.page:
            self.mark(NO if self.marks[self.current] == YES else YES)

    def _changed(self) -> None:
        self.repaint_soon()
        self.changed.emit()

    def hint(self) -> str:
        return "" if self.page else self.excuse

    def arrange(self) -> None:
        self.repaint_soon()

    def _shape(self) -> tuple[int, int]:
        """The numbers of tiles across and down that make the pictures largest."""
        width = self.viewport().width()
        height = self.viewport().height()
        shapes = ((across, -(-PAGE_SIZE // across)) for across in range(2, PAGE_SIZE))
        return max(shapes, key=lambda shape: min(width / shape[0], height / shape[1] - STRIP))

    def tile(self, index: int) -> QRect:
        across, down = self._shape()
        width = self.viewport().width() // across
        height = self.viewport().height() // down
        return QRect(index % across * width, index // across * height, width, height)

    def _index_at(self, point: QPoint) -> int:
        return next((i for i in range(len(self.marks)) if self.tile(i).contains(point)), -1)

    def tip_at(self, point: QPoint) -> str:
        if not self.page or (index := self._index_at(point)) < 0:
            return ""
        return row_caption(self._document.labels, self.page.what, self.page.rows[index])

    def paint(self, painter: QPainter) -> None:
        pictures = self._pictures
        for index in reversed(range(len(self.marks))):
            image, box = self.place(index)
            crop = pictures.thumbnail(image, box)
            self.seen[index] |= crop is not None
            problem = "no image" if image == NONE else pictures.problems.get(image, "")
            self._paint_tile(painter, index, crop, problem)
        if self.page:
            self.outline(painter, self.tile(self.current))

    def _paint_tile(
        self, painter: QPainter, index: int, crop: QPixmap | None, problem: str
    ) -> None:
        rect = self.tile(index).adjusted(3, 3, -3, -3)
        mark = int(self.marks[index])
        if mark == YES:
            painter.fillRect(rect, ANSWER_COLOURS[YES] if self.touched[index] else ESTIMATE)
        else:
            painter.fillRect(rect, faded(self.palette().text().color(), 0.07))
        draw_thumbnail(painter, rect.adjusted(4, 4, -4, -STRIP), crop, problem)
        strip = QRect(rect.left(), rect.bottom() - STRIP + 2, rect.width(), STRIP - 1)
        if self.touched[index] and mark in (YES, NO):
            draw_cell(painter, strip, mark, 0)
        else:
            painter.save()
            if mark == YES:
                painter.setPen(Qt.GlobalColor.black)
            painter.drawText(strip, CENTRED_TEXT, GUESSES[mark])
            painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._painting = OPEN
        self._pointer = event.position()
        if (index := self._index_at(event.position().toPoint())) < 0:
            return
        self.current = index
        if event.button() == Qt.MouseButton.LeftButton:
            self._painting = self._click()
        else:
            self._changed()
            self.enlarge.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """A drag does to the tiles that it crosses what it did to the first."""
        if self._painting == OPEN or not event.buttons():
            return
        # A quick drag reports only a few of the points on its way.
        path = QLineF(self._pointer, event.position())
        self._pointer = event.position()
        for share in np.linspace(0, 1, int(path.length()) // 20 + 2):
            if (index := self._index_at(path.pointAt(share).toPoint())) not in (-1, self.current):
                self._drag_over(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.page or not (step := key_step(event.key(), PAGE_SIZE, PAGE_SIZE)):
            event.ignore()
            return
        index = min(max(self._lines_away(step[0]) + step[1], 0), len(self.marks) - 1)
        if event.key() in (Key.Key_Home, Key.Key_End):
            index = 0 if event.key() == Key.Key_Home else len(self.marks) - 1
        if event.modifiers() & Keys.ShiftModifier:
            self._extend_to(index)
        self.current = index
        self._changed()

    def _click(self) -> int:
        """Act on the current crop, and return what a drag from it is to do."""
        self.flip()
        return int(self.marks[self.current])

    def _drag_over(self, index: int) -> None:
        self.mark(self._painting, index)

    def _extend_to(self, index: int) -> None:
        self.mark(int(self.marks[self.current]), index)

    def _lines_away(self, lines: int) -> int:
        return self.current + lines * self._shape()[0]

    def describe(self) -> str:
        """A line on the page's state and its keys."""
        return f"{(self.marks == YES).sum()} of {len(self.marks)} marked yes · {HELP}"

    def describe_current(self) -> str:
        return f"is marked {GUESSES[self.marks[self.current]].rstrip('?')} · Space flips"
