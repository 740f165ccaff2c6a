"""Has a vision-language model guess in the background, and stores its hints as they come."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from annotator.project.hints.guessing import Guessing
from annotator.project.workers.background import Failure
from annotator.project.workers.jobs import Job, JobProgress
from annotator.ui.clues.guess_form import GuessForm
from annotator.ui.state import Document, LiveEstimates, Notices
from annotator.ui.widgets.basic import agree
from annotator.ui.widgets.threads import Inbox
from annotator.ui.widgets.waiting import run_waiting

# Each storing is a step of undo and starts a complete fit, so they grow ever rarer.
FIRST_STORED = 25
GROWTH = 3


@dataclass(eq=False)
class GuessRunner(QObject):
    progressed = Signal()

    host: QWidget
    document: Document
    estimates: LiveEstimates
    notices: Notices

    def __post_init__(self) -> None:
        super().__init__(self.host)
        self.job = Job(Inbox(self, self._receive).deliver)
        self._guessing: Guessing | None = None
        self._store_at = FIRST_STORED

    def ask(self) -> None:
        """Ask for a model, say what will be sent where, and only then start."""
        form = GuessForm(self.host)
        if not form.exec():
            return
        self.stop()
        address = form.address()
        count = form.count.value() or None
        plan = partial(Guessing, self.document.project, address, count, self.estimates.by_sheet)
        guessing = run_waiting(self.host, "Choosing the items…", plan)
        if agree(self.host, guessing.announcement, "Send" if address.server else "Start"):
            self._guessing = guessing
            self._store_at = FIRST_STORED
            self.job.start(guessing.request, niceness=15)
            self.progressed.emit()

    def stop(self) -> None:
        """End the work, and keep what has come."""
        self.job.stop()
        if self._guessing:
            self.document.do(self._guessing.store)
        self._guessing = None
        self.progressed.emit()

    def _receive(self, message: object) -> None:
        end = self.job.receive(message)
        if not (guessing := self._guessing):
            return
        if isinstance(message, JobProgress) and message.done >= self._store_at:
            self._store_at = GROWTH * message.done
            self.document.do(guessing.store)
        if end:
            self.stop()
        if isinstance(end, Failure):
            self.notices.warn(end.text)
        elif end:
            outcome = guessing.outcome(end.value)
            self.notices.announce(outcome.summary, outcome.warnings)
        self.progressed.emit()
