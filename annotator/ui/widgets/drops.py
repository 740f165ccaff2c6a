"""Lets files and folders be dropped on a window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget


class Drops(QObject):
    """Calls `take` with the paths of the files and folders dropped on a window."""

    def __init__(self, window: QWidget, take: Callable[[list[Path]], None]) -> None:
        super().__init__(window)
        self._take = take
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        if paths := [
            Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()
        ]:
            event.acceptProposedAction()
            if event.type() == QEvent.Type.Drop:
                # Later, or the file manager would hang for as long as a dialog is open.
                QTimer.singleShot(0, self, lambda: self._take(paths))
        return bool(paths)
