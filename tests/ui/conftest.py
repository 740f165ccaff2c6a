import gc
import multiprocessing
import os
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, QSettings, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.settings import CLASSIC
from annotator.processes import worker
from annotator.project import ImportOptions, OpenProject
from annotator.ui.app.application import Application
from annotator.ui.dialogs.files.export_form import ExportForm
from tests.helpers import draw_pictures

NO_KEYS = Qt.KeyboardModifier.NoModifier
# Seconds. A shorter wait makes failing tests quicker to work on.
PATIENCE = int(os.environ.get("ANNOTATOR_TEST_PATIENCE", 180))


class User:
    """Drives the real window, with its real background processes, by keys and clicks."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.application = Application()

    def open(self, path):
        if self.application.window:
            self.application.window.close()
        self.application.open(path)
        self.follow()

    def follow(self):
        """To the window that is open now."""
        self.window = self.application.window
        self.parts = self.window.parts
        self.workspace = self.window.workspace
        self.selection = self.window.workspace.selection
        self.project = self.workspace.document.project
        self.activate(self.window)

    def activate(self, window):
        window.activateWindow()
        self.wait(window.isActiveWindow)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=1000 * PATIENCE)

    def settle(self):
        self.wait(
            lambda: (
                not self.workspace.processes.progress.stage
                and all(map(self.workspace.estimates.up_to_date, SheetKind))
            )
        )

    def beliefs(self, rows, column=0):
        """How likely a yes/no attribute is on those items, answered or estimated."""
        return self.workspace.estimates.cells(ATTRIBUTES, rows, np.array([column])).beliefs[:, 0]

    def press(self, keys):
        for key in keys.split():
            # No window manager gives the focus back after a dialog, which may keep it while hidden.
            focus = QApplication.focusWidget()
            if not focus or not focus.window().isVisible():
                self.activate(self.window)
            QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))
            QApplication.processEvents()

    def enter(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.press("Return")

    def click(self, view, point, keys=NO_KEYS):
        view.setFocus()
        target = view.viewport() if hasattr(view, "viewport") else view
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, keys, point)

    def push(self, text, parent=None):
        buttons = (parent or self.window).findChildren(QPushButton)
        next(b for b in buttons if b.text().replace("&", "") == text and b.isVisible()).click()

    def on_dialog(self, kind, fill_in):
        """Fills in the next dialog of that kind, and accepts it."""

        def look():
            if not isinstance(dialog := QApplication.activeModalWidget(), kind):
                QTimer.singleShot(20, look)
                return
            try:
                fill_in(dialog)
                dialog.accept()
            finally:
                dialog.close()

        look()

    def on_canvas(self, x, y):
        self.wait(lambda: self.selection.image in self.workspace.pictures.sizes)
        return self.parts.canvas.viewpoint.transform().map(QPointF(x, y)).toPoint()

    def drag(self, start, end):
        canvas = self.parts.canvas
        start = self.on_canvas(*start)
        end = self.on_canvas(*end)
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, NO_KEYS, start)
        QTest.mouseMove(canvas, end)
        QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, NO_KEYS, end)

    def export_form(self):
        state = self.workspace
        models = state.document, state.estimates, state.processes, state.selection
        return ExportForm(self.window, *models, state.quality.now)

    @property
    def notices(self):
        return "\n".join(notice.text for notice in self.parts.notices.bars)


@pytest.fixture
def start_method():
    """Processes branch off a server that has the libraries loaded, which saves seconds each."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return worker.START_METHOD
    multiprocessing.set_forkserver_preload(["tests.preloaded"])
    return "forkserver"


@pytest.fixture
def user(qtbot, qapp, tmp_path, monkeypatch, start_method):
    monkeypatch.setattr(worker, "START_METHOD", start_method)
    qapp.setOrganizationName("annotator tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    threads = set(threading.enumerate())
    # As in the application: a collection on another thread could destroy Qt objects.
    gc.disable()
    # So that the collection below looks only at what this test made, and not at every library.
    gc.freeze()
    user = User(qtbot)
    yield user
    if user.application.window:
        user.application.window.close()
        user.application.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert not multiprocessing.active_children()
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def labelling(user, tmp_path):
    """A user with 20 pictures and three attributes open, on the classic features."""
    folder = draw_pictures(tmp_path / "pictures")
    with OpenProject(tmp_path / "p.annot", create=True) as project:
        project.commit(project.read_source(folder, ImportOptions())[0])
        project.edit(operations.add_terms, ATTRIBUTES, ["red", "round", "<b>big</b>"])
        project.settings = replace(project.settings, encoder=CLASSIC)
        project.save_settings()
    user.open(project.path)
    return user
