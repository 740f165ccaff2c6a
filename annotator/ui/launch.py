"""Starts the application."""

import gc
import logging
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from annotator.jobs.log_file import start_log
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

    start_log()
    application = Application()
    if path:
        application.open(path)
    else:
        application.welcome()
    sys.excepthook = application.report
    threading.excepthook = lambda failed: logging.error(
        "Unexpected error", exc_info=failed.exc_value
    )
    # What exists by now stays for good, so collections need not stall the window by walking it.
    gc.freeze()
    if application.window:
        qt.exec()
