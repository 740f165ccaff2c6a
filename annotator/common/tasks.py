"""The one way to cancel work: run it as a `Task`, and have its loops call `checkpoint`."""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Report = Callable[[str, int, int], None]
"""Is told a long piece of work's stage, how much is done, and of how much, or 0 if unknown."""


def no_report(stage: str, done: int, total: int) -> None:
    """A `Report` for work that nobody watches."""


class Cancelled(Exception):
    """Raised inside a task that was cancelled, to unwind it."""


class Task:
    """A piece of work that is either cancelled or gets past `no_return`, never both."""

    def __init__(self, between_steps: Callable[[], object] | None = None) -> None:
        """`between_steps` runs at each checkpoint, outside the task. It may cancel the task."""
        self._between_steps = between_steps
        self._lock = threading.Lock()
        self._must_finish = False
        self.cancelled = False
        self.records_done = 0
        """The sum of what the work has reported to `checkpoint`."""

    def run(self, work: Callable[[], T]) -> T:
        """Do the work on this thread. Raises `Cancelled` rather than return a cancelled result."""
        result = _run_as(self, work)
        if self.cancelled:
            raise Cancelled
        return result

    def cancel(self) -> bool:
        """Cancel the task, from any thread. Returns False if it is too late."""
        with self._lock:
            self.cancelled = not self._must_finish
            return self.cancelled

    def _check(self, records: int) -> None:
        self.records_done += records
        if self._between_steps:
            _run_as(None, self._between_steps)
        if self.cancelled:
            raise Cancelled

    def _insist(self) -> None:
        with self._lock:
            self._must_finish = not self.cancelled
        if self.cancelled:
            raise Cancelled


_current: ContextVar[Task | None] = ContextVar("current task", default=None)


def _run_as(task: Task | None, work: Callable[[], T]) -> T:
    token = _current.set(task)
    try:
        return work()
    finally:
        _current.reset(token)


def checkpoint(records: int = 0) -> None:
    """Raises `Cancelled` if the running task was cancelled. Does nothing outside a task."""
    if task := _current.get():
        task._check(records)


def no_return() -> None:
    """Make the running task finish from here on, or raise `Cancelled` if it was cancelled.

    Call this before the first change that a person could see.
    """
    if task := _current.get():
        task._insist()


def with_time_limit(seconds: float) -> Task:
    """A task that cancels itself at the first checkpoint after that time."""
    end = time.monotonic() + seconds

    def look_at_the_clock() -> None:
        if time.monotonic() > end:
            task.cancel()

    task = Task(look_at_the_clock)
    return task
