"""The two kinds of dialog: one that asks for choices, and one that only shows."""

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGridLayout,
    QLayout,
    QWidget,
)

from annotator.labels.tables import folded
from annotator.ui.widgets.basic import Part, button, column, described, label, row

FormRows = dict[str, QWidget | QLayout]


class InfoDialog(QDialog):
    """A dialog that only shows something, with a Close button."""

    def __init__(self, parent: QWidget, title: str, *parts: Part) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        close = button("Close", "Close this (Esc)", self.reject)
        close.setDefault(True)
        self.setLayout(column(*parts, row(None, close), margin=12))
        close.setFocus()


class Form(QDialog):
    """A dialog of labelled fields, with a note, Cancel and a button named `verb`.

    Keep it in a variable while you read its fields: after `exec`, it is destroyed as soon as
    nothing refers to it.
    """

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        verb: str,
        fields: FormRows,
        note: str,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.form = QFormLayout()
        self.note = label(note)
        for name, field in fields.items():
            self.form.addRow(name, field)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.verb = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        described(self.verb, verb, f"{verb.rstrip('…')} (Enter)")
        self.cancel = buttons.button(QDialogButtonBox.StandardButton.Cancel)
        described(self.cancel, "Cancel", "Change nothing (Esc)").setAutoDefault(False)
        self.cancel.setIcon(QIcon())
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.page = column(self.form, self.note, None, buttons, margin=12)
        self.setLayout(self.page)
        self.verb.setDefault(True)
        self.setMinimumWidth(500)


class Splits(QWidget):
    """A box to tick for each split."""

    def __init__(self, names: list[str], chosen: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.boxes = {
            n: described(QCheckBox(n.replace("&", "&&")), f"The split {n}") for n in names if n
        }
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, (name, box) in enumerate(self.boxes.items()):
            box.setChecked(folded(name) in map(folded, chosen))
            grid.addWidget(box, *divmod(place, 4))

    def chosen(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.boxes.items() if box.isChecked())
