"""Says what a new batch needs, lists the batches, and starts work on one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from annotator.labels.kinds import SheetKind
from annotator.labels.start import start_of
from annotator.labels.views.batches import batch_names
from annotator.labels.views.filtering.filter import Filter
from annotator.project.summaries import BatchNeeds, batch_needs
from annotator.ui.controllers.guide import Guide
from annotator.ui.dialogs.batches_dialog import BatchesDialog
from annotator.ui.state import Document, LiveEstimates, Notices, Processes, Selection, Summaries
from annotator.ui.widgets.threads import throttled

PAUSE_MS = 500


@dataclass(eq=False)
class Batches:
    parent: QWidget
    document: Document
    estimates: LiveEstimates
    processes: Processes
    summaries: Summaries
    selection: Selection
    notices: Notices
    guide: Guide

    def __post_init__(self) -> None:
        self._sizes = self._current_sizes()
        self._progress_at_import: object = None
        """The progress of analysis when a batch or a model came; None once it is announced."""
        self.document.reshaped.connect(self._notice_import)
        self.processes.progressed.connect(throttled(self.parent, PAUSE_MS, self._check))

    def list_all(self) -> None:
        is_analysing = bool(self.processes.progress.stage)
        dialog = BatchesDialog(self.parent, is_analysing, self.show, self.ask_about)
        self._find_needs(dialog.list_needs)
        dialog.open()

    def show(self, name: str) -> None:
        self.selection.set_filter(Filter(batch=name))

    def ask_about(self, name: str) -> None:
        self.guide.stop()
        self.show(name)
        self.guide.next()

    def _current_sizes(self) -> tuple[int, object]:
        labels = self.document.labels
        return len(labels.items), start_of(labels)

    def _notice_import(self) -> None:
        if self._sizes == (sizes := self._current_sizes()):
            return
        labels = self.document.labels
        has_new_start = sizes[1] and sizes[1] != self._sizes[1]
        # Drawn items have no source.
        has_new_batch = any(labels.items.source[self._sizes[0] :])
        self._sizes = sizes
        if has_new_start or (has_new_batch and (sizes[1] or len(batch_names(labels)) > 1)):
            self._progress_at_import = self.processes.progress

    def _check(self) -> None:
        progress = self.processes.progress
        before = self._progress_at_import
        if before is None or before is progress or progress.stage:
            return
        if all(map(self.estimates.up_to_date, SheetKind)):
            self._progress_at_import = None
            self._find_needs(self._tell)

    def _find_needs(self, done: Callable[[list[BatchNeeds]], None]) -> None:
        needs = partial(batch_needs, self.document.labels, dict(self.estimates.by_sheet))
        self.summaries.submit(done, needs, done)

    def _tell(self, found: list[BatchNeeds]) -> None:
        if found and (newest := found[-1]).answered < newest.values:
            offer = "Ask about it", partial(self.ask_about, newest.name)
            self.notices.suggest(newest.sentence, offer)
