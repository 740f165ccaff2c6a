"""The current item: its category, attributes and note."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import How
from annotator.labels.tables import NONE
from annotator.ui.guided.examples import Examples
from annotator.ui.panels.answer_list import AnswerList
from annotator.ui.state.selection import index_of
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.basic import (
    ElidedLabel,
    button,
    column,
    described,
    line_edit,
    narrow,
    row,
    typed_names,
)
from annotator.ui.widgets.theme import ACCENT, faded
from annotator.ui.widgets.threads import soon
from annotator.ui.widgets.tiles import Key, Keys


class AttributeList(AnswerList):
    """The current item's attributes, to answer.

    They are ordered when the item changes, and not again while the user is on it.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, ATTRIBUTES)
        workspace.options.watch("doubtful", self.reorder)
        workspace.selection.listed.connect(self.reorder)
        workspace.selection.moved.connect(self._moved)
        for signal in (workspace.edited, workspace.estimated):
            signal.connect(self.repaint_soon)
        self.reorder()

    def current(self) -> int:
        return index_of(self.order, self.selection.attributes.current)

    def pick(self, index: int, keys: Keys) -> None:
        self.selection.pick(attributes=(self.order, index), keys=keys)

    def select_all(self) -> None:
        self.selection.pick_all(attributes=self.selection.columns)

    def hint(self) -> str:
        if not self.count():
            return "Type or paste attributes below, with commas between them, and press Enter."
        return (
            "" if self.row != NONE else "No item here. Press B and drag on the picture to draw one."
        )

    def reorder(self) -> None:
        self.row = self.selection.items.current
        self.order = self.selection.columns
        if self.workspace.options["doubtful"] and self.row != NONE:
            cells = self.workspace.cells(self.what, np.array([self.row]), self.order)
            sureness = np.where(
                cells.free, np.nan_to_num(np.abs(cells.estimates - 0.5)), 2 - cells.known
            )
            self.order = self.order[np.argsort(sureness[0], kind="stable")]
        self.verticalScrollBar().setValue(0)
        self.follow()

    def _moved(self) -> None:
        if self.selection.items.current != self.row:
            self.reorder()
        self.follow()

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        for index in visible:
            if self.order[index] in self.selection.attributes.rows:
                painter.fillRect(self.tile(index), faded(ACCENT, 0.2))
        super().paint_tiles(painter, visible)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Key.Key_Left, Key.Key_Right):
            self.selection.step_item(1 if event.key() == Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)


class ItemPanel(QWidget):
    """The Item panel, which edits the current item's category, attributes and note."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._selection = workspace.selection
        self._noted_item = NONE
        self.category = narrow(described(QComboBox(editable=True), "Category", "Category (C)"))
        self.category.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._category_text: QLineEdit = self.category.findChildren(QLineEdit)[0]
        self._use = button(
            "Accept", "Accept the suggested category (Shift+C)", self.accept_category
        )
        self.attributes = AttributeList(workspace)
        self._definition = ElidedLabel(faint=True)
        self._examples = Examples(workspace)
        self.adder = line_edit(
            "Add attributes", "Type or paste names, with commas or lines between (Ctrl+N)"
        )
        self.note = line_edit("Note", "A note on this item")
        self.excluded = described(QCheckBox("Exclude"), "Leave out of learning and export (X)")
        self.excluded.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(
            column(
                row((self.category, 1), self._use),
                (self.attributes, 1),
                self._definition,
                self._examples,
                self.adder,
                row((self.note, 1), self.excluded),
                margin=4,
            )
        )
        self.category.activated.connect(self._set_category)
        self._category_text.returnPressed.connect(self._set_category)
        self.adder.returnPressed.connect(self._add)
        self.note.editingFinished.connect(self.save_note)
        self.note.returnPressed.connect(self.attributes.setFocus)
        self.excluded.clicked.connect(self.toggle_excluded)
        for signal in (workspace.selection.moved, workspace.reshaped):
            signal.connect(self._refresh)
        workspace.reshaped.connect(self._examples.update)
        workspace.edited.connect(soon(self, 100, self._examples.refresh))
        workspace.estimated.connect(self._show_suggestion)
        self._refresh()

    def accept_category(self) -> None:
        """Give each selected item that has no category its suggested one."""
        labels = self._workspace.labels
        items = self._selection.items.rows
        suggested = self._workspace.estimates[ATTRIBUTES].suggested_categories(items)
        take = (labels.items.category[items] == NONE) & np.isin(suggested, labels.categories.live())
        names = labels.categories.name[suggested[take]].tolist()
        self._workspace.do(operations.set_categories, items[take], names, How.CONFIRMED)

    def toggle_excluded(self) -> None:
        if (item := self._selection.items.current) != NONE:
            excluded = not self._workspace.labels.items.excluded[item]
            self._workspace.do(operations.set_excluded, self._selection.items.rows, excluded)

    def save_note(self) -> None:
        if self.note.isModified() and self._noted_item != NONE:
            self.note.setModified(False)
            self._workspace.do(operations.set_note, self._noted_item, self.note.text().strip())

    def _set_category(self) -> None:
        items = self._selection.items.rows
        name = self.category.currentText()
        self.attributes.setFocus()
        self._workspace.do(operations.set_categories, items, [name] * len(items), How.TICKED)

    def _add(self) -> None:
        if names := typed_names(self.adder.text()):
            self._workspace.do(operations.add_terms, ATTRIBUTES, names)
            self.adder.clear()
            if (first := self._workspace.labels.attributes.find(names[0])) is not None:
                self._selection.pick(attributes=(np.array([first]), 0))
        self.attributes.setFocus()

    def _refresh(self) -> None:
        labels = self._workspace.labels
        item = self._selection.items.current
        self.save_note()
        self._noted_item = item
        names = ["", *labels.categories.name[labels.categories.live()]]
        if names != [self.category.itemText(i) for i in range(self.category.count())]:
            self.category.clear()
            self.category.addItems(names)
        for widget in (self.category, self.note, self.excluded):
            widget.setEnabled(item != NONE)
        name = labels.category_names(np.array([item]))[0] if item != NONE else ""
        self.category.setCurrentIndex(names.index(name))
        self.category.setEditText(name)
        self.note.setText(labels.items.note[item] if item != NONE else "")
        self.excluded.setChecked(item != NONE and bool(labels.items.excluded[item]))
        if (attribute := self._selection.attributes.current) == NONE:
            self._definition.say("")
        else:
            definition = labels.attributes.definition[attribute] or "F2 adds a definition"
            self._definition.say(
                f"{labels.attributes.name[attribute]}: {' '.join(definition.split())}"
            )
        self._examples.refresh()
        self._show_suggestion()

    def _show_suggestion(self) -> None:
        labels = self._workspace.labels
        item = self._selection.items.current
        suggested = NONE
        if item != NONE and labels.items.category[item] == NONE:
            suggested = int(
                self._workspace.estimates[ATTRIBUTES].suggested_categories(np.array([item]))[0]
            )
        offered = suggested != NONE and not labels.categories.removed[suggested]
        self._use.setVisible(offered)
        text = f"Category: {labels.categories.name[suggested]}?" if offered else "Category"
        self._category_text.setPlaceholderText(text)
