"""Opens projects, folders and annotation files, one window at a time."""

import logging
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from annotator.common.errors import AnnotatorError
from annotator.common.tasks import Cancelled
from annotator.project import (
    SUFFIX,
    OpenProject,
    Restorable,
    is_project,
    log_path,
    project_path_for,
    restore,
)
from annotator.project.file_kinds import openable
from annotator.ui.app.recent import remember
from annotator.ui.app.welcome import Welcome
from annotator.ui.app.window import Window
from annotator.ui.controllers.importing import ANNOTATIONS, ENDINGS, ask_about_import
from annotator.ui.widgets.basic import agree, complain
from annotator.ui.widgets.waiting import run_waiting

OPENABLE = f"Projects and annotation files (*{SUFFIX} {ENDINGS});;All files (*)"


class Application:
    """Owns the one window, and opens projects in it. This is the `Opener` that windows get."""

    def __init__(self) -> None:
        self.window: QWidget | None = None

    def welcome(self) -> None:
        """Close the project, if one is open, and show the welcome screen."""
        welcome = Welcome(self)
        screen = (self.window or welcome).screen()
        welcome.move(screen.availableGeometry().center() - welcome.rect().center())
        self._show(welcome)

    def quit(self) -> None:
        if self.window:
            self.window.close()

    def choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self.window, "Open a folder of images"):
            self.open(Path(folder))

    def begin_job(self, action: str) -> None:
        self.choose_folder()
        if isinstance(window := self.window, Window):
            QTimer.singleShot(0, window, partial(window.menus.trigger, action))

    def choose_file(self) -> None:
        self._choose("Open a project or annotation file", OPENABLE)

    def choose_annotations(self) -> None:
        self._choose("Import annotations or a table", ANNOTATIONS)

    def _choose(self, title: str, kinds: str) -> None:
        if path := QFileDialog.getOpenFileName(self.window, title, "", kinds)[0]:
            self.open(Path(path))

    def open_demo(self) -> None:
        from annotator.demo.build import demo_project

        self.open(run_waiting(self.window, "Drawing the demo's pictures…", demo_project))

    def open(self, path: Path) -> None:
        """Open a project, folder or annotation file.

        A folder or table gets a project of its own, which is reopened from then on. A failure
        raises, and leaves the open project as it is.
        """
        path = openable(path)
        home = path if is_project(path) else project_path_for(path)
        if isinstance(old := self.window, Window) and old.shows(home):
            if path.is_dir():
                old.parts.importing.offer_new_images(path)
            return
        try:
            opening = partial(OpenProject, home, create=home != path)
            project = run_waiting(self.window, f"Opening {home.name}…", opening, can_cancel=False)
        except Restorable as error:
            self.restore(home, f"{error} ")
            return
        if home != path and project.revision == 0:
            self._fill(project, path)
        elif path.is_dir():
            self._show_project(project).parts.importing.offer_new_images(path)
        else:
            self._show_project(project)

    def _fill(self, project: OpenProject, source: Path) -> None:
        """Import `source` into a new project, which is kept only if the import goes through."""
        with ExitStack() as failing:
            failing.callback(project.close, discard_if_new=True)
            if not (read := ask_about_import(self.window, project, source)):
                return
            store = partial(project.store, read.edit)
            project.apply(run_waiting(self.window, "Saving…", store, can_cancel=False))
            project.follow_import(read.edit)
            failing.pop_all()
        window = self._show_project(project)
        window.workspace.notices.flash(f"Your work is saved as you go, in {project.path}", 8000)
        window.parts.importing.report(*read, from_folder=source.is_dir())

    def _show_project(self, project: OpenProject) -> Window:
        remember(project.path)
        self._show(window := Window(self, project))
        return window

    def restore(self, path: Path, cause: str = "") -> None:
        """Offer to put a damaged project's backup in its place, and then open it."""
        question = f"{cause}Restore its backup? The damaged file is kept too."
        if agree(self.window, question, "Restore"):
            if isinstance(self.window, Window) and self.window.shows(path):
                self.welcome()
            done = run_waiting(self.window, "Restoring…", partial(restore, path), can_cancel=False)
            self.open(path)
            if isinstance(self.window, Window):
                self.window.workspace.notices.warn(done)

    def report(self, _: object, error: BaseException, trace: TracebackType | None) -> None:
        """Tell the user of an exception that nothing caught. This is the `sys.excepthook`."""
        if isinstance(error, KeyboardInterrupt):
            QApplication.closeAllWindows()
        elif isinstance(error, Cancelled):
            return
        elif isinstance(error, AnnotatorError):
            complain(QApplication.activeWindow(), str(error))
        else:
            logging.error("Unexpected error", exc_info=error)
            text = f"Something unexpected went wrong: {error!r}. Your answers are saved."
            text += f" The details are in {log_path()}."
            # Later, since it may have come from painting.
            if isinstance(window := self.window, Window):
                QTimer.singleShot(0, window, partial(window.workspace.notices.warn, text))
            elif not QApplication.activeModalWidget():
                complain(window, text)

    def _show(self, window: QWidget) -> None:
        old = self.window
        self.window = window
        window.show()
        if old:
            old.close()
            old.deleteLater()
