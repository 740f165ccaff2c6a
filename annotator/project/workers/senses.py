"""Looks up what names mean in WordNet, in a process of its own, since nltk loads SciPy."""

from collections.abc import Callable

from annotator.processes.failure import Failure
from annotator.processes.worker import Worker
from annotator.training.wordnet.messages import SenseReply, SenseRequest


class SenseLookup:
    """Looks up names in WordNet in a background process, and collects their senses.

    `deliver` is called on any thread with each message, which must come back to `receive`.
    """

    def __init__(self, deliver: Callable[[object], None]) -> None:
        self._deliver = deliver
        self._worker: Worker | None = None
        self.senses: dict[str, dict[str, str]] = {}
        """By name, each sense's definition, the likeliest first."""

    def start(self) -> None:
        if not self._worker:
            module = "annotator.training.wordnet.process"
            self._worker = Worker("WordNet look-up", module, 0, self._deliver)
            self._worker.start()

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None

    def ask(self, names: list[str]) -> None:
        if self._worker:
            self._worker.post(SenseRequest(names))

    def receive(self, message: object) -> str:
        """Handle a message from the process. Returns why the look-up failed, if it has."""
        if isinstance(message, SenseReply):
            self.senses |= message.by_name
        return message.text if isinstance(message, Failure) else ""
