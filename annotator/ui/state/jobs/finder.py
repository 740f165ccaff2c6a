"""The suggested objects, and the process that finds them and learns from verdicts."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Signal

from annotator.common.errors import AnnotatorError
from annotator.labels.clues.hints import hinted_objects
from annotator.labels.edit import Edit
from annotator.labels.suggestions import Suggestions
from annotator.project.objects import (
    Found,
    ObjectSearch,
    ProjectObjects,
    Worker,
    download_note,
    finding_worker,
)
from annotator.project.workers.background import Failure, without_restart
from annotator.project.workers.jobs import JobProgress
from annotator.ui.state.document import Document
from annotator.ui.state.notices import Notices
from annotator.ui.widgets.threads import Inbox, painting_meanwhile, throttled

RELEARN_MS = 300


class Finder(QObject):
    changed = Signal()
    """Sent when `waiting` has changed."""
    progressed = Signal()
    found = Signal(object)
    """Sent with each `Found` of a search that a person has started."""

    def __init__(self, document: Document, notices: Notices) -> None:
        super().__init__(document)
        self._document = document
        self._notices = notices
        self.objects = ProjectObjects(document.project)
        self._all = self.objects.saved_suggestions()
        self._hinted = Suggestions()
        """The scored boxes that were imported."""
        self._hints_changed = True
        self.waiting = Suggestions()
        self._is_worth_review = False
        self.progress: JobProgress | None = None
        self._worker: Worker | None = None
        self._is_asked = False
        self._is_stopped = False
        self._known_verdicts = self._verdicts()
        document.applied.connect(self._follow_edit)
        document.reshaped.connect(self._update_waiting)
        document.reshaped.connect(throttled(self, RELEARN_MS, self._relearn))
        self._update_waiting()

    def start(self, search: ObjectSearch) -> None:
        self.objects.save_settings(search.settings)
        self._is_asked = True
        self._is_stopped = False
        self._post(search)

    def stop(self) -> None:
        """End the process. The suggestions stay, but are not refitted until the next start."""
        if self._worker:
            self._worker.stop()
        self._worker = None
        self._is_stopped = True
        self._show(None)

    def _post(self, search: ObjectSearch) -> None:
        self._known_verdicts = self._verdicts()
        self._worker = self._worker or finding_worker(Inbox(self, self._receive).deliver)
        self._worker.post(search)
        self._worker.start()
        self._show(self.progress or JobProgress("finding objects"))

    def _verdicts(self) -> int:
        """A number that changes when an object is named, moved, removed or dismissed."""
        labels = self._document.labels
        if not len(self._all):
            return 0
        items = labels.items
        parts = items.boxes(), items.category, items.removed, labels.dismissals.removed
        return hash(tuple(part.tobytes() for part in parts))

    def _relearn(self) -> None:
        if self._is_stopped or self._document.closed or self._verdicts() == self._known_verdicts:
            return
        try:
            search = painting_meanwhile(partial(self.objects.search, self.objects.settings))
        except AnnotatorError:
            return
        if not download_note(search.networks):
            self._post(search)

    @property
    def needs_review(self) -> bool:
        """Whether good suggestions wait, or a search that a person asked for is running."""
        return self._is_worth_review or (self._is_asked and self.progress is not None)

    @property
    def has_searched(self) -> bool:
        return len(self._all) + len(self._hinted) > 0

    def _follow_edit(self, edit: Edit | None) -> None:
        self._hints_changed |= not edit or edit.touches("sources", "images")

    def _update_waiting(self) -> None:
        labels = self._document.labels
        if self._hints_changed:
            self._hinted = painting_meanwhile(partial(hinted_objects, labels))
            self._hints_changed = False
        if len(every := Suggestions.joined([self._all, self._hinted])) or len(self.waiting):
            self.waiting = painting_meanwhile(partial(every.waiting, labels))
            self._is_worth_review = self.waiting.are_worth_review
            self.changed.emit()

    def _show(self, progress: JobProgress | None) -> None:
        self.progress = progress
        self.progressed.emit()

    def _receive(self, message: object) -> None:
        if not self._worker:
            return
        if isinstance(message, JobProgress):
            self._show(message)
        elif isinstance(message, Failure):
            self.stop()
            self._notices.warn(without_restart(message))
        elif isinstance(message, Found):
            settings = self.objects.settings
            with suppress(AnnotatorError):
                self.objects.keep_commits([settings.detector, settings.patch_encoder])
            is_first = not len(self._all)
            self._all = message.suggestions
            self._known_verdicts = self._verdicts() if is_first else self._known_verdicts
            self._update_waiting()
            if message.is_final:
                self._show(None)
            if self._is_asked:
                self._is_asked = not message.is_final
                self.found.emit(message)
