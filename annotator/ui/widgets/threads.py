"""Work that would stall the window, done on threads."""

import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from annotator.common.tasks import Task

T = TypeVar("T")
BLOCKING_SECONDS = 0.015
BUSY_CURSOR_SECONDS = 0.3
"""How long the window may block without painting, and wait without a busy cursor."""


class _Wait:
    """Tracks the window's waits for a thread, during which it paints and does nothing else."""

    depth = 0
    may_paint = True
    held: ClassVar[deque[Callable[[], object]]] = deque()

    @classmethod
    def release(cls) -> None:
        while cls.held and not cls.depth:
            cls.held.popleft()()


def is_waiting() -> bool:
    """Whether the window is waiting for a thread, and only painting meanwhile."""
    return _Wait.depth > 0


@contextmanager
def without_painting() -> Iterator[None]:
    """Have waits block the window, while its views still list something that is gone."""
    before = _Wait.may_paint
    _Wait.may_paint = False
    try:
        yield
    finally:
        _Wait.may_paint = before


def when_free(action: Callable[[], object]) -> None:
    """Run `action` now or, if the window is waiting for a thread, once the wait is over.

    This is for messages from threads and processes, which must not interrupt the awaited step.
    """
    _Wait.held.append(action)
    _Wait.release()


class Inbox(QObject):
    """Takes messages on any thread, and hands them to `receive` on the window's, `when_free`."""

    _delivered = Signal(object)

    def __init__(self, parent: QObject, receive: Callable[..., object]) -> None:
        super().__init__(parent)
        self._receive = receive
        self._delivered.connect(self._arrive, Qt.ConnectionType.QueuedConnection)

    def deliver(self, *message: object) -> None:
        self._delivered.emit(message)

    def _arrive(self, message: tuple[object, ...]) -> None:
        when_free(partial(self._receive, *message))


def started(work: Callable[[], T]) -> Future[T]:
    """Start `work` on a new thread, and return its future."""
    future: Future[T] = Future()
    threading.Thread(target=_run_into, args=(future, work), daemon=True).start()
    return future


def _run_into(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except BaseException as error:  # Raised again on the window's thread.
        future.set_exception(error)


def paint_until(future: Future[Any], seconds: float) -> bool:
    """Keep painting until `future` is done or `seconds` pass, and return whether it is done.

    Keys and clicks are kept for afterwards.
    """
    if wait([future], BLOCKING_SECONDS if _Wait.may_paint else None).done:
        return True
    end = time.monotonic() + seconds
    _Wait.depth += 1
    try:
        while not future.done() and time.monotonic() < end:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            wait([future], 0.004)
    finally:
        _Wait.depth -= 1
        QTimer.singleShot(0, _Wait.release)
    return future.done()


def painting_meanwhile(work: Callable[[], T]) -> T:
    """Run `work` on a thread while the window keeps painting, and return its result.

    This is for steps that are instant in most projects, and take a moment in the largest.
    """
    if not paint_until(future := started(work), BUSY_CURSOR_SECONDS):
        QApplication.setOverrideCursor(Qt.CursorShape.BusyCursor)
        paint_until(future, float("inf"))
        QApplication.restoreOverrideCursor()
    return future.result()


@dataclass(frozen=True)
class _Request:
    task: Task
    work: Callable[[], Any]
    done: Callable[[Any], None]


class WorkQueue(QObject):
    """One thread that does the newest request first and forgets the oldest.

    Each request runs as a `Task`. Unless cancelled, its result arrives on the window's thread.
    """

    def __init__(self, parent: QObject, most_waiting: int) -> None:
        super().__init__(parent)
        self._most = most_waiting
        self._waiting: OrderedDict[Hashable, _Request] = OrderedDict()
        self.running: set[Hashable] = set()
        self._current = Task()
        self._changed = threading.Condition()
        self._stopped = False
        self._results = Inbox(self, self._hand_over)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(
        self,
        key: Hashable,
        work: Callable[[], T],
        done: Callable[[T], None],
        task: Task | None = None,
    ) -> None:
        """Queue `work`, and have `done` called with its result.

        It replaces a waiting request with the same key. Give a `task` to be able to cancel it.
        """
        with self._changed:
            self._waiting[key] = _Request(task or Task(), work, done)
            self._waiting.move_to_end(key)
            if len(self._waiting) > self._most:
                self._waiting.popitem(last=False)
            self._changed.notify()

    def stop(self) -> None:
        """Cancel everything. Work that is slow to end is left behind, so that quitting is quick."""
        with self._changed:
            self._stopped = True
            self._current.cancel()
            self._changed.notify()
        self._thread.join(0.2)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._stopped)
                if self._stopped:
                    return
                key, request = self._waiting.popitem()
                self._current = request.task
                self.running.add(key)
            result: Future[Any] = Future()
            _run_into(result, partial(request.task.run, request.work))
            with self._changed:
                if not self._stopped:
                    self._results.deliver(key, request, result)
            del request, result

    def _hand_over(self, key: Hashable, request: _Request, result: Future[Any]) -> None:
        self.running.discard(key)
        if not self._stopped and not request.task.cancelled:
            request.done(result.result())


def throttled(
    parent: QObject, milliseconds: int, action: Callable[[], None]
) -> Callable[..., None]:
    """A function that has `action` run shortly: once, however often it is called meanwhile."""
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(lambda: timer.start() if is_waiting() else action())
    return lambda *_: None if timer.isActive() else timer.start()
