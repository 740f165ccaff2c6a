"""The current item: its fields, the options of the current one, and its note."""

import posixpath

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from annotator.common.wording import counted
from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.field_operations import swap_options
from annotator.labels.edits.schema_operations import apply_schema
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.fields.schema import typed_schema
from annotator.labels.fields.topics import Topic
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import How
from annotator.labels.tables import NONE
from annotator.labels.views.guidelines import guideline
from annotator.labels.views.option_offer import MOST_CONSULTED
from annotator.ui.guided.examples import AnsweredExamples
from annotator.ui.panels.field_list import FieldList
from annotator.ui.state import (
    Document,
    LiveEstimates,
    Notices,
    Options,
    Pictures,
    Selection,
    index_of,
)
from annotator.ui.state.explain import item_name
from annotator.ui.widgets.basic import ElidedLabel, column, described, label, line_edit, row
from annotator.ui.widgets.details_label import DetailsLabel
from annotator.ui.widgets.docks import bring_forward
from annotator.ui.widgets.option_picker import OptionPicker
from annotator.ui.widgets.threads import throttled

ADDER_TIP = (
    "“colour: red, green, blue” adds a field with options, or more options to one. "
    "“striped, denim” adds yes/no fields. (Ctrl+N)"
)


class ItemPanel(QWidget):
    """The Item panel, which edits the current item's fields and note."""

    def __init__(
        self,
        document: Document,
        estimates: LiveEstimates,
        selection: Selection,
        pictures: Pictures,
        notices: Notices,
        options: Options,
    ) -> None:
        super().__init__()
        self._document = document
        self._estimates = estimates
        self._notices = notices
        self._selection = selection
        self._noted_item = NONE
        self._offered_for: object = None
        self._asking = False
        self.category = line_edit(
            "Category (C)", "From the second on, it is a field like the others"
        )
        self._caption = ElidedLabel()
        self._place = label(wrap=False)
        self.details = DetailsLabel()
        self.fields = FieldList(document, estimates, selection, options)
        self.picker = OptionPicker(stacked=True)
        self._guideline = ElidedLabel(faint=True)
        self._examples = AnsweredExamples(document, selection, pictures)
        self.adder = line_edit("Add fields", ADDER_TIP)
        self.note = line_edit("Note", "A note on this item")
        self.excluded = described(QCheckBox("Exclude"), "Leave out of learning and export (X)")
        self.excluded.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._page = column(
            row((self._caption, 1), self._place),
            self.details,
            self.category,
            (self.fields, 1),
            self._guideline,
            self.picker,
            self._examples,
            self.adder,
            row((self.note, 1), self.excluded),
            margin=4,
        )
        self.setLayout(self._page)
        self.picker.key_wanted.connect(lambda *swap: document.do(swap_options, *swap))
        self.category.returnPressed.connect(self._set_category)
        self.adder.returnPressed.connect(self._add)
        self.note.editingFinished.connect(self.save_note)
        self.note.returnPressed.connect(self.fields.setFocus)
        self.excluded.clicked.connect(self.toggle_excluded)
        for signal in (selection.moved, document.reshaped):
            signal.connect(self._refresh)
        document.reshaped.connect(self._examples.update)
        document.edited.connect(throttled(self, 100, self._examples.refresh))
        for signal in (document.answered, estimates.changed):
            signal.connect(self._offer_options)
        self._refresh()

    def add_guidelines(self, view: QWidget) -> None:
        self._page.insertWidget(self._page.indexOf(self._guideline), view)

    def set_asking(self, asking: bool) -> None:
        """Hide the options and the guideline while a question shows its own."""
        self._asking = asking
        self._guideline.setVisible(not asking)
        self._offer_options()

    def type_category(self) -> None:
        if field := self._document.labels.fields.get(CATEGORY_FIELD):
            self._selection.pick_field(field)
            self.picker.start_typing()
        else:
            bring_forward(self.category)
            self.category.selectAll()

    def accept_category(self) -> None:
        """Give each selected item that has no category its guessed one."""
        if self._document.labels.fields.get(CATEGORY_FIELD):
            cells = self._estimates.field_cells(
                self._selection.items.rows, np.array([CATEGORY_FIELD])
            )
            self._document.do(field_answers.confirm_all, cells)

    def toggle_excluded(self) -> None:
        if (item := self._selection.items.current) != NONE:
            excluded = not self._document.labels.items.excluded[item]
            self._document.do(operations.set_excluded, self._selection.items.rows, excluded)

    def save_note(self) -> None:
        if self.note.isModified() and self._noted_item != NONE:
            self.note.setModified(False)
            self._document.do(operations.set_note, self._noted_item, self.note.text().strip())

    def _set_category(self) -> None:
        items = self._selection.items.rows
        name = self.category.text()
        self.fields.setFocus()
        self._document.do(operations.set_categories, items, [name] * len(items), How.TICKED)

    def _add(self) -> None:
        """Add the typed fields. The box keeps the focus, so that more typing is not shortcuts."""
        schema = typed_schema(self.adder.text())
        if not schema.fields:
            self.fields.setFocus()
            return
        self._document.do(apply_schema, schema)
        # What was refused stays in the box, to be corrected.
        if first := self._document.labels.fields.find(schema.fields[0].name):
            self.adder.clear()
            self._selection.pick_field(first)
            self._notices.flash("Type another field, or press Enter to go on.", 6000)

    def _name_item(self) -> None:
        selection = self._selection
        labels = self._document.labels
        name = labels.images.name[selection.image] if selection.image != NONE else ""
        if len(selection.items.rows) > 1:
            name = f"{counted(len(selection.items.rows), 'item')} selected"
        elif selection.items.current != NONE:
            own = item_name(labels, selection.items.current)
            name = own if posixpath.splitext(name)[0] in own else f"{name}, item {own}"
        self._caption.say(name)
        place = index_of(selection.shown_images, selection.image) + 1
        self._place.setText(f"{place:,} of {len(selection.shown_images):,}" if place else "")

    def _refresh(self) -> None:
        labels = self._document.labels
        item = self._selection.items.current
        self.save_note()
        self._noted_item = item
        self._name_item()
        self.details.show_for(labels, ATTRIBUTES, item)
        for widget in (self.category, self.note, self.excluded):
            widget.setEnabled(item != NONE)
        self.category.setVisible(not labels.fields.get(CATEGORY_FIELD))
        self.category.setText(labels.category_names(np.array([item]))[0] if item != NONE else "")
        self.note.setText(labels.items.note[item] if item != NONE else "")
        self.excluded.setChecked(item != NONE and bool(labels.items.excluded[item]))
        if field := self._selection.field:
            text = guideline(labels, Topic.of(field))
            self._guideline.say(text and f"{field.name}: {' '.join(text.split())}")
        else:
            self._guideline.say("")
        self._examples.setVisible(not (field and field.is_choice))
        self._examples.refresh()
        self._offer_options()

    def _offer_options(self) -> None:
        field = None if self._asking else self._selection.field
        items = self._selection.items.rows
        offer = self._estimates.offer(field, items)
        subject = field, len(items), items[:MOST_CONSULTED].tolist()
        if offer and subject == self._offered_for:
            self.picker.update_estimates(offer)
        else:
            self.picker.show_offer(offer)
        self._offered_for = subject
