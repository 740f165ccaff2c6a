"""Opens projects, folders and annotation files, one window at a time."""

import logging
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QWidget

from annotator.formats.folder import IMAGE_SUFFIXES
from annotator.jobs.log_file import log_path
from annotator.labels.errors import AnnotatorError
from annotator.project import SUFFIX, Project, Restorable, is_project, project_path_for, restore
from annotator.ui.drops import Drops
from annotator.ui.theme import app_icon
from annotator.ui.threads import run_waiting
from annotator.ui.transfer import ENDINGS, read_source
from annotator.ui.widgets import agree, button, column, complain, label
from annotator.ui.window import Window

OPENABLE = f"Projects and annotation files (*{SUFFIX} {ENDINGS});;All files (*)"


class Application:
    def __init__(self) -> None:
        self.window: QWidget | None = None

    def welcome(self) -> None:
        icon, text = (
            QLabel(),
            label("Tick a few labels on your images.\nA model completes the rest."),
        )
        icon.setPixmap(app_icon().pixmap(64))
        for widget in (icon, text):
            widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = [
            button(
                "Open a &folder of images…", "Starts a project in that folder", self.choose_folder
            ),
            button(
                "Open a &project or annotation file…",
                "Or drop one on this window",
                self.choose_file,
            ),
            button("Try the &demo", "Synthetic pictures, partly answered", self.open_demo),
        ]
        for choice in buttons:
            choice.setAutoDefault(True)
        welcome = QWidget(windowTitle="annotator")
        welcome.setLayout(column(None, icon, text, *buttons, None, margin=24))
        welcome.resize(380, 320)
        Drops(welcome, lambda paths: self.open(paths[0]))
        self._show(welcome)

    def choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self.window, "Open a folder of images"):
            self.open(Path(folder))

    def choose_file(self) -> None:
        if path := QFileDialog.getOpenFileName(
            self.window, "Open a project or annotation file", "", OPENABLE
        )[0]:
            self.open(Path(path))

    def open_demo(self) -> None:
        from annotator.demo.build import demo_project

        self.open(run_waiting(self.window, "Drawing the demo's pictures…", demo_project))

    def open(self, path: Path) -> None:
        """A failure raises, and leaves the open project as it is.

        A folder or table gets a project of its own, which is reopened from then on.
        """
        path = path.parent if path.suffix.lower() in IMAGE_SUFFIXES else path
        home = path if is_project(path) else project_path_for(path)
        if isinstance(old := self.window, Window) and old.shows(home):
            if path.is_dir():
                old.transfer.offer_new_images(path)
            return
        try:
            opening = partial(Project, home, create=home != path)
            project = run_waiting(self.window, f"Opening {home.name}…", opening)
        except Restorable as error:
            self.restore(home, f"{error} ")
            return
        if home == path:
            self._show(Window(self, project))
            return
        fresh = project.revision == 0
        try:
            read = read_source(self.window, project, path) if fresh else None
            if read:
                run_waiting(self.window, "Saving…", partial(project.commit, read[0]))
        except BaseException:
            project.close(discard_if_new=True)
            raise
        if fresh and not read:
            project.close(discard_if_new=True)
            return
        window = Window(self, project)
        self._show(window)
        if read:
            window.statusBar().showMessage(f"Your work is saved as you go, in {project.path}", 8000)
            window.transfer.report(*read, from_folder=path.is_dir())
        elif path.is_dir():
            window.transfer.offer_new_images(path)

    def restore(self, path: Path, cause: str = "") -> None:
        question = f"{cause}Restore its backup? The damaged file is kept too."
        if agree(self.window, question, "Restore"):
            if isinstance(self.window, Window) and self.window.shows(path):
                self.welcome()
            done = run_waiting(self.window, "Restoring…", partial(restore, path))
            self.open(path)
            if isinstance(self.window, Window):
                self.window.notify(done)

    def report(self, _: object, error: BaseException, trace: TracebackType | None) -> None:
        """For an exception that nothing caught."""
        if isinstance(error, KeyboardInterrupt):
            QApplication.closeAllWindows()
        elif isinstance(error, AnnotatorError):
            complain(QApplication.activeWindow(), str(error))
        else:
            logging.error("Unexpected error", exc_info=error)
            text = f"Something unexpected went wrong: {error!r}. Your answers are saved."
            text += f" The details are in {log_path()}."
            # Later, since it may have come from painting.
            if isinstance(window := self.window, Window):
                QTimer.singleShot(0, window, partial(window.notify, text))
            elif not QApplication.activeModalWidget():
                complain(window, text)

    def _show(self, window: QWidget) -> None:
        old, self.window = self.window, window
        window.show()
        if old:
            old.close()
            old.deleteLater()
