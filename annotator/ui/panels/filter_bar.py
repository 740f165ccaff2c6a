"""The filter and the search, which every panel follows."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from annotator.labels.settings import reads_text
from annotator.labels.views.filtering.filter import SHOWS, Filter
from annotator.project.workers.background import SearchResult
from annotator.ui.state import Document, Notices, Processes, Selection
from annotator.ui.widgets.basic import button, choice, line_edit, narrow, row, tooltip
from annotator.ui.widgets.theme import NOTICE
from annotator.ui.widgets.threads import throttled

FILTER_TIP = (
    "Values such as black or colour=black, tags, and parts of a file name, id, note or detail. "
    "All the words must fit. Quotes seek a text."
)


class FilterBar(QWidget):
    finished = Signal()
    """Sent when the keyboard is no longer needed here."""

    def __init__(
        self, document: Document, processes: Processes, selection: Selection, notices: Notices
    ) -> None:
        super().__init__()
        self._document = document
        self._processes = processes
        self._notices = notices
        self._selection = selection
        self.conditions = button("", "", self._drop_conditions)
        self.conditions.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.conditions.setStyleSheet(f"text-align: left; padding: 3px; background: {NOTICE}")
        self.conditions.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.search = line_edit("Filter", FILTER_TIP)
        self.search.setClearButtonEnabled(True)
        self.shows = narrow(choice("Which images to show", SHOWS))
        self.shows.setMinimumContentsLength(9)
        self.looks = line_edit(
            "Looks like…", "Describe a picture and press Enter: the most like it come first (/)"
        )
        self.looks.setClearButtonEnabled(True)
        self._row = row((self.search, 2), (self.looks, 2), (self.shows, 1), (self.conditions, 3))
        self.setLayout(self._row)
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.looks.returnPressed.connect(self._search_by_text)
        self.looks.textChanged.connect(
            lambda text: None if text else self._selection.set_search(None)
        )
        self.search.textEdited.connect(throttled(self, 150, self._filter))
        for signal in (self.search.returnPressed, self.shows.activated):
            signal.connect(self._filter)
            signal.connect(self.finished)
        processes.found.connect(self._found)
        processes.progressed.connect(self._offer_search)
        selection.listed.connect(self._show_filter)
        self._show_filter()
        self._offer_search()

    def add_button(self, widget: QWidget) -> None:
        self._row.addWidget(widget)

    def rest(self, is_resting: bool) -> None:
        """While a view takes the keys, only a filter in force is shown, so nobody types here."""
        self.setEnabled(not is_resting)
        self.setVisible(not is_resting or self._selection.filter != Filter())

    def _offer_search(self) -> None:
        able = reads_text(self._document.project.settings.encoder)
        self.looks.setVisible(able)
        if not able:
            self.looks.clear()

    def _search_by_text(self) -> None:
        if text := self.looks.text().strip():
            self._notices.flash("Searching…", 3000)
            self._processes.background.search(text)
        self.finished.emit()

    def _found(self, found: SearchResult) -> None:
        if found.text == self.looks.text().strip():
            self._selection.set_search(found)

    def _filter(self) -> None:
        self._selection.set_filter(
            replace(self._selection.filter, text=self.search.text(), show=self.shows.currentData())
        )

    def _drop_conditions(self) -> None:
        self._selection.set_filter(Filter(self._selection.filter.text, self._selection.filter.show))

    def _show_filter(self) -> None:
        text = self._selection.filter.describe(self._document.labels)
        self.conditions.setText("✕ " + text.replace("&", "&&"))
        self.conditions.setToolTip(tooltip(f"{text}\nClick to drop these conditions"))
        self.conditions.setVisible(bool(text))
        if not self.search.hasFocus():
            self.search.setText(self._selection.filter.text)
        self.shows.setCurrentIndex(self.shows.findData(self._selection.filter.show))
