"""A page of the sweep view for a choice: crops in blocks, of which a person selects the strays."""

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPixmap

from annotator.common.arrays import Ints
from annotator.labels.fields.field import NOT_THIS, Field
from annotator.labels.records import CANNOT_TELL, NO, OPEN, YES
from annotator.labels.views.option_offer import OptionOffer
from annotator.project.questions import SweepPage
from annotator.ui.guided.block_layout import HEADER, block_layout
from annotator.ui.guided.sweep_tiles import STRIP, Marking, SweepTiles
from annotator.ui.widgets.cell_looks import draw_chosen, draw_guess
from annotator.ui.widgets.theme import ACCENT, faded
from annotator.ui.widgets.tiles import CENTRED_TEXT, draw_text, draw_thumbnail

HELP = "Click or Space selects strays, then a digit or E gives their option · Z enlarges"
UNGUESSED = "These look alike. Press their option's key, or select the strays first."


class ChoiceTiles(SweepTiles):
    """Each block stands under its option's name and key. No crop moves once it is shown."""

    field: Field
    offer: OptionOffer | None = None

    def show_page(self, page: SweepPage | None) -> None:
        self.selected = np.zeros(len(page.rows) if page else 0, bool)
        self._blocks = np.repeat(np.arange(len(page.blocks)), page.blocks) if page else np.arange(0)
        self._rects: list[QRect] = []
        if page:
            self.field = self._document.labels.fields[page.key]
        super().show_page(page)
        self.arrange()

    def mark(self, value: int, index: int | None = None) -> None:
        """Take Y, N, U or Del. The first two are about each crop's guess."""
        if not self.page:
            return
        places = self._targets()
        guesses = self.page.guesses[places]
        if value == YES:
            for guess in np.unique(guesses[guesses != OPEN]).tolist():
                self._give(Marking(places[guesses == guess].tolist(), guess))
        elif value != NO:
            self._give(Marking(places.tolist(), value))
        elif (guesses != OPEN).any():
            self._give(Marking(places[guesses != OPEN].tolist(), NOT_THIS))
        self._move_on()

    def choose(self, value: int) -> None:
        """Give an option to the selected crops, or else to the current one.

        In a block of like-looking crops, an unmarked crop takes the other unmarked ones along.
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
        """Select the current crop, or deselect it."""
        if self.page:
            self.selected[self.current] ^= True
            self._changed()

    def select_all(self) -> None:
        """Select the current crop's block."""
        if self.page:
            self.selected |= self._blocks == self._blocks[self.current]
            self._changed()

    def deselect(self) -> None:
        self.selected[:] = False
        self._changed()

    def describe(self) -> str:
        count = int(self.selected.sum())
        return f"{count} selected: press their option's key · Esc deselects" if count else HELP

    def describe_current(self) -> str:
        return f"is marked {self._name(self.marks[self.current]) or 'open'} · a digit changes that"

    def _targets(self) -> Ints:
        return np.flatnonzero(self.selected) if self.selected.any() else np.array([self.current])

    def _move_on(self) -> None:
        if not self.selected.any():
            self.current = min(self.current + 1, len(self.marks) - 1)
        self.deselect()

    def _name(self, mark: int) -> str:
        others = {OPEN: "", CANNOT_TELL: "can't tell", NOT_THIS: "not this one"}
        return self.field.options[mark] if mark >= 0 else others[mark]

    # Geometry

    def arrange(self) -> None:
        self._rects = (
            block_layout(self.page.blocks, self.viewport().size(), STRIP) if self.page else []
        )
        self.repaint_soon()

    def tile(self, index: int) -> QRect:
        return self._rects[index]

    def _lines_away(self, lines: int) -> int:
        tops = sorted({rect.top() for rect in self._rects})
        here = self._rects[self.current]
        top = tops[min(max(tops.index(here.top()) + lines, 0), len(tops) - 1)]
        line = [index for index, rect in enumerate(self._rects) if rect.top() == top]
        return min(line, key=lambda index: abs(self._rects[index].left() - here.left()))

    # Pointing

    def _click(self) -> int:
        self.flip()
        return int(self.selected[self.current])

    def _drag_over(self, index: int) -> None:
        self.current = index
        self.selected[index] = bool(self._painting)
        self._changed()

    def _extend_to(self, index: int) -> None:
        self.selected[min(self.current, index) : max(self.current, index) + 1] = True

    # Painting

    def paint(self, painter: QPainter) -> None:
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
        super().paint(painter)

    def _heading(self, first: int) -> str:
        guess = int(self.page.guesses[first]) if self.page else OPEN
        if guess == OPEN:
            return UNGUESSED if self.page and self.page.alike else "No guess yet"
        keyed = self.offer.shown if self.offer and self.offer.has_digits else []
        key = f"{keyed.index(guess) + 1}   " if guess in keyed else ""
        return f"{key}{self._name(guess)}?"

    def _paint_tile(
        self, painter: QPainter, index: int, crop: QPixmap | None, problem: str
    ) -> None:
        rect = self.tile(index).adjusted(3, 3, -3, -3)
        mark = int(self.marks[index])
        plain = faded(self.palette().text().color(), 0.07)
        painter.fillRect(rect, ACCENT if self.selected[index] else plain)
        draw_thumbnail(painter, rect.adjusted(5, 5, -5, -STRIP - 2), crop, problem)
        strip = QRect(rect.left(), rect.bottom() - STRIP + 2, rect.width(), STRIP - 1)
        painter.fillRect(strip, self.palette().base())
        if mark < 0:
            painter.drawText(strip, CENTRED_TEXT, self._name(mark))
        elif self.touched[index]:
            draw_chosen(painter, strip, self._name(mark))
        elif self.page:
            draw_guess(painter, strip, self._name(mark), self.page.estimates[index])
