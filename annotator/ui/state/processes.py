"""The background processes that analyse the images and fit the models, and their progress."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Signal

from annotator.common.errors import AnnotatorError
from annotator.labels.edit import Edit
from annotator.labels.estimates import Estimates, Refit
from annotator.labels.kinds import SheetKind
from annotator.labels.settings import Settings
from annotator.project import NetworkUnavailable
from annotator.project.workers.background import (
    AnalysisProgress,
    Evidence,
    Failure,
    SearchFailed,
    SearchResult,
    TuningEnded,
    TuningProgress,
    UnreadableImages,
)
from annotator.project.workers.feed import Feed
from annotator.ui.state.document import Document
from annotator.ui.state.notices import Notices
from annotator.ui.widgets.threads import Inbox, painting_meanwhile, throttled

# The first picture comes before the learners, which take every core as they load.
START_MS = 400


class Processes(QObject):
    """Sends each edit to the processes, and turns their messages into signals."""

    progressed = Signal()
    fitted = Signal(object, object)
    """Sent with a sheet, and its new `Estimates` or `Refit`."""
    refitting = Signal()
    """Sent when the features or settings change, so that every estimate will be replaced."""
    images_checked = Signal(object)
    """Sent with the reason why each unreadable image cannot be read."""
    lacks_network = Signal(str)
    """Sent when analysis has stopped, with the reason why a network cannot be loaded."""
    found = Signal(object)
    """Sent with a search's result."""
    located = Signal(object)
    """Sent with the `Evidence` that was asked for."""
    tuning_reported = Signal(object)
    """Sent with each message about tuning, and with each failure of the process that does it."""

    def __init__(self, document: Document, notices: Notices) -> None:
        super().__init__(document)
        self._document = document
        self._project = document.project
        self._notices = notices
        self.progress = AnalysisProgress("starting", 0, 0, {})
        self.failures = dict[str, str]()
        self.feed = Feed(self._project.path, Inbox(self, self._receive).deliver)
        self.background = self.feed.background

    def start(self) -> None:
        self._tell_all()
        # Analysis starts at once: it has the most to load, and its priority is the lowest.
        self.background.analysis.start()
        throttled(
            self, START_MS, lambda: None if self._document.closed else self.background.start()
        )()

    def follow_edit(self, edit: Edit | None, quick: bool) -> None:
        if not edit:
            self._tell_all()
            return
        project = self._project
        tell = partial(self.feed.tell, project.labels, project.revision, project.settings, edit)
        if quick:
            tell()
        else:
            painting_meanwhile(tell)

    def set_settings(self, settings: Settings) -> None:
        self._project.settings = settings
        self._project.save_settings()
        self.start_over()

    def start_over(self) -> None:
        """Analyse the images again, and fit the models again."""
        self.refitting.emit()
        self._tell_all()
        self.progressed.emit()

    def _tell_all(self) -> None:
        project = self._project
        painting_meanwhile(
            lambda: self.feed.tell_all(project.labels, project.revision, project.settings)
        )

    def _receive(self, sender: str, message: object) -> None:
        if self._document.closed:
            return
        if sender == "analysis" and isinstance(message, TuningProgress | TuningEnded | Failure):
            self.tuning_reported.emit(message)
        if isinstance(message, SearchFailed):
            self._notices.failed.emit(message.reason)
            return
        if isinstance(message, NetworkUnavailable):
            self.lacks_network.emit(str(message))
        if isinstance(message, Failure):
            self.failures[sender] = message.text
            self._notices.failed.emit(message.text)
        else:
            self.failures.pop(sender, None)
        if isinstance(message, Estimates | Refit):
            self.fitted.emit(SheetKind(sender), message)
        elif isinstance(message, SearchResult):
            self.found.emit(message)
        elif isinstance(message, Evidence):
            self.located.emit(message)
        elif isinstance(message, UnreadableImages):
            self.images_checked.emit(message.by_image)
        elif isinstance(message, AnalysisProgress):
            # A project that cannot be written to pins its networks another time.
            with suppress(AnnotatorError):
                self._project.keep_commits(message.commits)
            if self.progress.total and message.stage != self.progress.stage:
                self.refitting.emit()
            self.progress = message
        self.progressed.emit()
