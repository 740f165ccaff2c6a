"""Starts the application."""

import gc
import logging
import sys
import threading
from contextlib import suppress
from pathlib import Path

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Cancelled
from annotator.project import start_log
from annotator.ui.app.system import check_system


def launch(path: Path | None) -> None:
    """Run the application until it quits, starting with `path` or else the welcome screen."""
    if path and not path.exists():
        raise AnnotatorError(
            f"{path}: no such file or folder. `annotator --help` lists the commands."
        )
    check_system()
    # Imported late, since Qt cannot even be imported without its system libraries.
    from annotator.ui.app.application import Application
    from annotator.ui.app.desktop import Desktop

    qt = Desktop()
    start_log()
    application = Application()
    qt.file_opened.connect(application.open)
    if path:
        with suppress(Cancelled):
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
