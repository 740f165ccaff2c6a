"""Lists what keys have changed lately, and takes any of it back."""

import time

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from annotator.common.arrays import Ints
from annotator.common.wording import counted
from annotator.labels.edits.take_back import ColumnValues, take_back
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.labels import Labels
from annotator.labels.records import CANNOT_TELL, OPEN
from annotator.ui.state import Document, Selection
from annotator.ui.state.explain import row_caption
from annotator.ui.state.recent_changes import RecentChange, RecentChanges
from annotator.ui.widgets.basic import button, choosable_table, fill_table, label, row
from annotator.ui.widgets.forms import InfoDialog

NOTE = (
    "Your changes since this window was opened. Taking one back leaves the later ones as they are."
)


class RecentDialog(InfoDialog):
    def __init__(
        self, parent: QWidget, document: Document, selection: Selection, recent: RecentChanges
    ) -> None:
        self._document = document
        self._selection = selection
        self._recent = recent
        self.table = choosable_table(("Time", "Change", "Of", "It was"))
        self._note = label(NOTE)
        self._buttons = (
            button("Take it back", "Gives back what it was", self._take_back),
            button("Go there", "Shows its item or image", self._go_there),
        )
        super().__init__(
            parent, "Recent changes", self._note, (self.table, 1), row(*self._buttons, None)
        )
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 480)
        self._list()
        self.table.setFocus()

    def _list(self) -> None:
        fill_table(self.table, [_texts(self._document.labels, own) for own in self._recent.changes])
        self.table.selectRow(0)
        for own in self._buttons:
            own.setEnabled(bool(self._recent.changes))

    def _take_back(self) -> None:
        title, _, cells, items = self._recent.changes[self.table.currentRow()]
        if self._document.do(take_back, title, cells, items):
            self._note.setText(NOTE)
            self._list()
        else:
            self._note.setText("That has been changed or undone since.")

    def _go_there(self) -> None:
        change = self._recent.changes[self.table.currentRow()]
        labels = self._document.labels
        what, rows = _place(change)
        if labels.table(what.row_table).removed[rows[0]]:
            self._note.setText("That is deleted.")
            return
        self.accept()
        if what.has_items:
            self._selection.reveal(int(rows[0]))
        else:
            self._selection.show_image(int(rows[0]))


def _place(change: RecentChange) -> tuple[SheetKind, Ints]:
    if change.cells:
        return change.cells[0][0].what, change.cells[0][0].rows
    return ATTRIBUTES, change.items[0].rows


def _texts(labels: Labels, change: RecentChange) -> list[str]:
    what, rows = _place(change)
    place = row_caption(labels, what, int(rows[0]))
    if len(rows) > 1:
        place = counted(len(rows), "item" if what.has_items else "image")
    was = _value_name(labels, change.cells[0][0]) if len(change.cells) == len(rows) == 1 else ""
    return [time.strftime("%H:%M:%S", time.localtime(change.time)), change.title, place, was]


def _value_name(labels: Labels, column: ColumnValues) -> str:
    value = int(column.values[0])
    field = labels.fields.get(column.key) if column.what.has_items else None
    if value < 0:
        return {OPEN: "open", CANNOT_TELL: "can't tell"}[value]
    if field and field.is_choice:
        return str(labels.terms(field.vocabulary).label[value])
    return "" if column.what.has_items and not field else ("no", "yes")[bool(value)]
