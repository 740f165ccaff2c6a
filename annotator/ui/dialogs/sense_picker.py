"""Shows what WordNet takes a category's name to mean, and lets the user pick another sense."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from annotator.jobs.messages import Failure, Names, Senses
from annotator.jobs.worker import Worker
from annotator.labels import operations
from annotator.ui.widgets import column, described, label, narrow
from annotator.ui.workspace import Workspace


class SensePicker(QWidget):
    _received = Signal(object)

    def __init__(self, space: Workspace) -> None:
        super().__init__()
        self._space = space
        self._category: int | None = None
        self._senses: dict[str, dict[str, str]] = {}
        self._worker: Worker | None = None
        tip = "What the name means, for semantic propagation from ImageNet"
        self.choices = narrow(described(QComboBox(), "WordNet sense", tip))
        self.meaning = label()
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.meaning.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self.setLayout(column(self.choices, self.meaning))
        self.choices.activated.connect(self._choose)
        self._received.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    def show_category(self, category: int | None) -> None:
        self._category = category
        terms = self._space.labels.categories
        name = "" if category is None else terms.name[category]
        senses = self._senses.get(name, {})
        self.choices.clear()
        for sense, definition in senses.items():
            self.choices.addItem(
                f"{sense.rsplit('.', 2)[0].replace('_', ' ')}: {definition}", sense
            )
        self.choices.setEnabled(bool(senses))
        if category is not None and senses:
            self.choices.setCurrentIndex(max(self.choices.findData(terms.sense[category]), 0))
            self.meaning.setText(f"WordNet sense: {senses[self.choices.currentData()]}")
        elif name in self._senses:
            self.meaning.setText(
                f"“{name}” has no WordNet sense, so semantic propagation leaves it out."
            )
        else:
            self.meaning.setText("Looking it up in WordNet…" if name else "")
            if name and self._worker:
                self._worker.post(Names(terms.name[terms.live()].tolist()))

    def showEvent(self, event: QEvent) -> None:
        self._worker = self._worker or Worker(
            "WordNet look-up", "annotator.jobs.senses_process", 0, self._received.emit
        )
        self._worker.start()
        self.show_category(self._category)

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None

    def _receive(self, message: object) -> None:
        if isinstance(message, Senses):
            self._senses |= message.by_name
            self.show_category(self._category)
        elif isinstance(message, Failure):
            self.meaning.setText(message.text)

    def _choose(self) -> None:
        if self._category is not None:
            self._space.do(operations.choose_sense, self._category, self.choices.currentData())
