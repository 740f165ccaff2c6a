"""Qt's application object, set up for this program."""

import sys
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEvent, QSettings, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QWidget

from annotator.ui.widgets.theme import app_icon, use_dark


class Desktop(QApplication):
    """The Qt application, with this program's name, icon and theme."""

    file_opened = Signal(Path)
    """Sent for a file double-clicked on macOS, which arrives as an event, not as an argument."""

    def __init__(self) -> None:
        super().__init__(sys.argv[:1])
        self.setOrganizationName("annotator")
        self.setApplicationName("annotator")
        self.setDesktopFileName("annotator")
        self.setStyle("Fusion")
        self.setWindowIcon(app_icon())
        use_dark(bool(QSettings().value("dark", False, bool)))
        # Python's own collector may run on any thread, where destroying Qt objects crashes.
        self._collector = GarbageCollector()
        # A tick must not queue for the interpreter behind a decoding or plotting thread.
        sys.setswitchinterval(0.001)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
        elif event.type() == QEvent.Type.ApplicationPaletteChange:
            # A widget with a style sheet keeps its old colours until the sheet is set again.
            for widget in filter(QWidget.styleSheet, self.allWidgets()):
                widget.setStyleSheet(widget.styleSheet())
        return super().event(event)
