"""The main window of one open project: a frame for its parts, and what it remembers of them."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QLineEdit, QMainWindow

from annotator.labels.views.filtering.filter import Filter
from annotator.project import OpenProject
from annotator.ui.app.layouts import INSPECT, LABEL, LAYOUTS
from annotator.ui.app.menus import Menus
from annotator.ui.app.parts import Parts
from annotator.ui.app.work_bar import WorkBar
from annotator.ui.controllers.opener import Opener
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.drops import Drops
from annotator.ui.widgets.theme import use_dark
from annotator.ui.widgets.threads import is_waiting, throttled, when_free


class Window(QMainWindow):
    """The main window of one open project."""

    def __init__(self, opener: Opener, project: OpenProject) -> None:
        super().__init__()
        self.setWindowTitle(f"{project.path.stem} – annotator")
        self.workspace = Workspace(project, self)
        self.parts = parts = Parts(self, self.workspace, opener)
        self.menus = Menus(self.menuBar(), parts)
        self.work_bar = WorkBar(parts, self.menus.actions)
        self._closed = False
        self.setCentralWidget(parts.views)
        parts.views.installEventFilter(parts.notices)
        self.setStatusBar(parts.status)
        self.addToolBar(self.work_bar)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.workspace.options.watch("arrange", self._show_titles)
        self.workspace.options.watch("dark", self._apply_theme)
        Drops(self, self._take_dropped)
        self._restore_layout()
        self._apply_theme()
        self._restore_view(project.remembered("view"))
        throttled(self, 300, parts.image_files.check)()

    def shows(self, path: Path) -> bool:
        """Whether this window has the project at `path` open, and its file is still in place."""
        project = self.workspace.document.project
        return not self._closed and project.path == path.resolve() and not project.vanished()

    def _apply_theme(self) -> None:
        use_dark(self.workspace.options["dark"])
        self.menus.draw_icons()

    def _show_titles(self) -> None:
        self.parts.docks.show_titles(self.workspace.options["arrange"])

    def _take_dropped(self, paths: list[Path]) -> None:
        self.parts.views.leave()
        self.parts.importing.take_dropped(paths)

    def _restore_layout(self) -> None:
        saved: Any = QSettings()
        if not self.restoreGeometry(saved.value("geometry", b"")):
            self.resize(self.screen().availableSize())
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._show_titles()
        name = self.workspace.document.project.remembered("workspace").get("name")
        self.parts.docks.switch(name if name in LAYOUTS else LABEL)

    def _restore_view(self, view: dict[str, Any]) -> None:
        selection = self.workspace.selection
        if view:
            if (conditions := Filter(**view["filter"])) != selection.filter:
                selection.set_filter(conditions)
            if view["image"] in selection.shown_images:
                selection.show_image(view["image"])
            if view["item"] in selection.shown_items:
                selection.reveal(view["item"])
            if view["attribute"] in selection.columns:
                selection.pick(fields=(np.array([view["attribute"]]), 0))
        panel = self.parts.item_panel
        if self.parts.docks.workspace == INSPECT:
            self.parts.grid.setFocus()
        elif len(selection.columns):
            panel.fields.setFocus()
        elif len(self.workspace.document.labels.tags.live()):
            self.parts.tag_panel.tags.setFocus()
        else:
            panel.adder.setFocus()

    def _view(self) -> dict[str, Any]:
        selection = self.workspace.selection
        return {
            "filter": asdict(replace(selection.filter, picks=None)),
            "image": selection.image,
            "item": selection.items.current,
            "attribute": selection.fields.current,
        }

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        if is_waiting():
            event.ignore()
            when_free(self.close)
            return
        self._closed = True
        parts = self.parts
        parts.views.leave()
        parts.curves.comparison.stop()
        parts.copies.search.stop()
        parts.objects.stop()
        parts.guessing.stop()
        saved = QSettings()
        saved.setValue("geometry", self.saveGeometry())
        parts.docks.save()
        parts.item_panel.save_note()
        parts.editors.close()
        view = self._view()
        self.hide()
        parts.file_watcher.check_on_close()
        self.workspace.close({"view": view, "workspace": {"name": parts.docks.workspace}})

    def event(self, event: QEvent) -> bool:
        # A text box keeps its Enter; Qt already leaves it the letters.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            focus = self.focusWidget()
            typing = isinstance(focus, QLineEdit | QAbstractSpinBox) or (
                isinstance(focus, QComboBox) and focus.isEditable()
            )
            is_plain = not event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if typing and is_plain and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                event.accept()
                return True
        return super().event(event)
