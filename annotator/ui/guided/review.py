"""Lists of cells to look at again: likely mistakes, and cells on which people disagree."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from annotator.common.arrays import Ints
from annotator.common.wording import counted
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.records import DISPUTED, NO, OPEN, YES, How
from annotator.labels.views.filter import Filter
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.project.questions import disputed_cells, likely_mistakes
from annotator.ui.guided.question_bar import key_button
from annotator.ui.state.explain import explain, opinions
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.basic import ElidedLabel, SheetChoice, button, column, row
from annotator.ui.widgets.theme import draw_cell, looks, percent, quiet
from annotator.ui.widgets.tiles import Keys, Tiles, draw_text, draw_thumbnail


class ReviewTiles(Tiles):
    """A tile for each cell to review, with its crop, its answer and why it is listed."""

    def __init__(self, workspace: Workspace, name: str, empty: str) -> None:
        super().__init__(name, QSize(220, 60))
        self._workspace = workspace
        self._current = -1
        self._empty = empty
        self.what: SheetKind = ATTRIBUTES
        self.cells = np.zeros((0, 2), np.int64)
        for signal in (workspace.edited, workspace.pictures.thumbnail_ready):
            signal.connect(self.repaint_soon)
        workspace.selection.moved.connect(self._check)

    def count(self) -> int:
        return len(self.cells)

    def current(self) -> int:
        return self._current

    def hint(self) -> str:
        if self.count():
            return ""
        filtered = self._workspace.selection.filter != Filter()
        return "None under the current filter." if filtered else self._empty

    def show_cells(self, what: SheetKind, cells: Ints) -> None:
        self.what = what
        self.cells = cells
        self._current = -1
        self.verticalScrollBar().setValue(0)
        self.arrange()
        if self.count() and self.hasFocus():
            self.pick(0, Keys.NoModifier)

    def pick(self, index: int, keys: Keys) -> None:
        self._workspace.selection.show_cell(self.what, *self.cells[index].tolist())
        self._current = index
        self.follow()

    def _check(self) -> None:
        """Deselect the current cell once its picture leaves the canvas, so no key acts on it."""
        shown = self._workspace.selection.current_row(self.what)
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
                value := int(self._workspace.labels.sheets[self.what].values[rows[0], columns[0]])
            ) == OPEN:
                return
            value = {YES: NO, NO: YES}.get(value, OPEN) if flip else value
        settled = self._workspace.labels.sheets[self.what].hows[rows[0], columns[0]] == How.SETTLED
        self._workspace.do(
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
        return (
            explain(self._workspace, self.what, *self.cells[index].tolist()) if index >= 0 else ""
        )

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        workspace = self._workspace
        text = painter.pen()
        for index in reversed(visible):
            row_, term = self.cells[index].tolist()
            rect = self.tile(index)
            cell = workspace.cells(self.what, *self.cells[index][:, None])
            left = rect.left() + 66
            crop = workspace.pictures.thumbnail(*workspace.labels.place(self.what, row_))
            draw_thumbnail(painter, QRect(rect.left() + 4, rect.top() + 4, 56, 52), crop, "")
            draw_cell(painter, QRect(left, rect.top() + 9, 22, 18), looks(cell)[0, 0], np.nan)
            name = workspace.labels.terms(self.what).name[term]
            name += "" if crop else f" · {workspace.labels.row_names(self.what)[row_]}"
            draw_text(painter, QRect(left + 28, rect.top() + 8, rect.width() - 98, 20), name)
            reason = f"estimate {percent(cell.estimates[0, 0])} yes"
            if cell.hows[0, 0] in (How.CHECKED, How.SETTLED):
                reason = How(cell.hows[0, 0]).name.lower()
            elif cell.hows[0, 0] == DISPUTED:
                reason = opinions(workspace.labels, self.what, row_, term)
            elif cell.broken[0, 0]:
                reason = "breaks a rule"
            painter.setPen(quiet(self.palette()))
            draw_text(painter, QRect(left, rect.top() + 31, rect.width() - 70, 20), reason)
            painter.setPen(text)


class Review(QWidget):
    """A panel that lists the cells that `find` returns, for the user to settle.

    The list holds still until it is asked for again.
    """

    def __init__(
        self,
        workspace: Workspace,
        tiles: ReviewTiles,
        find: Callable[[SheetSlice], Ints],
        *buttons: QWidget,
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self.tiles = tiles
        self._find = find
        self._count = ElidedLabel(faint=True)
        self.what = SheetChoice("Whose answers")
        self.what.activated.connect(self.refresh)
        again = button("Refresh", "List them again, by the newest estimates", self.refresh)
        self.setLayout(
            column(row(self.what, again, (self._count, 1), *buttons), (self.tiles, 1), margin=4)
        )
        workspace.selection.listed.connect(self.refresh)
        workspace.estimated.connect(lambda: None if self.tiles.count() else self.refresh())

    def showEvent(self, event: QEvent) -> None:
        self.refresh()

    def flip(self) -> None:
        """Give the current cell the opposite answer, if the list is on screen."""
        if self.isVisible():
            self.tiles.settle(flip=True)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        workspace = self._workspace
        what = self.what.chosen
        shown = workspace.selection.shown(what)
        if self.isAncestorOf(self.window().focusWidget()):
            self.tiles.setFocus()

        def find() -> Ints:
            found = self._find(workspace.scope(what))
            return found[np.isin(found[:, 0], shown)]

        def show(found: Ints) -> None:
            self._count.say(f"{counted(len(found), 'cell')} to look at")
            self.tiles.show_cells(what, found)

        workspace.summaries.submit(id(self), find, show)


def mistakes_list(workspace: Workspace) -> Review:
    """The panel of answers that break a rule or look wrong to the model."""
    tiles = ReviewTiles(
        workspace,
        "Likely mistakes",
        "No unchecked answer breaks a rule or looks wrong to the model.",
    )
    keep = key_button("Keep", "Enter", "The answer is right", tiles.settle)
    fix = key_button("Fix", "V", "Give the opposite answer", lambda: tiles.settle(flip=True))
    return Review(workspace, tiles, likely_mistakes, keep, fix)


def disputes_list(workspace: Workspace) -> Review:
    """The panel of cells on which people disagree."""
    tiles = ReviewTiles(
        workspace, "Disagreements", "Nobody disagrees. Team ▸ Merge brings in others' work."
    )
    yes = key_button("Yes", "Y", "Settle it as yes", lambda: tiles.settle(YES))
    no = key_button("No", "N", "Settle it as no", lambda: tiles.settle(NO))
    return Review(workspace, tiles, disputed_cells, yes, no)
