"""Starts the application."""

import logging
import sys
from pathlib import Path
from types import TracebackType

from annotator.labels.errors import AnnotatorError
from annotator.ui.system import check_system


def launch(path: Path | None) -> None:
    if path and not path.exists():
        raise AnnotatorError(
            f"{path}: no such file or folder. `annotator --help` lists the commands."
        )
    check_system()
    from pyqtgraph.util.garbage_collector import GarbageCollector
    from PySide6.QtWidgets import QApplication

    from annotator.ui.application import Application
    from annotator.ui.theme import app_icon
    from annotator.ui.widgets import complain

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, KeyboardInterrupt):
            QApplication.closeAllWindows()
        elif isinstance(error, AnnotatorError):
            complain(QApplication.activeWindow(), str(error))
        else:
            logging.error("Unexpected error", exc_info=(kind, error, trace))
            if not QApplication.activeModalWidget():
                text = f"Something unexpected went wrong. Your answers are saved.\n\n{error!r}"
                complain(QApplication.activeWindow(), text)

    qt = QApplication(sys.argv[:1])
    qt.setOrganizationName("annotator")
    qt.setApplicationName("annotator")
    qt.setStyle("Fusion")
    qt.setWindowIcon(app_icon())
    # Python's own collector may run on any thread, where destroying Qt objects crashes.
    collector = GarbageCollector()
    # A tick must not queue for the interpreter behind a decoding or plotting thread.
    sys.setswitchinterval(0.001)
    application = Application()
    if path:
        application.open(path)
    else:
        application.welcome()
    sys.excepthook = report
    if application.window:
        qt.exec()
    collector.timer.stop()
