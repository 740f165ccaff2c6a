"""A page of the sweep view: crops with guesses to correct. It always fits, and never scrolls."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPixmap

from annotator.common.arrays import Box, Floats, Ints
from annotator.labels.fields.field import NOT_THIS
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.tables import NONE
from annotator.labels.views.option_offer import OptionOffer
from annotator.project.questions import PAGE_SIZE, SweepPage
from annotator.ui.guided.tile_layout import HEADER, block_layout, grid_layout
from annotator.ui.state import Document, Pictures
from annotator.ui.state.explain import row_caption
from annotator.ui.widgets.cell_painter import draw_chosen, draw_guess
from annotator.ui.widgets.theme import ACCENT, ANSWER_COLOURS, ESTIMATE, draw_cell, faded
from annotator.ui.widgets.tiles import (
    CENTRED_TEXT,
    Key,
    Keys,
    PaintedView,
    draw_text,
    draw_thumbnail,
    fitted,
    key_step,
)

STRIP = 20
NO_OPTION = {OPEN: "open", CANNOT_TELL: "can't tell", NOT_THIS: "not this one"}

HELP = "Click, drag or Space flips a wrong guess · Z enlarges · U can't tell · L finds more like it"

CHOICE_HELP = "Click or Space selects strays, then a digit or E gives their option · Z enlarges"
UNGUESSED = "These look alike. Press their option's key, or select the strays first."


class Marking(NamedTuple):
    """One step of undo on a page: a mark that was given to some crops."""

    places: list[int]
    value: int


class SweepTiles(PaintedView):
    """One page of crops, each with a mark that starts as the model's guess.

    A click flips a yes or no. On a page for a choice it selects, and a digit gives the option.
    """

    changed = Signal()
    enlarge = Signal()
    full_page = PAGE_SIZE
    aspect = 1.0

    def __init__(self, document: Document, pictures: Pictures) -> None:
        super().__init__("Page of crops")
        self._document = document
        self._pictures = pictures
        self._dragged: bool | None = None
        """What a drag turns crops to: yes or selected, or the opposite."""
        self._pointer = QPointF()
        self.offer: OptionOffer | None = None
        self.empty_text = ""
        self.show_page(None)
        for bar in (self.setHorizontalScrollBarPolicy, self.setVerticalScrollBarPolicy):
            bar(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        pictures.thumbnail_ready.connect(self.repaint_soon)

    def show_page(self, page: SweepPage | None) -> None:
        self.page = page
        self.choice = self._document.labels.fields[page.key] if page and page.blocks else None
        """The field that the page is about, if that is a choice."""
        self._blocks = np.repeat(np.arange(len(page.blocks)), page.blocks) if page else np.arange(0)
        self.current = 0
        self.marks = page.guesses.copy() if page else np.zeros(0, np.int8)
        self.touched = np.zeros(len(self.marks), bool)
        self.selected = np.zeros(len(self.marks), bool)
        self.markings: list[Marking] = []
        self.seen = np.zeros(len(self.marks), bool)
        """Whether each crop has been on screen. Only those guesses can be confirmed."""
        self.arrange()
        self._changed()

    def place(self, index: int) -> tuple[int, Box | None]:
        """The image, and the part of it that the crop at `index` shows."""
        return self.box(index)

    def box(self, index: int) -> tuple[int, Box | None]:
        """The image and box of the item at `index`."""
        if not self.page:
            return NONE, None
        return self._document.labels.place(self.page.what, self.page.rows[index])

    @property
    def loading(self) -> bool:
        """Whether some readable crop has not been on screen yet."""
        images = (self.place(index)[0] for index in np.flatnonzero(~self.seen).tolist())
        return any(image != NONE and image not in self._pictures.problems for image in images)

    # Marking

    def mark(self, value: int) -> None:
        """Take Y, N, U or Del. For a choice, the first two are about each crop's guess."""
        if not self.page:
            return
        places = self._targets()
        if self.choice and value in (YES, NO):
            guesses = self.page.guesses[places]
            marks = np.where((guesses == OPEN) | (value == YES), guesses, NOT_THIS)
            for mark in np.unique(marks[marks != OPEN]).tolist():
                self._give(Marking(places[marks == mark].tolist(), mark))
        else:
            self._give(Marking(places.tolist(), value))
        if self.choice:
            self._move_on()

    def choose(self, value: int) -> None:
        """Give an option to the selected crops, or else to the current one.

        In a cluster, an unmarked crop gives the option to the other unmarked ones too.
        """
        if not self.page:
            return
        places = self._targets()
        unmarked = (self.marks == OPEN) & ~self.touched
        in_block = self._blocks == self._blocks[self.current]
        if self.page.alike and not self.selected.any() and unmarked[self.current]:
            places = np.flatnonzero(unmarked & in_block)
        self._give(Marking(places.tolist(), value))
        had_no_guess = unmarked[places].any()
        unmarked[places] = False
        if had_no_guess and unmarked.any():
            rest = unmarked & in_block
            self.current = int(np.argmax(rest if rest.any() else unmarked))
            self.deselect()
        else:
            self._move_on()

    def flip(self) -> None:
        if self.page:
            self._turn(self.current, not self._is_on(self.current))

    def deselect(self) -> None:
        self.selected[:] = False
        self._changed()

    def _is_on(self, index: int) -> bool:
        return bool(self.selected[index] if self.choice else self.marks[index] == YES)

    def _turn(self, index: int, is_on: bool) -> None:
        """Select or deselect a choice's crop, or mark any other yes or no."""
        self.current = index
        if self.choice:
            self.selected[index] = is_on
            self._changed()
        else:
            self.mark(YES if is_on else NO)

    def _targets(self) -> Ints:
        return np.flatnonzero(self.selected) if self.selected.any() else np.array([self.current])

    def _move_on(self) -> None:
        if not self.selected.any():
            self.current = min(self.current + 1, len(self.marks) - 1)
        self.deselect()

    def select_all(self) -> None:
        """Select the current crop's block."""
        if self.choice:
            self.selected |= self._blocks == self._blocks[self.current]
            self._changed()

    def _give(self, marking: Marking) -> None:
        self.marks[marking.places] = marking.value
        self.touched[marking.places] = True
        self.markings.append(marking)
        self._changed()

    def restore(self, markings: list[Marking]) -> None:
        """Reset the page to its guesses, and give it these marks again."""
        self.show_page(self.page)
        for marking in markings:
            self.current = marking.places[-1]
            self._give(marking)

    def _changed(self) -> None:
        self.repaint_soon()
        self.changed.emit()

    def hint(self) -> str:
        return "" if self.page else self.empty_text

    # Geometry

    def arrange(self) -> None:
        room = self.viewport().size()
        if self.page and self.page.blocks:
            self._rects = block_layout(self.page.blocks, room, STRIP)
        else:
            self._rects = grid_layout(len(self.marks), room, STRIP, self.full_page, self.aspect)
        self.repaint_soon()

    def tile(self, index: int) -> QRect:
        return self._rects[index]

    def _lines_away(self, lines: int) -> int:
        if not self.choice:
            return self.current + lines * sum(rect.top() == 0 for rect in self._rects)
        tops = sorted({rect.top() for rect in self._rects})
        here = self._rects[self.current]
        top = tops[min(max(tops.index(here.top()) + lines, 0), len(tops) - 1)]
        line = [index for index, rect in enumerate(self._rects) if rect.top() == top]
        return min(line, key=lambda index: abs(self._rects[index].left() - here.left()))

    def _index_at(self, point: QPoint) -> int:
        return next((i for i in range(len(self.marks)) if self.tile(i).contains(point)), -1)

    def tip_at(self, point: QPoint) -> str:
        if not self.page or (index := self._index_at(point)) < 0:
            return ""
        return row_caption(self._document.labels, self.page.what, self.page.rows[index])

    # Painting

    def paint(self, painter: QPainter) -> None:
        self._paint_headings(painter)
        pictures = self._pictures
        for index in reversed(range(len(self.marks))):
            image = self.place(index)[0]
            crop = self._pixmap(index)
            self.seen[index] |= crop is not None
            problem = "no image" if image == NONE else pictures.problems.get(image, "")
            self._paint_tile(painter, index, crop, problem)
        if self.page:
            self.outline(painter, self.tile(self.current))

    def _pixmap(self, index: int) -> QPixmap | None:
        return self._pictures.thumbnail(*self.place(index))

    def _paint_boxes(
        self,
        painter: QPainter,
        index: int,
        crop: QPixmap,
        boxes: Floats,
        pen: QPen,
        names: Sequence[str] = (),
    ) -> None:
        """Draw some boxes of a tile's picture over its crop."""
        image, part = self.place(index)
        whole = QRectF(0, 0, *self._pictures.sizes[image])
        shown = QRectF(*part).intersected(whole) if part else whole
        target = QRectF(fitted(crop, self.tile(index).adjusted(7, 7, -7, -3 - STRIP)))
        scale = target.width() / max(shown.width(), 1)
        painter.save()
        painter.setClipRect(target.adjusted(-1, -1, 1, 1))
        for rect, name in zip_longest((QRectF(*box) for box in boxes.tolist()), names):
            corner = target.topLeft() + (rect.topLeft() - shown.topLeft()) * scale
            for own in (QPen(QColor("black"), pen.width()), pen):
                painter.setPen(own)
                painter.drawRect(QRectF(corner, rect.size() * scale))
            if name:
                plate = QRectF(corner, self.fontMetrics().size(0, f" {name} ").toSizeF())
                painter.fillRect(plate, pen.color())
                painter.setPen(QColor("black"))
                painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, name)
        painter.restore()

    def _paint_headings(self, painter: QPainter) -> None:
        painter.save()
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        for first in np.flatnonzero(np.diff(self._blocks, prepend=-1)).tolist():
            tile = self.tile(first)
            width = tile.width() * (1 + int((self._blocks == self._blocks[first]).sum()))
            line = QRect(tile.left() + 4, tile.top() - HEADER, width - 8, HEADER)
            draw_text(painter, line & self.viewport().rect(), self._heading(first))
        painter.restore()

    def _heading(self, first: int) -> str:
        guess = int(self.page.guesses[first]) if self.page else OPEN
        if guess == OPEN:
            return UNGUESSED if self.page and self.page.alike else "No guess yet"
        key = self.offer.key_of(guess) if self.offer else ""
        return f"{key}   {self._name(guess)}?".lstrip()

    def _paint_tile(
        self, painter: QPainter, index: int, crop: QPixmap | None, problem: str
    ) -> None:
        rect = self.tile(index).adjusted(3, 3, -3, -3)
        mark = int(self.marks[index])
        touched = self.touched[index]
        colour = ACCENT if self.choice else ANSWER_COLOURS[YES] if touched else ESTIMATE
        plain = faded(self.palette().text().color(), 0.07)
        painter.fillRect(rect, colour if self._is_on(index) else plain)
        margins = (5, 5, -5, -STRIP - 2) if self.choice else (4, 4, -4, -STRIP)
        draw_thumbnail(painter, rect.adjusted(*margins), crop, problem)
        strip = QRect(rect.left(), rect.bottom() - STRIP + 2, rect.width(), STRIP - 1)
        if self.choice:
            painter.fillRect(strip, self.palette().base())
        name = self._name(mark)
        if mark < 0:
            painter.drawText(strip, CENTRED_TEXT, "" if self.choice and mark == OPEN else name)
        elif self.choice and touched:
            draw_chosen(painter, strip, name)
        elif self.choice and self.page:
            draw_guess(painter, strip, name, self.page.estimates[index])
        elif touched:
            draw_cell(painter, strip, mark, 0)
        else:
            painter.save()
            if mark == YES:
                painter.setPen(Qt.GlobalColor.black)
            painter.drawText(strip, CENTRED_TEXT, f"{name}?")
            painter.restore()

    def _name(self, mark: int) -> str:
        options = self.choice.options if self.choice else ("no", "yes")
        return options[mark] if mark >= 0 else NO_OPTION[mark]

    # Input

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged = None
        self._pointer = event.position()
        if (index := self._index_at(event.position().toPoint())) < 0:
            return
        self.current = index
        if event.button() == Qt.MouseButton.LeftButton:
            self.flip()
            self._dragged = self._is_on(index)
        else:
            self._changed()
            self.enlarge.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """A drag does to the tiles that it crosses what it did to the first."""
        if self._dragged is None or not event.buttons():
            return
        # A quick drag reports only a few of the points on its way.
        path = QLineF(self._pointer, event.position())
        self._pointer = event.position()
        for share in np.linspace(0, 1, int(path.length()) // 20 + 2):
            if (index := self._index_at(path.pointAt(share).toPoint())) not in (-1, self.current):
                self._turn(index, self._dragged)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.page or not (step := key_step(event.key(), PAGE_SIZE, PAGE_SIZE)):
            event.ignore()
            return
        index = min(max(self._lines_away(step[0]) + step[1], 0), len(self.marks) - 1)
        if event.key() in (Key.Key_Home, Key.Key_End):
            index = 0 if event.key() == Key.Key_Home else len(self.marks) - 1
        if event.modifiers() & Keys.ShiftModifier and self.choice:
            self.selected[min(self.current, index) : max(self.current, index) + 1] = True
        elif event.modifiers() & Keys.ShiftModifier:
            self._give(Marking([index], int(self.marks[self.current])))
        self.current = index
        self._changed()

    def describe(self) -> str:
        """A line on the page's state and its keys."""
        if count := int(self.selected.sum()):
            return f"{count} selected: press their option's key · Esc deselects"
        if self.choice:
            return CHOICE_HELP
        return f"{(self.marks == YES).sum()} of {len(self.marks)} marked yes · {HELP}"

    def describe_current(self) -> str:
        key = "a digit changes that" if self.choice else "Space flips"
        return f"{self._current_name()} is marked {self._name(self.marks[self.current])} · {key}"

    def _current_name(self) -> str:
        return f"Crop {self.current + 1}"
