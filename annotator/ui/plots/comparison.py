"""Fits the other methods one after another, in a process of its own, for the curves to overlay."""

from dataclasses import replace
from typing import Any, get_args

from PySide6.QtCore import QObject, Qt, Signal

from annotator.jobs.messages import Failure
from annotator.jobs.snapshot import Answers, Outline
from annotator.jobs.worker import Worker
from annotator.labels.estimates import Estimates
from annotator.labels.records import What
from annotator.labels.settings import Method, Tagger
from annotator.ui.workspace import Workspace


class Comparison(QObject):
    changed = Signal()
    _received = Signal(object)

    def __init__(self, space: Workspace) -> None:
        super().__init__(space)
        self._space = space
        self._worker = list[Worker]()
        self.what: What = "attributes"
        self.fitted: dict[str, Estimates] = {}
        """By method, as the answers stood when it began."""
        self.waiting: list[str] = []
        self._received.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    def start(self, what: What) -> None:
        self.stop()
        self.what = what
        snapshot = self._space.project.snapshot(what)
        self.waiting = list(get_args(Method if what == "attributes" else Tagger))
        self._worker = [
            Worker("comparison", "annotator.jobs.learner_process", 13, self._received.emit)
        ]
        said = snapshot.said
        revision = snapshot.revision
        self._outline = Outline.of(snapshot)
        self._fit_next(
            self._space.project.catalogue(), *Answers.of(said, range(said.shape[1]), revision)
        )
        self._worker[0].start()

    def stop(self, forget: bool = True) -> None:
        while self._worker:
            self._worker.pop().stop()
        self.waiting = []
        if forget:
            self.fitted = {}

    def _fit_next(self, *more: object) -> None:
        choice: dict[str, Any] = {
            "method" if self.what == "attributes" else "tagger": self.waiting[0]
        }
        old = self._outline.snapshot
        snapshot = replace(old, settings=replace(old.settings, **choice))
        self._worker[0].post(self._outline._replace(snapshot=snapshot), *more)

    def _receive(self, message: object) -> None:
        if not self.waiting:
            return
        if isinstance(message, Failure):
            self._space.failed.emit(f"Comparing methods: {message.text}")
            self.stop(forget=False)
        elif isinstance(message, Estimates) and message.settled:
            self.fitted[self.waiting.pop(0)] = message
            self._fit_next() if self.waiting else self.stop(forget=False)
        self.changed.emit()
