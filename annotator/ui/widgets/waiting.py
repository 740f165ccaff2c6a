"""Long work, behind a progress dialog."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar, QWidget

from annotator.common.tasks import Cancelled, Task
from annotator.ui.widgets.basic import ElidedLabel, button, column, described, label, row
from annotator.ui.widgets.threads import BUSY_CURSOR_SECONDS, paint_until, started

T = TypeVar("T")


class ProgressDialog(QDialog):
    """A dialog that blocks input, and keeps painting, until `ready` returns True.

    `cancel` tries to stop the work, and returns whether that worked.
    """

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        ready: Callable[[], object],
        cancel: Callable[[], bool] | None,
        done: Callable[[], int] = int,
    ) -> None:
        super().__init__(parent or QApplication.activeWindow())
        self.setWindowTitle("annotator")
        self._ready = ready
        self._cancel = cancel
        self._done = done
        self._began = time.monotonic()
        self._note = ElidedLabel(faint=True)
        bar = described(QProgressBar(maximum=0), title)
        stop = button("Cancel", "Stop, and change nothing (Esc)", self.reject)
        stop.setEnabled(bool(cancel))
        self.setLayout(column(label(title), bar, row((self._note, 1), stop), margin=12))
        self.setMinimumWidth(380)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._poll)
        self.finished.connect(self._timer.stop)
        self._timer.start()

    def _poll(self) -> None:
        count = f" · {self._done():,} so far" if self._done() else ""
        self._note.say(f"{time.monotonic() - self._began:.0f} s{count}")
        if self._ready():
            self.accept()

    def reject(self) -> None:
        if self._cancel and self._cancel():
            super().reject()


def wait_for(parent: QWidget, title: str, ready: Callable[[], object]) -> None:
    """Show a progress dialog until `ready` returns True. Raises `Cancelled` if the user cancels."""
    if not ready() and not ProgressDialog(parent, title, ready, lambda: True).exec():
        raise Cancelled


def wait_for_estimates(parent: QWidget, ready: Callable[[], object]) -> None:
    wait_for(parent, "Bringing the estimates up to date…", ready)


def run_waiting(
    parent: QWidget | None, title: str, work: Callable[[], T], can_cancel: bool = True
) -> T:
    """Run `work` on a thread, behind a progress dialog if it is slow, and return its result.

    Work that can be cancelled must change nothing before it calls `no_return`.
    """
    task = Task()
    future = started(partial(task.run, work))
    # A dialog that only flashes is worse than a short wait.
    if not paint_until(future, 2 * BUSY_CURSOR_SECONDS):
        cancel = task.cancel if can_cancel else None
        ProgressDialog(parent, title, future.done, cancel, lambda: task.records_done).exec()
    if task.cancelled:
        raise Cancelled
    return future.result()
