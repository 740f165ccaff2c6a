"""Searches for near-copies in a process of its own, beside a window."""

from collections.abc import Callable

from annotator.common.arrays import Ints
from annotator.features.messages import CopiesFound, CopiesProgress
from annotator.processes.failure import Failure
from annotator.processes.worker import Worker
from annotator.project.open_project import OpenProject


class CopySearch:
    """`deliver` is called on any thread with each message, which must come back to `receive`."""

    def __init__(self, project: OpenProject, deliver: Callable[[object], None]) -> None:
        self._project = project
        self._deliver = deliver
        self._worker: Worker | None = None
        self.progress: CopiesProgress | None = None
        """None unless a search is under way."""
        self.groups: list[Ints] | None = None
        """None until a search has ended."""

    def start(self) -> None:
        self.stop()
        self.progress = CopiesProgress("starting")
        self._worker = Worker(
            "search for near-copies", "annotator.features.copies", 15, self._deliver
        )
        self._worker.post(self._project.analysis_plan())
        self._worker.start()

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None
        self.progress = None

    def receive(self, message: object) -> str:
        """Handle a message from the process. Returns why the search failed, if it has."""
        if not self._worker:
            return ""
        if isinstance(message, CopiesProgress):
            self.progress = message
            return ""
        self.stop()
        if isinstance(message, CopiesFound):
            self.groups = message.groups
        return message.text if isinstance(message, Failure) else ""
