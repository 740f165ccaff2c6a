"""Lists of cells to look at again: likely mistakes, and cells on which people disagree."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize, Signal
from PySide6.QtGui import QPainter

from annotator.common.arrays import Ints
from annotator.common.wording import counted
from annotator.labels.edits import field_answers, operations
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.records import DISPUTED, NO, OPEN, YES, How
from annotator.labels.views.field_cells import AnyCells, FieldCells
from annotator.labels.views.filtering.filter import Filter
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.project.questions import disputed_cells, likely_mistakes
from annotator.ui.guided.question_bar import key_button
from annotator.ui.state import Document, LiveEstimates, Pictures, Selection, Summaries
from annotator.ui.state.explain import estimate_text, explain, opinions
from annotator.ui.widgets.basic import ElidedLabel, SheetChoice, button, column, label, row
from annotator.ui.widgets.cell_painter import CellPainter
from annotator.ui.widgets.docks import LazyPanel, is_on_screen
from annotator.ui.widgets.theme import muted
from annotator.ui.widgets.threads import throttled
from annotator.ui.widgets.tiles import Keys, Tiles, draw_text, draw_thumbnail


class ReviewKind(NamedTuple):
    """Which cells a list holds, and how they are settled."""

    name: str
    empty: str
    find: Callable[[SheetSlice], Ints]
    buttons: list[tuple[str, str, str, Callable[["ReviewTiles"], None]]]
    """Each one's text, key, tip and action."""


MISTAKES = ReviewKind(
    "Likely mistakes",
    "No unchecked answer breaks a rule or looks wrong to the model.",
    likely_mistakes,
    [
        ("Keep", "Enter", "The answer is right", lambda tiles: tiles.settle()),
        (
            "Fix",
            "V",
            "Give the model's answer. A digit chooses another option.",
            lambda tiles: tiles.settle(flip=True),
        ),
    ],
)
DISPUTES = ReviewKind(
    "Disagreements",
    "Nobody disagrees. File ▸ Team ▸ Merge brings in others' work.",
    disputed_cells,
    [
        ("Yes", "Y", "Settle it as yes", lambda tiles: tiles.settle(YES)),
        ("No", "N", "Settle it as no", lambda tiles: tiles.settle(NO)),
    ],
)


class ReviewTiles(Tiles):
    """A tile for each cell to review, with its crop, its answer and why it is listed."""

    picked = Signal()

    def __init__(
        self,
        document: Document,
        estimates: LiveEstimates,
        selection: Selection,
        pictures: Pictures,
        kind: ReviewKind,
    ) -> None:
        super().__init__(kind.name, QSize(300, 84))
        self._document = document
        self._estimates = estimates
        self._selection = selection
        self._pictures = pictures
        self._empty = kind.empty
        self.what: SheetKind = ATTRIBUTES
        self.cells = np.zeros((0, 2), np.int64)
        for signal in (document.edited, pictures.thumbnail_ready):
            signal.connect(self.repaint_soon)
        selection.moved.connect(self._check)

    def count(self) -> int:
        return len(self.cells)

    def hint(self) -> str:
        if self.count():
            return ""
        filtered = self._selection.filter != Filter()
        return "None under the current filter." if filtered else self._empty

    def show_cells(self, what: SheetKind, cells: Ints) -> None:
        self.what = what
        self.cells = cells
        self.verticalScrollBar().setValue(0)
        self.start_again()

    def pick(self, index: int, keys: Keys) -> None:
        if self._cell(index):
            self._selection.show_cell(self.what, *self.cells[index].tolist())
        self._current = index
        self.follow()
        self.picked.emit()

    @property
    def needs_an_option(self) -> bool:
        """Whether the current cell is a choice on which people disagree."""
        cell = self._cell(self._current)
        is_choice = isinstance(cell, FieldCells) and cell.fields[0].is_choice
        return bool(cell and is_choice and cell.hows[0, 0] == DISPUTED)

    def _check(self) -> None:
        """Deselect the current cell once its picture leaves the canvas, so no key acts on it."""
        shown = self._selection.current_row(self.what)
        if self._current >= 0 and self.cells[self._current, 0] != shown:
            self._current = -1
            self.repaint_soon()

    def settle(self, value: int | None = None, flip: bool = False) -> None:
        """Give the current cell yes, no, can't tell or open, and move on.

        Without a value, it keeps its own, or with `flip` takes the model's.
        """
        if not (cell := self._cell(self._current)):
            return
        own = int(cell.answers[0, 0])
        if isinstance(cell, FieldCells) and cell.fields[0].is_choice:
            if flip:
                value = int(cell.held_out(0)[0]) if cell.held_out(0)[0] != OPEN else None
            elif value in (None, YES):
                value = None if own == OPEN else own
            elif value == NO:
                value = None
        elif value is None and own != OPEN:
            value = {YES: NO, NO: YES}[own] if flip else own
        if value is not None:
            self.choose(value)

    def choose(self, value: int) -> None:
        """Give the current cell one of its field's values, and move on."""
        index = self._current
        if not (cell := self._cell(index)):
            return
        how = How.SETTLED if cell.hows[0, 0] == How.SETTLED else How.CHECKED
        if isinstance(cell, FieldCells):
            self._document.do(field_answers.choose, cell.fields[0], cell.rows, value, how)
        else:
            self._document.do(operations.answer, self.what, cell.rows, cell.columns, value, how)
        self.pick(min(index + 1, self.count() - 1), Keys.NoModifier)

    def _cell(self, index: int) -> AnyCells | None:
        """None for no tile, and for one whose field has gone."""
        if index < 0 or self.cells[index, 1] not in self._document.labels.value_keys(self.what):
            return None
        return self._estimates.values(self.what, *self.cells[index][:, None])

    def tip_at(self, point: QPoint) -> str:
        index = self.index_at(point)
        return (
            explain(self._document, self._estimates, self.what, *self.cells[index].tolist())
            if self._cell(index)
            else ""
        )

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        for index in reversed(visible):
            if cell := self._cell(index):
                self._paint_tile(painter, self.tile(index), cell)

    def _paint_tile(self, painter: QPainter, rect: QRect, cell: AnyCells) -> None:
        labels = self._document.labels
        row_ = int(cell.rows[0])
        crop = self._pictures.crop(self.what, row_)
        draw_thumbnail(painter, QRect(rect.left() + 4, rect.top() + 4, 84, 76), crop, "")
        shown = CellPainter(cell)
        line = QRect(rect.left() + 94, rect.top() + 20, rect.width() - 98, 18)
        is_named = not shown.is_yes_or_no(0, 0) and cell.hows[0, 0] != DISPUTED
        width = line.width() // 2 if is_named else 22
        shown.draw(painter, QRect(line.topLeft(), QSize(width, line.height())), 0)
        name = labels.value_name(self.what, int(cell.columns[0]))
        name += "" if crop else f" · {labels.row_names(self.what)[row_]}"
        draw_text(painter, line.adjusted(width + 6, 0, 0, 0), name)
        painter.save()
        painter.setPen(muted(self.palette()))
        draw_text(painter, line.translated(0, 23), self._reason(cell))
        painter.restore()

    def _reason(self, cell: AnyCells) -> str:
        how = cell.hows[0, 0]
        if how in (How.CHECKED, How.SETTLED):
            return How(how).name.lower()
        if how == DISPUTED or (cell.broken[0, 0] and cell.answers[0, 0] == OPEN):
            return opinions(
                self._document.labels, self.what, int(cell.rows[0]), int(cell.columns[0])
            )
        return "breaks a rule" if cell.broken[0, 0] else f"model: {estimate_text(cell, most=1)}"


class Review(LazyPanel):
    """A panel that lists one kind of cell, for the user to settle.

    The list holds still until it is asked for again.
    """

    def __init__(
        self,
        document: Document,
        estimates: LiveEstimates,
        summaries: Summaries,
        selection: Selection,
        pictures: Pictures,
        kind: ReviewKind,
    ) -> None:
        super().__init__()
        self._summaries = summaries
        self._selection = selection
        self.tiles = ReviewTiles(document, estimates, selection, pictures, kind)
        self._find = kind.find
        self._how = label("Press an option's digit")
        self._how.hide()
        self._buttons = [
            key_button(text, key, tip, partial(act, self.tiles))
            for text, key, tip, act in kind.buttons
        ]
        self._count = ElidedLabel(faint=True)
        self.what = SheetChoice("Whose answers")
        self.what.activated.connect(self.refresh)
        again = button("Refresh", "List them again, by the newest estimates", self.refresh)
        top = row(self.what, again, (self._count, 1), self._how, *self._buttons)
        self.setLayout(column(top, (self.tiles, 1), margin=4))
        self.tiles.picked.connect(self._offer_buttons)
        self.awaited.connect(throttled(self, 0, self.refresh))
        selection.listed.connect(self.refresh)
        estimates.changed.connect(lambda: None if self.tiles.count() else self.refresh())

    def _offer_buttons(self) -> None:
        """Yes and no cannot settle a choice."""
        needs_an_option = self.tiles.needs_an_option
        self._how.setVisible(needs_an_option)
        for widget in self._buttons:
            widget.setVisible(not needs_an_option)

    def flip(self) -> None:
        """Give the current cell the model's answer, if the list is on screen."""
        if is_on_screen(self):
            self.tiles.settle(flip=True)

    def refresh(self) -> None:
        if not self.is_watched:
            return
        what = self.what.chosen
        shown = self._selection.shown(what)
        if self.isAncestorOf(self.window().focusWidget()):
            self.tiles.setFocus()

        def find() -> Ints:
            found = self._find(self._summaries.scope(what))
            return found[np.isin(found[:, 0], shown)]

        def show(found: Ints) -> None:
            self._count.say(f"{counted(len(found), 'cell')} to look at")
            self.tiles.show_cells(what, found)
            self.set_content(len(found) > 0)

        self._summaries.submit(id(self), find, show)
