"""Makes Qt's menus and shortcuts from the table of actions, and enables those that apply."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from annotator.ui.app.actions import MENUS, Action
from annotator.ui.app.parts import Parts
from annotator.ui.app.recent import recent_projects
from annotator.ui.canvas.canvas import TOOL_NAMES
from annotator.ui.widgets.basic import row, tool

CANVAS_BUTTONS = (*TOOL_NAMES, "find", "fit", "large")
GUIDES = ("question", "sweep", "audit")


class Menus(QObject):
    """The menu bar's menus and buttons, with their Qt actions by name."""

    def __init__(self, bar: QMenuBar, parts: Parts) -> None:
        super().__init__(bar)
        self._parts = parts
        self.actions: dict[str, QAction] = {}
        menus = {title: bar.addMenu(title) for title in MENUS}
        for title, entries in MENUS.items():
            for entry in entries:
                if entry:
                    menus[title].addAction(self._make(entry))
                else:
                    menus[title].addSeparator()
        self._recent = QMenu("Open recent", bar)
        self._recent.aboutToShow.connect(self._list_recent)
        menus["&File"].insertMenu(menus["&File"].actions()[2], self._recent)
        menus["&View"].addActions(parts.docks.toggles())
        menus["&Edit"].aboutToShow.connect(self._name_history)
        for name in CANVAS_BUTTONS:
            self.actions[name].setIconText(name.capitalize())
            parts.centre.add_tool(self.actions[name])
        self._corner = QWidget()
        self._corner.setLayout(row(*(tool(self.actions[name]) for name in GUIDES)))
        bar.setCornerWidget(self._corner)
        parts.editors.shared_actions = [self.actions["undo"], self.actions["redo"]]
        parts.workspace.options.changed.connect(self._show_option)
        parts.canvas.state_changed.connect(self._show_tools)
        parts.views.switched.connect(self._enable)
        self._enable()

    def trigger(self, name: str) -> None:
        """Run an action, first leaving a view in which it is disabled."""
        if not self.actions[name].isEnabled():
            self._parts.views.leave()
        self.actions[name].trigger()

    def _make(self, entry: Action) -> QAction:
        action = self.actions[entry.name] = QAction(entry.text, self)
        action.setShortcuts([QKeySequence(key) for key in entry.keys.split()])
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{entry.text} ({key})" if key else entry.text)
        if run := entry.run:
            action.triggered.connect(lambda: run(self._parts))
        else:
            action.setCheckable(True)
            self._show_option(entry.name)
            action.toggled.connect(partial(self._parts.workspace.options.set, entry.name))
        return action

    def _show_option(self, name: str) -> None:
        self.actions[name].setChecked(self._parts.workspace.options[name])

    def _enable(self) -> None:
        views = self._parts.views
        for entries in MENUS.values():
            for entry in filter(None, entries):
                self.actions[entry.name].setEnabled(views.name in entry.views)
        for toggle in self._parts.docks.toggles():
            toggle.setEnabled(views.task is None)
        # Holding Enter must not confirm page after page.
        digits = (name for name in self.actions if name.startswith("option_"))
        for name in ("confirm", "yes", "no", "unsure", *digits):
            self.actions[name].setAutoRepeat(views.task is None)
        self._show_tools()

    def _show_tools(self) -> None:
        canvas = self._parts.canvas
        for name in TOOL_NAMES:
            self.actions[name].setCheckable(True)
            self.actions[name].setChecked(canvas.tool_name == name)
        self.actions["make"].setEnabled(bool(canvas.regions.picked) and not self._parts.views.task)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_projects():
            text = str(path).replace("&", "&&")
            self._recent.addAction(text, partial(self._parts.opener.open, path))

    def _name_history(self) -> None:
        for name in ("undo", "redo"):
            title = self._parts.workspace.project.step_title(name == "undo") or "(nothing)"
            self.actions[name].setText(f"{name.capitalize()} {title[:50].replace('&', '&&')}")
