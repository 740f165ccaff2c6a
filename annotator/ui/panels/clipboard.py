"""Copies and pastes the grid's cells, as a spreadsheet does, or else the canvas's shapes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication

from annotator.common.arrays import Ints
from annotator.common.errors import AnnotatorError
from annotator.common.wording import counted
from annotator.project.file_kinds import copied_text, paste_block, read_block, refuse_large_block
from annotator.ui.panels.grid import Grid
from annotator.ui.state import Document, LiveEstimates, Notices, Selection, index_of
from annotator.ui.widgets.docks import focus_beside
from annotator.ui.widgets.threads import painting_meanwhile


@dataclass(eq=False)
class Clipboard:
    document: Document
    estimates: LiveEstimates
    selection: Selection
    notices: Notices
    grid: Grid
    copy_shapes: Callable[[], None]
    paste_shapes: Callable[[], None]

    def copy(self) -> None:
        if focus_beside(self.grid) is not self.grid:
            self.copy_shapes()
            return
        rows, keys = self._selected()
        refuse_large_block(count := len(rows) * len(keys))
        text = painting_meanwhile(partial(copied_text, self.estimates.field_cells(rows, keys)))
        QGuiApplication.clipboard().setText(text)
        self.notices.flash(f"Copied {counted(count, 'cell')}. Guesses end in “?”.", 4000)

    def paste(self) -> None:
        """From the selection's first cell on. A single value fills the whole selection."""
        if focus_beside(self.grid) is not self.grid:
            self.paste_shapes()
            return
        rows, keys = self._selected()
        block = read_block(QGuiApplication.clipboard().text())
        if not (block and len(rows) and len(keys)):
            return
        if len(block) == len(block[0]) == 1:
            block = [block[0] * len(keys)] * len(rows)
        if (len(rows), len(keys)) != (len(block), len(block[0])):
            rows = _from(self.selection.shown_items, rows[0], len(block), "row")
            keys = _from(self.selection.columns, keys[0], len(block[0]), "column")
        if self.document.do(paste_block, block, rows, keys):
            self.selection.pick_all(rows, keys)

    def _selected(self) -> tuple[Ints, Ints]:
        """The items and fields, in the grid's order."""
        selection = self.selection
        items = selection.shown_items
        keys = selection.columns
        return items[selection.items.holds(items)], keys[np.isin(keys, selection.fields.rows)]


def _from(order: Ints, first: int, count: int, noun: str) -> Ints:
    taken = order[index_of(order, first) :][:count]
    if len(taken) < count:
        room = f"the grid has {len(taken):,} from here"
        raise AnnotatorError(f"Nothing is pasted. It takes {counted(count, noun)}, and {room}.")
    return taken
