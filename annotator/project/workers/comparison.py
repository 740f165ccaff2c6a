"""Fits every method one after another, in a process of its own, to compare their curves."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from annotator.labels.estimates import Estimates
from annotator.labels.kinds import SheetKind
from annotator.labels.settings import Method, Tagger
from annotator.processes.failure import Failure
from annotator.processes.worker import Worker
from annotator.project.open_project import OpenProject
from annotator.training.snapshot import AnswerColumn, SnapshotHeader


class MethodComparison:
    """Fits each method in turn in a background process, and collects their estimates.

    `deliver` is called on any thread with each message, which must come back to `receive`.
    """

    def __init__(self, project: OpenProject, deliver: Callable[[object], None]) -> None:
        self._project = project
        self._deliver = deliver
        self._worker: Worker | None = None
        self.fitted: dict[str, Estimates] = {}
        """By method, as the answers stood when the comparison began."""
        self.waiting: list[str] = []

    def start(self, what: SheetKind) -> None:
        self.stop()
        snapshot = self._project.snapshot(what)
        self._header = SnapshotHeader.of(snapshot)
        self.waiting = list(get_args(Method if what.has_items else Tagger))
        columns = AnswerColumn.of(snapshot.said, range(snapshot.said.shape[1]), snapshot.revision)
        self._worker = Worker("comparison", "annotator.training.process", 13, self._deliver)
        self._worker.post(self._next_header(), self._project.analysis_plan(), *columns)
        self._worker.start()

    def stop(self) -> None:
        """End the comparison, and forget its results."""
        self._end_process()
        self.fitted = {}

    def receive(self, message: object) -> str:
        """Handle a message from the process. Returns why the comparison failed, if it has."""
        if self._worker and isinstance(message, Failure):
            self._end_process()
            return message.text
        if self._worker and isinstance(message, Estimates) and message.settled:
            self.fitted[self.waiting.pop(0)] = message
            if self.waiting:
                self._worker.post(self._next_header())
            else:
                self._end_process()
        return ""

    def _next_header(self) -> SnapshotHeader:
        old = self._header.snapshot
        choice: dict[str, Any] = {"method" if old.what.has_items else "tagger": self.waiting[0]}
        snapshot = replace(old, settings=replace(old.settings, **choice))
        return self._header._replace(snapshot=snapshot)

    def _end_process(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None
        self.waiting = []
