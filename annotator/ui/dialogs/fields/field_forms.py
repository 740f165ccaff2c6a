"""The forms that merge options or tags, split an option, and say where a field applies."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QTreeWidget, QTreeWidgetItem, QWidget

from annotator.common.wording import counted
from annotator.labels.edits.field_operations import Allowed
from annotator.labels.fields.field import Field
from annotator.labels.fields.field_set import FieldSet
from annotator.labels.records import OPEN
from annotator.ui.widgets.basic import described, line_edit, list_entries
from annotator.ui.widgets.forms import Form

MOST_UNFOLDED = 8


class MergeForm(Form):
    """Asks which option or tag is to take another's place. `names` has them all, by number."""

    def __init__(self, parent: QWidget, noun: str, names: dict[int, str], gone: int) -> None:
        self.into = described(QComboBox(), f"The {noun} that stays")
        list_entries(self.into, {own: name for own, name in names.items() if own != gone}, OPEN)
        note = f"The answers and the guideline of “{names[gone]}” go to it."
        super().__init__(parent, f"Merge {noun}s", "Merge", {"Merge into": self.into}, note)


class SplitForm(Form):
    """Asks for the name of an option that takes over some of another's items."""

    def __init__(self, parent: QWidget, field: Field, option: int, selected: int) -> None:
        """`selected` is how many of the selected items have the option."""
        self.name = line_edit("The new option")
        self.moves = described(
            QCheckBox(f"Give it to the {counted(selected, 'selected item')}"),
            "Those of the selected items that have the old option",
        )
        self.moves.setHidden(not selected)
        self.moves.setChecked(selected > 1)
        note = (
            f"The gallery then shows the items that are “{field.options[option]}”. Select those "
            "that belong to the new option, and press its key."
        )
        super().__init__(
            parent, "Split off an option", "Split", {"Name": self.name, "": self.moves}, note
        )


class ConditionsForm(Form):
    """Asks for which values of other fields a field applies."""

    def __init__(self, parent: QWidget, fields: FieldSet, field: Field) -> None:
        self.tree = described(QTreeWidget(), "The other fields' options")
        self.tree.setHeaderHidden(True)
        self.boxes: dict[int, list[QTreeWidgetItem]] = {}
        """By the other fields' keys, a line for each value."""
        allowed = dict(field.conditions)
        for other in fields:
            if other.key == field.key:
                continue
            branch = QTreeWidgetItem(self.tree, [other.name])
            self.boxes[other.key] = [QTreeWidgetItem(branch, [option]) for option in other.options]
            for value, box in enumerate(self.boxes[other.key]):
                ticked = value in allowed.get(other.key, ())
                state = Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
                box.setCheckState(0, state)
            branch.setExpanded(other.key in allowed or len(fields) <= MOST_UNFOLDED)
        note = (
            f"“{field.name}” applies only to items that have one of the ticked options, in each "
            "field with a tick. With none ticked, it applies to all."
        )
        super().__init__(parent, f"Where “{field.name}” applies", "Apply", {}, note)
        self.page.insertWidget(0, self.tree, 10)
        self.tree.setFocus()
        self.resize(500, 440)

    def allowed(self) -> Allowed:
        ticked = {
            key: [
                value
                for value, box in enumerate(boxes)
                if box.checkState(0) == Qt.CheckState.Checked
            ]
            for key, boxes in self.boxes.items()
        }
        return {key: values for key, values in ticked.items() if values}
