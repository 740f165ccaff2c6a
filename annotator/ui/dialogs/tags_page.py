"""Adding, renaming, reordering, merging, defining and deleting tags."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from annotator.labels.edits import operations
from annotator.labels.kinds import TAGS
from annotator.ui.dialogs.fields.field_forms import MergeForm
from annotator.ui.state import Document
from annotator.ui.widgets.basic import button, column, described, line_edit, row, typed_names

ROW = Qt.ItemDataRole.UserRole
QUEUED = Qt.ConnectionType.QueuedConnection


class TagsPage(QWidget):
    """The tab that edits the tags."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._defined: int | None = None
        self.names = described(QListWidget(), "Tags", "Double-click to rename; drag to reorder")
        self.names.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.names.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.adder = line_edit("Add tags", "Type or paste names, with commas or lines between")
        self.definition = line_edit("Guideline", "What counts as this tag")
        buttons = column(
            button("&Rename", "Another tag's name merges it into that one", self._start_renaming),
            button("Move &up", "Move the current one up", lambda: self.move_by(-1)),
            button("Move do&wn", "Move the current one down", lambda: self.move_by(1)),
            button("&Merge…", "Give this tag's images to another", self.merge),
            button("&Delete", "Delete the selected ones. Undo brings them back.", self.delete),
            None,
        )
        self.setLayout(column(self.adder, row((self.names, 1), buttons), self.definition, margin=9))
        self.adder.returnPressed.connect(self._add)
        self.definition.editingFinished.connect(self.save_definition)
        self.names.currentRowChanged.connect(self._show_definition)
        # Queued, since both rebuild the list that is still sending the signal.
        self.names.itemDelegate().commitData.connect(self._rename, QUEUED)
        self.names.model().rowsMoved.connect(self._reorder, QUEUED)
        document.edited.connect(self._refresh)
        self._refresh()

    @property
    def current(self) -> int | None:
        item = self.names.currentItem()
        return item.data(ROW) if item else None

    def _rows(self) -> list[int]:
        return [self.names.item(index).data(ROW) for index in range(self.names.count())]

    def show_term(self, term: int | None) -> None:
        rows = self._rows()
        self.names.setCurrentRow(rows.index(term) if term is not None and term in rows else 0)

    def _refresh(self) -> None:
        terms = self._document.labels.tags
        current = self.current
        shown = [
            (item.data(ROW), item.text())
            for item in map(self.names.item, range(self.names.count()))
        ]
        if shown != (wanted := [(term, terms.name[term]) for term in terms.live().tolist()]):
            self.names.clear()
            for term, name in wanted:
                item = QListWidgetItem(name)
                item.setData(ROW, term)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                self.names.addItem(item)
            self.show_term(current)
        self._show_definition()

    def _show_definition(self) -> None:
        self.save_definition()
        term = self._defined = self.current
        self.definition.setEnabled(term is not None)
        terms = self._document.labels.tags
        self.definition.setText("" if term is None else terms.definition[term])

    def save_definition(self) -> None:
        if self.definition.isModified() and self._defined is not None:
            self.definition.setModified(False)
            text = self.definition.text().strip()
            self._document.do(operations.define_term, TAGS, self._defined, text)

    def _add(self) -> None:
        if names := typed_names(self.adder.text()):
            self._document.do(operations.add_terms, TAGS, names)
            self.adder.clear()
            self.show_term(self._document.labels.tags.find(names[-1]))

    def _start_renaming(self) -> None:
        if item := self.names.currentItem():
            self.names.editItem(item)

    def _rename(self) -> None:
        terms = self._document.labels.tags
        for index, term in enumerate(self._rows()):
            if (name := self.names.item(index).text()) != terms.name[term]:
                self._document.do(operations.rename_term, TAGS, term, name)
                self._refresh()
                return

    def _reorder(self) -> None:
        self._document.do(operations.reorder_terms, TAGS, self._rows())

    def move_by(self, step: int) -> None:
        rows = self._rows()
        place = self.names.currentRow()
        if place >= 0 and 0 <= place + step < len(rows):
            rows.insert(place + step, rows.pop(place))
            self._document.do(operations.reorder_terms, TAGS, rows)

    def merge(self) -> None:
        tags = self._document.labels.tags
        if (gone := self.current) is not None and self.names.count() > 1:
            form = MergeForm(self, "tag", {row: tags.name[row] for row in self._rows()}, gone)
            if form.exec():
                self._document.do(operations.merge_terms, TAGS, gone, form.into.currentData())
                self.show_term(form.into.currentData())

    def delete(self) -> None:
        rows = [item.data(ROW) for item in self.names.selectedItems()]
        self._document.do(operations.delete_terms, TAGS, rows)
