"""Starts the application."""

import logging
import sys
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from annotator.labels.errors import AnnotatorError
from annotator.ui.system import check_system

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication


def start_qt() -> "QApplication":
    check_system()
    from pyqtgraph.util.garbage_collector import GarbageCollector
    from PySide6.QtWidgets import QApplication

    from annotator.ui.theme import app_icon

    qt = QApplication(sys.argv[:1])
    qt.setOrganizationName("annotator")
    qt.setApplicationName("annotator")
    qt.setStyle("Fusion")
    qt.setWindowIcon(app_icon())
    # Python's own collector may run on any thread, where destroying Qt objects crashes.
    qt.setProperty("collector", GarbageCollector())
    # A tick must not queue for the interpreter behind a decoding or plotting thread.
    sys.setswitchinterval(0.001)
    return qt


def launch(path: Path | None) -> None:
    if path and not path.exists():
        raise AnnotatorError(
            f"{path}: no such file or folder. `annotator --help` lists the commands."
        )
    qt = start_qt()
    from annotator.ui.application import Application
    from annotator.ui.widgets import complain

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, KeyboardInterrupt):
            qt.closeAllWindows()
        elif isinstance(error, AnnotatorError):
            complain(qt.activeWindow(), str(error))
        else:
            logging.error("Unexpected error", exc_info=(kind, error, trace))
            if not qt.activeModalWidget():
                text = f"Something unexpected went wrong. Your answers are saved.\n\n{error!r}"
                complain(qt.activeWindow(), text)

    application = Application()
    if path:
        application.open(path)
    else:
        application.welcome()
    sys.excepthook = report
    if application.window:
        qt.exec()
