"""The newest estimates, and the cells that they make together with the answers."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from annotator.common.arrays import Ints
from annotator.common.memory import give_back_memory
from annotator.labels.estimates import Estimates, Refit
from annotator.labels.fields.field import Field
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.views.cells import Cells
from annotator.labels.views.field_cells import AnyCells, FieldCells, value_cells
from annotator.labels.views.option_offer import OptionOffer
from annotator.ui.state.document import Document
from annotator.ui.state.notices import Notices
from annotator.ui.state.processes import Processes
from annotator.ui.widgets.threads import painting_meanwhile

# Replacing this many estimates frees enough memory to be worth giving back.
MANY_ESTIMATES = 30_000_000


class LiveEstimates(QObject):
    """Holds the estimates of each sheet, and replaces them as the learners send new ones."""

    received = Signal(object, object)
    """Sent first, for the other models, with the sheet and its `Estimates` or `Refit`."""
    changed = Signal(object)
    """Sent when new estimates have arrived, with their sheet."""

    def __init__(self, document: Document, processes: Processes, notices: Notices) -> None:
        super().__init__(document)
        self._document = document
        self._processes = processes
        self._notices = notices
        self.by_sheet = {
            what: document.project.saved_estimates(what, outdated_too=True) or Estimates()
            for what in SheetKind
        }
        self._unsaved = set[SheetKind]()
        self._warned = set[str]()
        processes.fitted.connect(self._take)
        processes.refitting.connect(self._unsettle)

    def __getitem__(self, what: SheetKind) -> Estimates:
        return self.by_sheet[what]

    def cells(self, what: SheetKind, rows: Ints, columns: Ints) -> Cells:
        return Cells(self._document.labels, what, self.by_sheet[what], rows, columns)

    def values(self, what: SheetKind, rows: Ints, keys: Ints) -> AnyCells:
        """Items × fields, or images × tags."""
        return value_cells(self._document.labels, what, self.by_sheet[what], rows, keys)

    def field_cells(self, items: Ints, keys: Ints) -> FieldCells:
        return FieldCells(self._document.labels, self.by_sheet[ATTRIBUTES], items, keys)

    def offer(self, field: Field | None, items: Ints) -> OptionOffer | None:
        """The options to put to a person for some items; None unless the field is a choice."""
        if not field or not field.is_choice or not len(items):
            return None
        return OptionOffer.for_items(self._document.labels, self.by_sheet[ATTRIBUTES], field, items)

    def caught_up(self, what: SheetKind) -> bool:
        """Whether the estimates know of every answer, if only by a quick refit."""
        return self.by_sheet[what].revision >= self._processes.feed.wanted[what]

    def up_to_date(self, what: SheetKind) -> bool:
        """Whether the estimates come from a complete fit that knows of every answer."""
        return self.by_sheet[what].settled and self.caught_up(what)

    def failure(self, what: SheetKind) -> str:
        """Why a sheet's learner has failed; empty if it has not."""
        return self._processes.failures.get(what, "")

    def save(self) -> None:
        """Put new estimates in the cache, so that the project reopens with them."""
        for what, estimates in self.by_sheet.items():
            fresh = self.up_to_date(what) and not self._processes.progress.stage
            if what in self._unsaved and estimates.values.size:
                self._document.project.save_estimates(what, estimates, fresh)

    def _unsettle(self) -> None:
        for what in filter(self._processes.background.learns, SheetKind):
            self.by_sheet[what] = self.by_sheet[what].unsettled()

    def _take(self, what: SheetKind, news: Estimates | Refit) -> None:
        old = self.by_sheet[what]
        if isinstance(news, Estimates) and news.is_rough and old.values.size:
            # The saved estimates are better than a rough first fit.
            return
        self._unsaved.add(what)
        if isinstance(news, Refit) and not old.covers(news):
            estimates = painting_meanwhile(partial(old.updated, news))
        else:
            estimates = old.updated(news)
        self.by_sheet[what] = estimates
        self.received.emit(what, news)
        if isinstance(news, Estimates) and news.values.size >= MANY_ESTIMATES:
            self._document.file_work.submit("memory", give_back_memory, lambda _: None)
        self.changed.emit(what)
        # Analysis may be about to supply what a warning says is missing.
        if estimates.settled and not self._processes.progress.stage:
            for warning in estimates.warnings:
                if warning not in self._warned:
                    self._warned.add(warning)
                    self._notices.failed.emit(warning)
