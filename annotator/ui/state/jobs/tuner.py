"""Follows the tuning of the encoder, which runs in the background."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from annotator.common.errors import AnnotatorError
from annotator.labels.kinds import ATTRIBUTES
from annotator.project.summaries import tuning_verdict
from annotator.project.workers.background import Failure, TuningEnded, TuningProgress
from annotator.ui.state.document import Document
from annotator.ui.state.live_estimates import LiveEstimates
from annotator.ui.state.notices import Notices
from annotator.ui.state.processes import Processes
from annotator.ui.widgets.threads import painting_meanwhile


class Tuner(QObject):
    """Starts and cancels tuning, puts the result to use, and says which fields it helps."""

    changed = Signal()

    def __init__(
        self, document: Document, estimates: LiveEstimates, processes: Processes, notices: Notices
    ) -> None:
        super().__init__(document)
        self._document = document
        self._estimates = estimates
        self._processes = processes
        self._notices = notices
        self.progress: TuningProgress | None = None
        """None unless tuning is under way."""
        self._verdict_due = False
        self._applied = False
        processes.tuning_reported.connect(self._receive)
        processes.progressed.connect(self._give_verdict)

    def can_start(self) -> bool:
        """Whether the project can be tuned. If not, a notice says why."""
        try:
            self._job = painting_meanwhile(self._document.project.tuning_job)
        except AnnotatorError as error:
            self._notices.warn(str(error))
            return False
        return True

    def start(self) -> None:
        """Tune on the answers as they were at `can_start`."""
        self._processes.background.tune(self._job)
        self._show(TuningProgress("waiting to tune"))

    def cancel(self) -> None:
        # The process would otherwise get the job again, should it ever be restarted.
        self._processes.background.tune(None)
        self._show(None)

    def _show(self, progress: TuningProgress | None) -> None:
        self.progress = progress
        self.changed.emit()

    def _receive(self, message: TuningProgress | TuningEnded | Failure) -> None:
        if not self.progress:
            return
        if isinstance(message, TuningProgress):
            self._show(message)
            return
        self.cancel()
        if isinstance(message, TuningEnded) and message.name:
            self._verdict_due = True
            self._applied = False
            settings = replace(
                self._document.project.settings, tuning=message.name, use_tuning=True
            )
            self._processes.set_settings(settings)
        elif isinstance(message, TuningEnded):
            self._notices.warn(message.failure)

    def _give_verdict(self) -> None:
        """Say which fields tuning helps, once all items are encoded again and refitted."""
        self._applied |= bool(self._processes.progress.stage)
        settled = not self._processes.progress.stage and self._estimates[ATTRIBUTES].settled
        if self._verdict_due and self._applied and settled:
            self._verdict_due = False
            estimates = self._estimates[ATTRIBUTES]
            self._notices.announce(tuning_verdict(self._document.labels, estimates))
