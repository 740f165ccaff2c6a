"""Says what a new batch needs, lists the batches, and starts work on one."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from annotator.labels.kinds import SheetKind
from annotator.labels.start import start_of
from annotator.labels.views.batches import batch_names
from annotator.labels.views.filter import Filter
from annotator.project.summaries import BatchNeeds, batch_needs
from annotator.ui.controllers.guide import Guide
from annotator.ui.dialogs.batches_dialog import BatchesDialog
from annotator.ui.state import Document, LiveEstimates, Notices, Processes, Selection, Summaries
from annotator.ui.widgets.threads import soon

PAUSE_MS = 500


class Batches(QObject):
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        estimates: LiveEstimates,
        processes: Processes,
        summaries: Summaries,
        selection: Selection,
        notices: Notices,
        guide: Guide,
    ) -> None:
        super().__init__(parent)
        self._parent = parent
        self._document = document
        self._estimates = estimates
        self._processes = processes
        self._summaries = summaries
        self._selection = selection
        self._notices = notices
        self._guide = guide
        self._sizes = self._current_sizes()
        self._news_after: object = None
        """Analysis's last word before a batch or a model came, until the person is told."""
        document.reshaped.connect(self._notice_import)
        processes.progressed.connect(soon(self, PAUSE_MS, self._look))

    def list_all(self) -> None:
        BatchesDialog(
            self._parent,
            self._document,
            self._estimates,
            self._processes,
            self._summaries,
            self.show,
            self.ask_about,
        ).open()

    def show(self, name: str) -> None:
        self._selection.set_filter(Filter(batch=name))

    def ask_about(self, name: str) -> None:
        self._guide.stop()
        self.show(name)
        self._guide.next()

    def _current_sizes(self) -> tuple[int, object]:
        labels = self._document.labels
        return len(labels.items), start_of(labels)

    def _notice_import(self) -> None:
        if self._sizes == (sizes := self._current_sizes()):
            return
        labels = self._document.labels
        has_new_start = sizes[1] and sizes[1] != self._sizes[1]
        # Drawn items have no source.
        has_new_batch = any(labels.items.source[self._sizes[0] :])
        self._sizes = sizes
        if has_new_start or (has_new_batch and (sizes[1] or len(batch_names(labels)) > 1)):
            self._news_after = self._processes.progress

    def _look(self) -> None:
        progress = self._processes.progress
        if self._news_after is None or self._news_after is progress or progress.stage:
            return
        if all(map(self._estimates.up_to_date, SheetKind)):
            self._news_after = None
            needs = partial(batch_needs, self._document.labels, dict(self._estimates.by_sheet))
            self._summaries.submit(id(self), needs, self._tell)

    def _tell(self, found: list[BatchNeeds]) -> None:
        if found and (newest := found[-1]).answered < newest.values:
            offer = "Ask about it", partial(self.ask_about, newest.name)
            self._notices.suggest(newest.sentence, offer)
