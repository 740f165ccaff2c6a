"""An open project as the panels see it: edits go in, and signals come out."""

from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate, ParamSpec

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from annotator.jobs.background import Background
from annotator.jobs.catalogue import Catalogue
from annotator.jobs.messages import Failure, Found, Progress
from annotator.labels.answers import WHATS, What
from annotator.labels.arrays import Floats, Ints
from annotator.labels.cells import Cells
from annotator.labels.draft import Draft
from annotator.labels.edit import Edit, Vocabulary
from annotator.labels.errors import AnnotatorError
from annotator.labels.estimates import Estimates
from annotator.labels.filter import Filter
from annotator.labels.labels import Labels
from annotator.labels.settings import Settings
from annotator.labels.tables import NONE
from annotator.project import Project
from annotator.ui.pictures import Pictures
from annotator.ui.selection import Selection, index_of
from annotator.ui.threads import Lane

P = ParamSpec("P")


class Workspace(QObject):
    edited = Signal()
    estimated = Signal()
    progressed = Signal()
    failed = Signal(str)
    found = Signal(object)
    _received = Signal(str, object)

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.pictures, self.summaries = Pictures(project, self), Lane(self, 10)
        self.chores = Lane(self, 10)
        self.progress = Progress("starting", 0, 0, {})
        self.estimates = {what: project.saved_estimates(what) or Estimates() for what in WHATS}
        self.selection = Selection(project, self._passing, self)
        self.failures: dict[str, str] = {}
        self._wanted = dict.fromkeys(WHATS, project.revision)
        self.closed, self._warned = False, set[str]()
        self._catalogue: Catalogue
        self._received.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self.background = Background(self._received.emit)
        self._tell(WHATS, catalogue=True)
        self.selection.moved.connect(self._hurry)
        self._watch = QTimer(self, interval=1500)
        self._watch.timeout.connect(self._follow_file)
        self._watch.start()

    def close(self, remembered: dict[str, dict[str, object]]) -> None:
        self.closed = True
        for part in (self._watch, self.background, self.pictures, self.summaries, self.chores):
            part.stop()
        # Neither holds anyone's work, so a read-only project closes without complaint.
        with suppress(AnnotatorError):
            for name, value in remembered.items():
                self.project.file.set_setting(name, value)
            for what in WHATS:
                if self.up_to_date(what) and not self.progress.stage:
                    self.project.save_estimates(what, self.estimates[what])
        self.project.close()

    @property
    def labels(self) -> Labels:
        return self.project.labels

    @property
    def problems(self) -> dict[int, str]:
        """Why images cannot be read."""
        return self.progress.problems | self.pictures.problems

    def _passing(self, conditions: Filter) -> tuple[Ints, Ints]:
        return conditions.apply(self.labels, self.estimates["attributes"], self.problems)

    def cells(self, what: What, rows: Ints, columns: Ints) -> Cells:
        return Cells(self.labels, what, self.estimates[what], rows, columns)

    def belief(self, items: Ints, attribute: int) -> Floats:
        return self.cells("attributes", items, np.array([attribute])).beliefs[:, 0]

    def showable(self, what: What, filtered: bool = True) -> Ints:
        """The rows to ask about: those with a picture, unless the project has none at all."""
        rows = self.labels.rows(what)
        images = self.labels.items.image[rows] if what == "attributes" else rows
        pictured = ~np.isin(images, [NONE, *self.problems])
        rows = rows[pictured] if pictured.any() else rows
        return rows[np.isin(rows, self.selection.shown(what))] if filtered else rows

    def nothing_to_ask(self, vocabulary: Vocabulary, pinned: bool = False) -> str:
        if not len(self.labels.terms(vocabulary).live()):
            return f"There are no {vocabulary} to ask about yet. F2 adds some."
        subject = "this one" if pinned else f"the {vocabulary}"
        scope = "" if self.selection.filter == Filter() else " under the current filter"
        return f"Nothing is left to ask about {subject}{scope}."

    def caught_up(self, what: What) -> bool:
        """Whether the estimates know of every answer, if only by a quick refit."""
        return self.estimates[what].revision >= self._wanted[what]

    def up_to_date(self, what: What) -> bool:
        return self.estimates[what].settled and self.caught_up(what)

    def do(
        self, operation: Callable[Concatenate[Draft, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> bool:
        """Whether anything changed."""
        return self.attempt(lambda: self.project.edit(operation, *args, **kwargs))

    def commit(self, edit: Edit) -> bool:
        return self.attempt(lambda: self.project.commit(edit))

    def undo(self) -> bool:
        return self.attempt(self.project.undo)

    def redo(self) -> bool:
        return self.attempt(self.project.redo)

    def set_settings(self, settings: Settings) -> None:
        self.project.settings = settings
        self.project.save_settings()
        self.estimates = {what: e.unsettled() for what, e in self.estimates.items()}
        self._tell(WHATS, catalogue=True)
        self.progressed.emit()

    def attempt(self, change: Callable[[], Edit | None]) -> bool:
        try:
            edit = change()
        except AnnotatorError as error:
            self.failed.emit(f"Not done. {error}")
            return False
        if edit is None:
            return False
        moved = self._catalogue.outdated_by(edit, self.labels, self.project.settings)
        self._tell([what for what in WHATS if moved or edit.bears_on(what)], moved)
        if edit.changes_any("images", "path", "width"):
            self.pictures.forget()
        if edit.changes_any("items", "removed", "image") or any(
            edit.changes_any(table, "removed", "position") for table in ("images", "attributes")
        ):
            self.selection.relist()
        self.edited.emit()
        return True

    def _tell(self, whats: list[What] | tuple[What, ...], catalogue: bool) -> None:
        self._wanted |= dict.fromkeys(whats, self.project.revision)
        snapshots = [self.project.snapshot(what) for what in whats]
        if catalogue:
            self._catalogue = self.project.catalogue()
        self.background.tell(snapshots, self._catalogue if catalogue else None)

    def _hurry(self) -> None:
        if self.progress.stage:
            shown = self.selection.shown_images
            after = shown[index_of(shown, self.selection.image) + 1 :][:8].tolist()
            self.background.look_at([self.selection.image, *after])

    def _follow_file(self) -> None:
        """Pick up what the command line, or another window, has written."""
        if QApplication.activeModalWidget():
            return
        try:
            if not self.project.file.changed_elsewhere():
                return
            self.project.reload()
        except AnnotatorError as error:
            self.failed.emit(str(error))
            return
        self._tell(WHATS, catalogue=True)
        self.selection.relist()
        self.edited.emit()

    def _receive(self, sender: str, message: object) -> None:
        if self.closed:
            return
        if isinstance(message, Failure):
            self.failures[sender] = message.text
            self.failed.emit(message.text)
        else:
            self.failures.pop(sender, None)
        if isinstance(message, Estimates):
            self.estimates["tags" if sender == "tags" else "attributes"] = message
            self.estimated.emit()
            # What analysis is about to supply is not worth a warning.
            for warning in message.warnings if message.settled and not self.progress.stage else ():
                if warning not in self._warned:
                    self._warned.add(warning)
                    self.failed.emit(warning)
        elif isinstance(message, Found):
            self.found.emit(message)
        elif isinstance(message, Progress):
            if message.warning and message.warning != self.progress.warning:
                self.failed.emit(message.warning)
            if self.progress.total and message.stage != self.progress.stage:
                self.estimates = {what: e.unsettled() for what, e in self.estimates.items()}
            self.progress = message
        self.progressed.emit()
