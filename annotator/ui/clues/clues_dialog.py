"""Lists the details and the sources of hints, with how good each source is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidgetItem, QWidget

from annotator.labels.clues.hints import remove_hints
from annotator.labels.fields.details import names_authors, sort_keys
from annotator.labels.kinds import SheetKind
from annotator.labels.tables import folded
from annotator.project.hints.accuracy import (
    ACCURACY_HEADINGS,
    ACCURACY_NOTE,
    SourceAccuracy,
    accuracies_in,
    accuracy_table,
)
from annotator.ui.state import Document, LiveQuality, Processes, Selection, Summaries
from annotator.ui.widgets.basic import button, choosable_table, fill_table, heading, label, row
from annotator.ui.widgets.forms import InfoDialog

ON_DETAILS = (
    "Texts and numbers that came with the items in a table, such as titles or prices. The model "
    "learns from those that are ticked."
)
ON_HINTS = (
    f"What other models say. Hints help the estimates, and never become answers. {ACCURACY_NOTE}"
)
LONGEST_EXAMPLE = 80


@dataclass(eq=False)
class CluesDialog(InfoDialog):
    host: QWidget
    document: Document
    processes: Processes
    summaries: Summaries
    quality: LiveQuality
    selection: Selection
    import_file: Callable[[], object]
    import_hints: Callable[[], object]
    guess: Callable[[], object]

    def __post_init__(self) -> None:
        self.details = choosable_table(("Detail", "Items", "For example"))
        self.sources = choosable_table(ACCURACY_HEADINGS)
        self._sort = button(
            "Sort the items by it", "Like values then stand together", self._sort_items
        )
        self._remove = button("Remove the source", "Undo brings it back", self._remove_source)
        import_table = button(
            "Import a table…",
            "It needs a column of ids or file names",
            partial(self._go_on, self.import_file),
        )
        import_hints = button(
            "Import hints…", "Any table or annotation file", partial(self._go_on, self.import_hints)
        )
        guess = button(
            "Ask a model to guess…",
            "On this computer, or on a server",
            partial(self._go_on, self.guess),
        )
        super().__init__(
            self.host,
            "Details and hints",
            heading("Details"),
            label(ON_DETAILS),
            (self.details, 2),
            row(import_table, self._sort, None),
            8,
            heading("Hints"),
            label(ON_HINTS),
            (self.sources, 3),
            row(import_hints, guess, self._remove, None),
        )
        self.resize(760, 640)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._is_open = True
        self.finished.connect(lambda: setattr(self, "_is_open", False))
        self._list_details()
        self._show_sources([])
        self.details.itemChanged.connect(self._switch_detail)
        self.quality.changed.connect(self._measure)
        self._measure()

    def _go_on(self, action: Callable[[], object]) -> None:
        self.accept()
        action()

    def _list_details(self) -> None:
        details = self.document.labels.details()
        ignored = set(map(folded, self.document.project.settings.ignored_details))
        rows = []
        for name, texts in details.items():
            filled = texts[texts != ""]
            rows.append((name, f"{len(filled):,}", next(iter(filled), "")[:LONGEST_EXAMPLE]))
        fill_table(self.details, rows, gap=44)
        for place, name in enumerate(details):
            if (cell := self.details.item(place, 0)) and not names_authors(name):
                is_used = folded(name) not in ignored
                cell.setCheckState(Qt.CheckState.Checked if is_used else Qt.CheckState.Unchecked)
        self.details.selectRow(0)
        self._sort.setEnabled(bool(details))

    def _switch_detail(self, cell: QTableWidgetItem) -> None:
        settings = self.document.project.settings
        ignored = [own for own in settings.ignored_details if folded(own) != folded(cell.text())]
        ignored += [cell.text()] * (cell.checkState() != Qt.CheckState.Checked)
        self.processes.set_settings(replace(settings, ignored_details=tuple(ignored)))

    def _sort_items(self) -> None:
        texts = list(self.document.labels.details().values())[max(self.details.currentRow(), 0)]
        self.accept()
        self.selection.sort(None, sort_keys(texts), descending=False)

    def _measure(self) -> None:
        quality = self.quality.now

        def measure() -> list[SourceAccuracy]:
            return accuracies_in([self.summaries.scope(what) for what in SheetKind], quality)

        self.summaries.submit(CluesDialog, measure, self._show_sources)

    def _show_sources(self, found: list[SourceAccuracy]) -> None:
        if self._is_open:
            fill_table(self.sources, accuracy_table(found)[1:])
            self.sources.selectRow(max(self.sources.currentRow(), 0))
            self._remove.setEnabled(bool(found))

    def _remove_source(self) -> None:
        if cell := self.sources.item(self.sources.currentRow(), 0):
            self._remove.setEnabled(False)
            self.document.do(remove_hints, cell.text())
