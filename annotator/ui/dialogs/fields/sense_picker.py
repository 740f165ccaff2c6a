"""Shows what WordNet takes a category's name to mean, and lets the user pick another sense."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QComboBox, QWidget

from annotator.labels.edits import operations
from annotator.project.workers.senses import SenseLookup
from annotator.ui.state import Document
from annotator.ui.widgets.basic import column, described, label, narrow
from annotator.ui.widgets.threads import Inbox


class SensePicker(QWidget):
    """A drop-down list of a category's WordNet senses, with the chosen one's meaning."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._category: int | None = None
        self._lookup = SenseLookup(Inbox(self, self._receive).deliver)
        tip = "What the name means, for semantic propagation from ImageNet"
        self.choices = narrow(described(QComboBox(), "WordNet sense", tip))
        self.meaning = label()
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.meaning.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self.setLayout(column(self.choices, self.meaning))
        self.choices.activated.connect(self._choose)

    def show_category(self, category: int | None) -> None:
        self._category = category
        terms = self._document.labels.categories
        name = "" if category is None else terms.name[category]
        senses = self._lookup.senses.get(name, {})
        self.choices.clear()
        for sense, definition in senses.items():
            self.choices.addItem(
                f"{sense.rsplit('.', 2)[0].replace('_', ' ')}: {definition}", sense
            )
        self.choices.setEnabled(bool(senses))
        if category is not None and senses:
            self.choices.setCurrentIndex(max(self.choices.findData(terms.sense[category]), 0))
            self.meaning.setText(f"WordNet sense: {senses[self.choices.currentData()]}")
        elif name in self._lookup.senses:
            self.meaning.setText(
                f"“{name}” has no WordNet sense, so semantic propagation leaves it out."
            )
        else:
            self.meaning.setText("Looking it up in WordNet…" if name else "")
            if name:
                self._lookup.ask(terms.name[terms.live()].tolist())

    def showEvent(self, event: QEvent) -> None:
        self._lookup.start()
        self.show_category(self._category)

    def stop(self) -> None:
        self._lookup.stop()

    def _receive(self, message: object) -> None:
        if problem := self._lookup.receive(message):
            self.meaning.setText(problem)
        else:
            self.show_category(self._category)

    def _choose(self) -> None:
        if self._category is not None:
            self._document.do(operations.choose_sense, self._category, self.choices.currentData())
