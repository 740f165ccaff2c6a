"""Adding, renaming, reordering, merging, splitting and deleting fields and options."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from annotator.labels.edits import field_operations
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.schema import FieldSpec, Schema, typed_schema
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.views.filtering.filter import Filter, PickedRows
from annotator.ui.dialogs.fields.field_forms import ConditionsForm, MergeForm, SplitForm
from annotator.ui.dialogs.fields.field_tree import FieldNode, FieldTree
from annotator.ui.dialogs.fields.topic_details import TopicDetails
from annotator.ui.state import Document, LiveEstimates, Pictures, Selection
from annotator.ui.widgets.basic import button, column, line_edit, row, typed_names

ADDER_TIP = "“colour: red, green” adds a field or its options. “striped” adds a yes/no field."


class FieldsPage(QWidget):
    """The tab that edits the fields, the category among them."""

    look_for = Signal(object, int)
    """Sent with a field and an option, to sweep the open items for it."""
    split_begun = Signal()
    """Sent when the filter shows the items of an option that is being split."""

    def __init__(
        self, document: Document, estimates: LiveEstimates, selection: Selection, pictures: Pictures
    ) -> None:
        super().__init__()
        self._document = document
        self._estimates = estimates
        self._selection = selection
        self.adder = line_edit("Add a field, such as “colour: red, green, blue”", ADDER_TIP)
        self.option_adder = line_edit("Add options to this field", "With commas between them")
        self.tree = FieldTree(document)
        self.details = TopicDetails(document, selection, pictures)
        self._for_any = [
            button("&Rename", "Rename the current one", self.tree.start_renaming),
            button("Move &up", "Move the current one up", lambda: self.move_by(-1)),
            button("Move do&wn", "Move the current one down", lambda: self.move_by(1)),
            button("&Delete", "Delete the selected ones. Undo brings them back.", self.delete),
        ]
        self._only_for = button("&Only for…", "Say where the field applies", self.limit)
        self._for_options = [
            button("&Merge…", "Give this option's items to another", self.merge),
            button("&Split…", "Make a new option of some of its items", self.split),
            button("&Look for it", "Sweep the open items likeliest to have it", self._look),
        ]
        buttons = column(*self._for_any, self._only_for, *self._for_options, None)
        listing = column((self.tree, 1), self.option_adder)
        self.setLayout(
            column(self.adder, (row((listing, 1), buttons, (self.details, 1)), 1), margin=9)
        )
        self.adder.returnPressed.connect(self._add)
        self.option_adder.returnPressed.connect(self._add_options)
        self.tree.currentItemChanged.connect(self._follow)
        self.tree.renamed.connect(self._rename)
        self._follow()

    def move_by(self, step: int) -> None:
        field, option = self.tree.node
        if field and option is None:
            self._document.do(field_operations.move_field, field, step)
        elif field and option is not None:
            self._document.do(field_operations.move_option, field, option, step)

    def delete(self) -> None:
        nodes = [(node.field, node.option) for node in self.tree.selected_nodes if node.field]
        self._document.do(field_operations.delete_parts, nodes)

    def limit(self) -> None:
        if field := self.tree.node.field:
            form = ConditionsForm(self, self._document.labels.fields, field)
            if form.exec():
                self._document.do(field_operations.set_conditions, field, form.allowed())

    def merge(self) -> None:
        field, option = self.tree.node
        if field and option is not None:
            form = MergeForm(self, "option", dict(enumerate(field.options)), option)
            if form.exec():
                into = form.into.currentData()
                if self._document.do(field_operations.merge_options, field, option, into):
                    self.tree.show_topic(Topic.of(field, into))

    def split(self) -> None:
        field, option = self.tree.node
        if not field or option is None:
            return
        cells = self._estimates.field_cells(
            self._document.labels.items.live(), np.array([field.key])
        )
        holders = cells.rows[cells.answers[:, 0] == option]
        selected = np.intersect1d(holders, self._selection.items.rows)
        form = SplitForm(self, field, option, len(selected))
        if not form.exec():
            return
        moved = selected if form.moves.isChecked() else selected[:0]
        if self._document.do(field_operations.split_option, field, option, form.name.text(), moved):
            self._selection.pick_field(field)
            caption = f"{field.name}: {field.options[option]}"
            self._selection.set_filter(Filter(picks=PickedRows(caption, ATTRIBUTES, holders)))
            self.split_begun.emit()

    def _look(self) -> None:
        self.look_for.emit(*self.tree.node)

    def _add(self) -> None:
        schema = typed_schema(self.adder.text())
        if schema.fields and self._document.do(apply_schema, schema):
            self.adder.clear()
            if last := self._document.labels.fields.find(schema.fields[-1].name):
                self.tree.show_topic(Topic.of(last))

    def _add_options(self) -> None:
        field = self.tree.node.field
        names = typed_names(self.option_adder.text())
        if not field or not names:
            return
        if self._document.do(
            apply_schema, Schema([FieldSpec(field.name, dict.fromkeys(names, ""))])
        ):
            field = self._document.labels.fields[field.key]
            self.tree.show_topic(Topic.of(field, field.find(names[-1])))
        self.option_adder.clear()

    def _rename(self, node: FieldNode, name: str) -> None:
        if node.field and node.option is None:
            self._document.do(field_operations.rename_field, node.field, name)
        elif node.field and node.option is not None:
            self._document.do(field_operations.rename_option, node.field, node.option, name)

    def _follow(self) -> None:
        node = self.tree.node
        field, option = node
        is_asked = bool(field and self._document.labels.fields.get(field.key))
        for widget in self._for_any:
            widget.setEnabled(bool(field))
        for widget in self._for_options:
            widget.setEnabled(is_asked and option is not None)
        self._only_for.setEnabled(bool(field and not field.is_category))
        self.option_adder.setEnabled(bool(field and field.is_choice))
        self.details.show_node(node)
