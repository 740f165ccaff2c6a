"""Work that would stall the window, done on threads."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from annotator.ui.widgets import label

T = TypeVar("T")


class Lane(QObject):
    """One thread that does the newest request first and forgets the oldest.

    Results arrive on the window's thread.
    """

    _finished = Signal(object, object, object)

    def __init__(self, parent: QObject, most_waiting: int) -> None:
        super().__init__(parent)
        self._most = most_waiting
        self._waiting: OrderedDict[Hashable, tuple[Callable[[], Any], Any]] = OrderedDict()
        self.running: set[Hashable] = set()
        self._lock, self._stopped = threading.Lock(), False
        self._thread = ThreadPoolExecutor(1)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(self, key: Hashable, work: Callable[[], T], done: Callable[[T], None]) -> None:
        """Replaces a waiting request with the same key."""
        if self._stopped:
            return
        with self._lock:
            self._waiting[key] = work, done
            self._waiting.move_to_end(key)
            if len(self._waiting) > self._most:
                self._waiting.popitem(last=False)
        self._thread.submit(self._run)

    def stop(self) -> None:
        self._stopped = True
        self._thread.shutdown(cancel_futures=True)

    def _run(self) -> None:
        with self._lock:
            if not self._waiting:
                return
            key, (work, done) = self._waiting.popitem()
            self.running.add(key)
        result: Future[Any] = Future()
        try:
            result.set_result(work())
        except Exception as error:  # Raised again on the window's thread.
            result.set_exception(error)
        self._finished.emit(key, done, result)

    def _deliver(self, key: Hashable, done: Callable[[Any], None], result: Future[Any]) -> None:
        self.running.discard(key)
        if not self._stopped:
            done(result.result())


def soon(parent: QObject, milliseconds: int, action: Callable[[], None]) -> Callable[..., None]:
    """A function that has `action` run shortly: once, however often it is called meanwhile."""
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(action)
    return lambda *_: None if timer.isActive() else timer.start()


def wait_until(parent: QWidget | None, title: str, ready: Callable[[], bool], cancel: bool) -> bool:
    """Show progress, with input blocked but painting alive. False if the user cancelled."""
    dialog = QProgressDialog("", "Cancel", 0, 0, parent)
    dialog.setLabel(label(title, wrap=False))
    dialog.setWindowTitle("annotator")
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    if not cancel:
        dialog.setCancelButton(None)
    timer = QTimer(dialog, interval=20)
    timer.timeout.connect(lambda: dialog.accept() if ready() else None)
    timer.start()
    while not ready() and not (cancel and dialog.wasCanceled()):
        if not dialog.exec() and cancel:
            break
    timer.stop()
    dialog.reset()
    dialog.deleteLater()
    return ready()


def run_waiting(parent: QWidget | None, title: str, work: Callable[[], T]) -> T:
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        # A dialog that only flashes is worse than a short wait.
        if wait([future], timeout=0.15).not_done:
            wait_until(parent or QApplication.activeWindow(), title, future.done, cancel=False)
        return future.result()
