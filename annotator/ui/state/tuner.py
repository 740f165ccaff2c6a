"""Follows the tuning of the encoder, which runs in the background."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from annotator.common.errors import AnnotatorError
from annotator.labels.kinds import ATTRIBUTES
from annotator.project.background import Failure, TuningEnded, TuningProgress
from annotator.project.summaries import tuning_verdict
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.threads import painting_meanwhile


class Tuner(QObject):
    """Starts and cancels tuning, puts the result to use, and says which fields it helps."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.progress: TuningProgress | None = None
        """None unless tuning is under way."""
        self._verdict_due = False
        self._applied = False
        workspace.tuning_heard.connect(self._hear)
        workspace.progressed.connect(self._give_verdict)

    def can_start(self) -> bool:
        """Whether the project can be tuned. If not, a notice says why."""
        try:
            self._job = painting_meanwhile(self._workspace.project.tuning_job)
        except AnnotatorError as error:
            self._workspace.notices.warn(str(error))
            return False
        return True

    def start(self) -> None:
        """Tune on the answers as they were at `can_start`."""
        self._workspace.background.tune(self._job)
        self._show(TuningProgress("waiting to tune"))

    def cancel(self) -> None:
        # The process would otherwise get the job again, should it ever be restarted.
        self._workspace.background.tune(None)
        self._show(None)

    def _show(self, progress: TuningProgress | None) -> None:
        self.progress = progress
        self.changed.emit()

    def _hear(self, message: TuningProgress | TuningEnded | Failure) -> None:
        if not self.progress:
            return
        if isinstance(message, TuningProgress):
            self._show(message)
            return
        self.cancel()
        workspace = self._workspace
        if isinstance(message, TuningEnded) and message.name:
            self._verdict_due = True
            self._applied = False
            settings = replace(workspace.project.settings, tuning=message.name, use_tuning=True)
            workspace.set_settings(settings)
        elif isinstance(message, TuningEnded):
            workspace.notices.warn(message.failure)

    def _give_verdict(self) -> None:
        """Once the tuned encoder has seen every item, and the model has learnt from that."""
        workspace = self._workspace
        self._applied |= bool(workspace.progress.stage)
        settled = not workspace.progress.stage and workspace.estimates[ATTRIBUTES].settled
        if self._verdict_due and self._applied and settled:
            self._verdict_due = False
            estimates = workspace.estimates[ATTRIBUTES]
            workspace.notices.announce(tuning_verdict(workspace.labels, estimates))
