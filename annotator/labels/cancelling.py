"""Lets the window cancel work on another thread, with no flag passed through every call."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from annotator.labels.errors import AnnotatorError

T = TypeVar("T")


class Cancelled(AnnotatorError):
    def __init__(self) -> None:
        super().__init__("Cancelled.")


class Cancellable:
    """Work is either cancelled or gets past `no_return`, never both."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.cancelled = False
        self.bound_to_finish = False
        self.done = 0
        """The records that it has counted at `checkpoint`."""

    def run(self, work: Callable[[], T]) -> T:
        """On a thread of its own."""
        _running.set(self)
        return work()

    def cancel(self) -> bool:
        """False if it is too late."""
        with self._lock:
            self.cancelled = not self.bound_to_finish
            return self.cancelled

    def bind(self) -> None:
        with self._lock:
            self.bound_to_finish = not self.cancelled


_running: ContextVar[Cancellable | None] = ContextVar("running", default=None)


def checkpoint(records: int = 0) -> None:
    """For long loops. Ends the work if it was cancelled."""
    if work := _running.get():
        work.done += records
        if work.cancelled:
            raise Cancelled


def no_return() -> None:
    """Comes before the first change that a person could see."""
    if work := _running.get():
        work.bind()
        checkpoint()
