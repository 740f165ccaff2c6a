"""The sweep view's controls, which say what its pages are to be about."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from annotator.common.arrays import Ints
from annotator.labels.fields.field import Field
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.project.questions import PageRequest
from annotator.ui.state import Document, Selection
from annotator.ui.widgets.basic import SheetChoice, choice, described, list_entries, narrow, row

SOURCES = {
    "questions": "Worth asking",
    "likely": "Most likely",
    "doubtful": "Most doubtful",
    "alike": "Most like the chosen one",
}


class SweepControls(QWidget):
    """Fields or tags, which one, which option, and which crops."""

    changed = Signal()
    """Sent when the page on screen no longer matches the controls."""
    alike_wanted = Signal()

    def __init__(self, document: Document, selection: Selection) -> None:
        super().__init__()
        self._document = document
        self._selection = selection
        self.what = SheetChoice("What to sweep")
        self.key = narrow(described(QComboBox(), "Choose one, and stay on it"))
        self.option = narrow(described(QComboBox(), "The option to look for"))
        self.pin = described(QCheckBox("Pin"), "Stay on this one instead of moving on (P)")
        self.source = choice("Which crops to show", SOURCES)
        self.key.setMinimumWidth(150)
        self.option.setMinimumWidth(130)
        self.setLayout(row(self.what, self.key, self.option, self.pin, self.source))
        self.what.activated.connect(self._change_sheet)
        self.key.activated.connect(self._change_key)
        self.option.activated.connect(self.stay)
        self.source.activated.connect(self._change_source)
        self.pin.toggled.connect(self._change_pin)

    def request(self, showable: Ints, like: int, rather_not: list[int]) -> PageRequest:
        pinned = self.pin.isChecked() and self.key.count()
        return PageRequest(
            self.what.chosen,
            showable,
            self.key.currentData() if pinned else NONE,
            self.source.currentData(),
            like,
            rather_not,
            self.option.currentData() if pinned else OPEN,
        )

    def list_keys(self, current: int | None = None) -> None:
        """List the fields or tags, and the options of one: by default the selected."""
        labels = self._document.labels
        what = self.what.chosen
        before = self.key.currentData()
        if current is None:
            current = self._selection.fields.current if what.has_items else before
        names = {key: labels.value_name(what, key) for key in labels.value_keys(what).tolist()}
        list_entries(self.key, names, current)
        self._list_options(self.option.currentData() if self.key.currentData() == before else OPEN)

    def look_for(self, field: Field, option: int) -> None:
        self.what.setCurrentIndex(0)
        self.list_keys(field.key)
        self._list_options(option)
        self.source.setCurrentIndex(self.source.findData("likely"))
        self.stay()

    def stay(self) -> None:
        """Pin the chosen field or tag, and ask for a page of it."""
        self.pin.setChecked(True)
        self.changed.emit()

    def _list_options(self, current: int) -> None:
        listed = self.what.chosen.has_items and self.key.count()
        field = self._document.labels.fields[self.key.currentData()] if listed else None
        options = dict(enumerate(field.options)) if field and field.is_choice else {}
        list_entries(self.option, {OPEN: "Any option"} | options, current)
        self.option.setEnabled(bool(options))

    def _change_sheet(self) -> None:
        self.list_keys()
        self.pin.setChecked(False)
        self.changed.emit()

    def _change_key(self) -> None:
        self._list_options(OPEN)
        self.stay()

    def _change_source(self) -> None:
        if self.source.currentData() == "alike":
            self.alike_wanted.emit()
        else:
            self.pin.setChecked(self.pin.isChecked() or self.source.currentData() != "questions")
            self.changed.emit()

    def _change_pin(self, pinned: bool) -> None:
        if not pinned:
            self.source.setCurrentIndex(0)
            self.option.setCurrentIndex(0)
