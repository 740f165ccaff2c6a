"""The project, its fields and their options, as a tree."""

from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from annotator.labels.fields.field import CATEGORY_FIELD, CATEGORY_NAME, Field
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.fields.topics import Topic
from annotator.labels.labels import Labels
from annotator.ui.state import Document
from annotator.ui.widgets.basic import described

PLACE = Qt.ItemDataRole.UserRole
WHOLE_PROJECT = "The whole project"
# Longer lists of options start folded.
MOST_UNFOLDED = 12


class FieldNode(NamedTuple):
    """What a line of the tree stands for. With no field, it is the project."""

    field: Field | None = None
    option: int | None = None

    @property
    def topic(self) -> Topic:
        return Topic.of(self.field, self.option) if self.field else Topic()

    @property
    def name(self) -> str:
        if not self.field:
            return WHOLE_PROJECT
        return self.field.name if self.option is None else self.field.options[self.option]


def _listed_fields(labels: Labels) -> list[Field]:
    """The fields, and a lone category too, though it is not yet asked about."""
    kinds = labels.categories.live()
    lone = Field(CATEGORY_FIELD, CATEGORY_NAME, tuple(labels.categories.name[kinds]), kinds, True)
    return [lone, *labels.fields] if len(kinds) == 1 else list(labels.fields)


class FieldTree(QTreeWidget):
    """Lists the nodes. A double click renames one."""

    renamed = Signal(object, str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setHeaderHidden(True)
        described(self, "Fields and options", "Double-click to rename")
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self._document = document
        self._listed: FieldSet | None = None
        self._nodes: list[FieldNode] = []
        self._lines: list[QTreeWidgetItem] = []
        # Queued, since renaming rebuilds the tree that is still sending the signal.
        self.itemDelegate().commitData.connect(self._rename, Qt.ConnectionType.QueuedConnection)
        document.reshaped.connect(self.refresh)
        self.refresh()

    @property
    def node(self) -> FieldNode:
        line = self.currentItem()
        return self._nodes[line.data(0, PLACE)] if line else FieldNode()

    @property
    def selected_nodes(self) -> list[FieldNode]:
        return [self._nodes[line.data(0, PLACE)] for line in self.selectedItems()]

    def show_topic(self, topic: Topic, otherwise: int = 0) -> None:
        topics = [node.topic for node in self._nodes]
        place = topics.index(topic) if topic in topics else min(otherwise, len(topics) - 1)
        self.setCurrentItem(self._lines[place])

    def start_renaming(self) -> None:
        if (line := self.currentItem()) and self.node.field:
            self.editItem(line)

    def refresh(self) -> None:
        labels = self._document.labels
        if labels.fields is self._listed:
            return
        self._listed = labels.fields
        current = self.node.topic
        place = self._nodes.index(self.node) if self._nodes else 0
        lines = zip(self._nodes, self._lines, strict=True)
        unfolded = {node.name: line.isExpanded() for node, line in lines if node.option is None}
        self.blockSignals(True)
        self.clear()
        self._nodes = []
        self._lines = []
        self._add(FieldNode(), self.invisibleRootItem())
        for field in _listed_fields(labels):
            line = self._add(FieldNode(field), self.invisibleRootItem())
            for option in range(len(field.options) if field.is_choice else 0):
                self._add(FieldNode(field, option), line)
            line.setExpanded(unfolded.get(field.name, len(field.options) <= MOST_UNFOLDED))
        self.blockSignals(False)
        self.show_topic(current, place)

    def _add(self, node: FieldNode, parent: QTreeWidgetItem) -> QTreeWidgetItem:
        line = QTreeWidgetItem(parent, [node.name])
        line.setData(0, PLACE, len(self._nodes))
        font = self.font()
        font.setBold(node.field is not None and node.option is None)
        line.setFont(0, font)
        if node.field:
            line.setFlags(line.flags() | Qt.ItemFlag.ItemIsEditable)
        self._nodes.append(node)
        self._lines.append(line)
        return line

    def _rename(self) -> None:
        for node, line in zip(self._nodes, self._lines, strict=True):
            if (name := line.text(0)) != node.name:
                # The old name stands if the new one is refused.
                line.setText(0, node.name)
                self.renamed.emit(node, name)
                return
