"""Lists of cells to look at again: likely mistakes, and cells on which people disagree."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from annotator.labels import operations
from annotator.labels.arrays import Floats, Ints
from annotator.labels.cells import Cells
from annotator.labels.errors import counted
from annotator.labels.filter import Filter
from annotator.labels.records import DISPUTED, NO, OPEN, YES, How, What
from annotator.learn.mistakes import ranked_cells, suspicions
from annotator.ui.explain import explain, opinions
from annotator.ui.guided.question_bar import key_button
from annotator.ui.theme import draw_cell, looks, percent, quiet
from annotator.ui.tiles import Keys, Tiles, draw_text, draw_thumbnail
from annotator.ui.widgets import Line, button, column, row, sheet_choice
from annotator.ui.workspace import Workspace


class ReviewTiles(Tiles):
    def __init__(self, space: Workspace, name: str, empty: str) -> None:
        super().__init__(name, QSize(220, 60))
        self._space = space
        self._current = -1
        self._empty = empty
        self.what: What = "attributes"
        self.cells = np.zeros((0, 2), np.int64)
        for signal in (space.edited, space.pictures.thumbnail_ready):
            signal.connect(self.repaint_soon)
        space.selection.moved.connect(self._check)

    def count(self) -> int:
        return len(self.cells)

    def current(self) -> int:
        return self._current

    def hint(self) -> str:
        if self.count():
            return ""
        filtered = self._space.selection.filter != Filter()
        return "None under the current filter." if filtered else self._empty

    def show_cells(self, what: What, cells: Ints) -> None:
        self.what = what
        self.cells = cells
        self._current = -1
        self.verticalScrollBar().setValue(0)
        self.arrange()
        if self.count() and self.hasFocus():
            self.pick(0, Keys.NoModifier)

    def pick(self, index: int, keys: Keys) -> None:
        (row_, term) = self.cells[index].tolist()
        selection = self._space.selection
        if self.what == "tags":
            selection.show_image(row_)
        else:
            selection.reveal(row_)
            selection.pick(attributes=(np.array([term]), 0))
        self._current = index
        self.follow()

    def _check(self) -> None:
        """Keys must not act on a cell whose picture is no longer on the canvas."""
        selection = self._space.selection
        shown = selection.image if self.what == "tags" else selection.items.current
        if self._current >= 0 and self.cells[self._current, 0] != shown:
            self._current = -1
            self.repaint_soon()

    def settle(self, value: int | None = None, flip: bool = False) -> None:
        """Give the current cell a value, by default its own or its opposite, and move on."""
        if (index := self._current) < 0:
            return
        rows, columns = self.cells[index][:, None]
        if value is None:
            if (
                value := int(self._space.labels.sheets[self.what].values[rows[0], columns[0]])
            ) == OPEN:
                return
            value = {YES: NO, NO: YES}.get(value, OPEN) if flip else value
        settled = self._space.labels.sheets[self.what].hows[rows[0], columns[0]] == How.SETTLED
        self._space.do(
            operations.answer,
            self.what,
            rows,
            columns,
            value,
            How.SETTLED if settled else How.CHECKED,
        )
        self.pick(min(index + 1, self.count() - 1), Keys.NoModifier)

    def tip_at(self, point: QPoint) -> str:
        index = self.index_at(point)
        return explain(self._space, self.what, *self.cells[index].tolist()) if index >= 0 else ""

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        space = self._space
        text = painter.pen()
        for index in reversed(visible):
            (row_, term) = self.cells[index].tolist()
            rect = self.tile(index)
            cell = space.cells(self.what, *self.cells[index][:, None])
            left = rect.left() + 66
            crop = space.pictures.thumbnail(*space.labels.place(self.what, row_))
            draw_thumbnail(painter, QRect(rect.left() + 4, rect.top() + 4, 56, 52), crop, "")
            draw_cell(painter, QRect(left, rect.top() + 9, 22, 18), looks(cell)[0, 0], np.nan)
            name = space.labels.terms(self.what).name[term]
            name += "" if crop else f" · {space.labels.row_names(self.what)[row_]}"
            draw_text(painter, QRect(left + 28, rect.top() + 8, rect.width() - 98, 20), name)
            reason = f"estimate {percent(cell.estimates[0, 0])} yes"
            if cell.hows[0, 0] in (How.CHECKED, How.SETTLED):
                reason = How(cell.hows[0, 0]).name.lower()
            elif cell.hows[0, 0] == DISPUTED:
                reason = opinions(space.labels, self.what, row_, term)
            elif cell.broken[0, 0]:
                reason = "breaks a rule"
            painter.setPen(quiet(self.palette()))
            draw_text(painter, QRect(left, rect.top() + 31, rect.width() - 70, 20), reason)
            painter.setPen(text)


class Review(QWidget):
    """The list holds still until it is asked for again."""

    def __init__(
        self,
        space: Workspace,
        tiles: ReviewTiles,
        find: Callable[[Cells], Floats],
        *buttons: QWidget,
    ) -> None:
        super().__init__()
        self._space = space
        self.tiles = tiles
        self._find = find
        self._count = Line(faint=True)
        self.what = sheet_choice("Whose answers")
        self.what.activated.connect(self.refresh)
        again = button("Refresh", "List them again, by the newest estimates", self.refresh)
        self.setLayout(
            column(row(self.what, again, (self._count, 1), *buttons), (self.tiles, 1), margin=4)
        )
        space.selection.listed.connect(self.refresh)
        space.estimated.connect(lambda: None if self.tiles.count() else self.refresh())

    def showEvent(self, event: QEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        space = self._space
        what: What = self.what.currentData()
        shown = space.selection.shown(what)
        if self.isAncestorOf(self.window().focusWidget()):
            self.tiles.setFocus()

        def find() -> Ints:
            found = ranked_cells(space.scope(what), self._find)
            return found[np.isin(found[:, 0], shown)]

        def show(found: Ints) -> None:
            self._count.say(f"{counted(len(found), 'cell')} to look at")
            self.tiles.show_cells(what, found)

        space.summaries.submit(id(self), find, show)


def mistakes_list(space: Workspace) -> Review:
    tiles = ReviewTiles(
        space, "Likely mistakes", "No unchecked answer breaks a rule or looks wrong to the model."
    )
    keep = key_button("Keep", "Enter", "The answer is right", tiles.settle)
    fix = key_button("Fix", "V", "Give the opposite answer", lambda: tiles.settle(flip=True))
    return Review(space, tiles, suspicions, keep, fix)


def disputes_list(space: Workspace) -> Review:
    tiles = ReviewTiles(
        space, "Disagreements", "Nobody disagrees. Team ▸ Merge brings in others' work."
    )
    yes = key_button("Yes", "Y", "Settle it as yes", lambda: tiles.settle(YES))
    no = key_button("No", "N", "Settle it as no", lambda: tiles.settle(NO))
    return Review(space, tiles, lambda cells: cells.hows == DISPUTED, yes, no)
