"""Switches the window between its panels and the views that need all of it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QDockWidget, QStackedWidget

from annotator.labels.tables import NONE
from annotator.ui.actions import MENUS
from annotator.ui.guided.audit_view import AuditView
from annotator.ui.guided.sweep import Sweep

if TYPE_CHECKING:
    from annotator.ui.window import Window


class Views(QStackedWidget):
    sweep: Sweep
    audit: AuditView

    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window = window
        self._layout = QByteArray()
        self.sweep = Sweep(window.space, self.leave)
        self.audit = AuditView(window.space, self.leave)
        self.task: Sweep | AuditView | None = None
        """The view that has taken over the window and the labelling keys, if any."""
        self.addWidget(window.centre)

    def toggle(self, task: Sweep | AuditView) -> None:
        if self.task is task:
            self.leave()
            return
        self.leave()
        window = self._window
        self.task = task
        window.guide.stop()
        self._layout = window.saveState()
        for dock in window.docks.values():
            dock.hide()
        # Added only while in use, since a stack is as wide as its widest page.
        self.setCurrentIndex(self.addWidget(task))
        self.enable_actions()
        task.setFocus()
        task.begin()

    def leave(self) -> None:
        self.shrink()
        if task := self.task:
            task.end()
            self.task = None
            self.removeWidget(task)
            self._window.put_back(self._layout)
            self.enable_actions()
            self._window.item_panel.attributes.setFocus()

    def enlarge(self, dock: QDockWidget) -> None:
        """Gives one panel the whole window, or takes that back."""
        if self.isHidden():
            self.shrink()
            return
        self._layout = self._window.saveState()
        for other in self._window.docks.values():
            other.setVisible(other is dock)
        self.hide()

    def shrink(self) -> None:
        if self.isHidden():
            self.show()
            self._window.put_back(self._layout)

    def more_like(self) -> None:
        if self.task:
            self.sweep.more_like()
        elif (item := self._window.space.selection.items.current) != NONE:
            self.sweep.vocabulary.setCurrentIndex(0)
            self.toggle(self.sweep)
            self.sweep.more_like(item)

    def enable_actions(self) -> None:
        name = "main" if self.task is None else "sweep" if self.task is self.sweep else "audit"
        for entries in MENUS.values():
            for entry in filter(None, entries):
                self._window.actions_by_name[entry.name].setEnabled(name in entry.views)
        for dock in self._window.docks.values():
            dock.toggleViewAction().setEnabled(self.task is None)
        # Holding Enter must not confirm page after page.
        for key in ("confirm", "yes", "no", "unsure"):
            self._window.actions_by_name[key].setAutoRepeat(self.task is None)
        self._window.canvas.state_changed.emit()
