"""Makes Qt's menus and shortcuts from the table of actions, and enables those that apply."""

from functools import partial

from PySide6.QtCore import QObject, QPoint
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from annotator.ui.app.actions import TIPS, Action, Submenu, listed_actions, menu_bar
from annotator.ui.app.layouts import INSPECT, LABEL, REVIEW
from annotator.ui.app.next_step import ANSWER
from annotator.ui.app.parts import Parts
from annotator.ui.app.recent import recent_projects
from annotator.ui.canvas.canvas import TOOL_NAMES
from annotator.ui.dialogs.command_palette import Command, CommandPalette
from annotator.ui.dialogs.keys_dialog import KeysDialog
from annotator.ui.widgets.basic import tooltip
from annotator.ui.widgets.icons import ICON_PATHS, drawn_icon

WORKSPACES = {"label": LABEL, "check": REVIEW, "inspect": INSPECT}
# These name actions. A dash is a separator.
CANVAS_BUTTONS = ("previous", "next", "-", *TOOL_NAMES, "-", "find", "fit")
ON_CELLS = "confirm yes no unsure clear type - why alike through order - exclude"
ON_PICTURE = "category exclude note alike - copy_selected paste trace delete - tag find fit"
ON_IMAGES = "tag finish - remove"
ON_TAGS = "yes no clear - why - tag finish"
ON_MISTAKES = "confirm fix unsure clear - why"


class Menus(QObject):
    """The menu bar and the context menus, with their Qt actions by name."""

    def __init__(self, bar: QMenuBar, parts: Parts) -> None:
        super().__init__(bar)
        self._parts = parts
        self.actions: dict[str, QAction] = {}
        table = menu_bar(parts, self._take_step, self._find_command, self._list_keys)
        self._listed = list(listed_actions(table))
        menus = {menu.title: self._fill(bar.addMenu(menu.title), menu) for menu in table}
        self._recent = QMenu("Open recent", bar)
        self._recent.aboutToShow.connect(self._list_recent)
        menus["&File"].insertMenu(menus["&File"].actions()[2], self._recent)
        menus["&View"].addMenu("Panels").addActions(list(parts.docks.toggles.values()))
        menus["&Edit"].aboutToShow.connect(self._name_history)
        for name in CANVAS_BUTTONS:
            parts.centre.add_tool(self.actions.get(name))
        self.context = QMenu(bar)
        for view, names in (
            (parts.grid, f"{ON_CELLS} - copy_selected paste"),
            (parts.gallery.crops, ON_CELLS),
            (parts.item_panel.fields, ON_CELLS),
            (parts.canvas, ON_PICTURE),
            (parts.images, ON_IMAGES),
            (parts.tag_panel.tags, ON_TAGS),
            (parts.mistakes.tiles, ON_MISTAKES),
        ):
            view.menu_wanted.connect(partial(self._pop_up, names))
        parts.editors.shared_actions = [self.actions["undo"], self.actions["redo"]]
        parts.workspace.options.changed.connect(self._show_option)
        parts.canvas.state_changed.connect(self._show_tools)
        parts.views.switched.connect(self._enable)
        parts.docks.switched.connect(self._show_workspace)
        self._enable()

    def trigger(self, name: str) -> None:
        """Run an action, first leaving a view in which it is disabled."""
        if not self.actions[name].isEnabled():
            self._parts.views.leave()
        self.actions[name].trigger()

    def draw_icons(self) -> None:
        """Draw the actions' icons in the current theme's colours."""
        for name in ICON_PATHS:
            self.actions[name].setIcon(drawn_icon(name))

    def _fill(self, menu: QMenu, listed: Submenu) -> QMenu:
        for entry in listed.entries:
            if isinstance(entry, Submenu):
                self._fill(menu.addMenu(entry.title), entry)
            elif entry:
                menu.addAction(self._make(entry))
            else:
                menu.addSeparator()
        return menu

    def _make(self, entry: Action) -> QAction:
        action = self.actions[entry.name] = QAction(entry.text, self)
        action.setShortcuts([QKeySequence(key) for key in entry.keys.split()])
        name = f"{entry.text} ({self._key(entry)})" if entry.keys else entry.text
        action.setToolTip(tooltip(f"{name}\n{TIPS.get(entry.name, '')}".strip()))
        if run := entry.run:
            action.setCheckable(entry.name in (*TOOL_NAMES, *WORKSPACES))
            action.triggered.connect(lambda: run())
        else:
            action.setCheckable(True)
            self._show_option(entry.name)
            action.toggled.connect(partial(self._parts.workspace.options.set, entry.name))
        return action

    def _key(self, entry: Action) -> str:
        """An action's first shortcut, as this system writes it."""
        return self.actions[entry.name].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def _pop_up(self, names: str, point: QPoint) -> None:
        self.context.clear()
        for name in names.split():
            if name == "-":
                self.context.addSeparator()
            else:
                self.context.addAction(self.actions[name])
        self.context.popup(point)

    def _take_step(self) -> None:
        parts = self._parts
        step = parts.next_step.step
        if step is ANSWER:
            parts.docks.switch(LABEL)
            parts.next_step.lead()
        elif step.action != parts.views.name:
            self.trigger(step.action)
        elif parts.views.task is parts.views.pages:
            parts.workspace.notices.flash("This page is the next step. Enter records it.", 5000)

    def _find_command(self) -> None:
        commands = [
            Command(
                action.text,
                menu,
                self._key(action),
                TIPS.get(action.name, ""),
                partial(self.trigger, action.name),
            )
            for menu, action in self._listed
            if self.actions[action.name].isEnabled() or "main" in action.views
        ]
        commands += [
            Command(title, "Panels", "", "show", dock.requested.emit)
            for title, dock in self._parts.docks.by_title.items()
        ]
        CommandPalette(self._parts.host, commands).show()

    def _list_keys(self) -> None:
        by_menu: dict[str, dict[str, str]] = {}
        for menu, action in self._listed:
            if action.keys:
                keys, text = action.listed_as or (self._key(action), action.text.rstrip("…"))
                by_menu.setdefault(menu, {})[keys] = text
        KeysDialog(self._parts.host, by_menu).open()

    def _show_option(self, name: str) -> None:
        self.actions[name].setChecked(self._parts.workspace.options[name])

    def _show_workspace(self) -> None:
        for name, workspace in WORKSPACES.items():
            self.actions[name].setChecked(workspace == self._parts.docks.workspace)

    def _enable(self) -> None:
        views = self._parts.views
        for _, entry in self._listed:
            self.actions[entry.name].setEnabled(views.name in entry.views)
        for toggle in self._parts.docks.toggles.values():
            toggle.setEnabled(views.task is None)
        # Holding Enter must not confirm page after page.
        digits = (name for name in self.actions if name.startswith("option_"))
        for name in ("confirm", "yes", "no", "unsure", *digits):
            self.actions[name].setAutoRepeat(views.task is None)
        self._show_tools()

    def _show_tools(self) -> None:
        canvas = self._parts.canvas
        for name in TOOL_NAMES:
            self.actions[name].setChecked(canvas.tool_name == name)
        self.actions["make"].setEnabled(bool(canvas.regions.picked) and not self._parts.views.task)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_projects():
            text = str(path).replace("&", "&&")
            self._recent.addAction(text, partial(self._parts.opener.open, path))

    def _name_history(self) -> None:
        for name in ("undo", "redo"):
            title = self._parts.workspace.document.project.step_title(name == "undo") or "(nothing)"
            self.actions[name].setText(f"{name.capitalize()} {title[:50].replace('&', '&&')}")
