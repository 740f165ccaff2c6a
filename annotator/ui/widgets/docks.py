"""The panels' places in a main window, which differ from one workspace to the next."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QByteArray, QObject, QSettings, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QWidget

Area = Qt.DockWidgetArea
ACROSS = Qt.Orientation.Horizontal
DOWN = Qt.Orientation.Vertical


class DockPlace(NamedTuple):
    """Where some panels lie as tabs, and their shares of the window."""

    area: Area
    titles: tuple[str, ...]
    width: float
    height: float
    split: Qt.Orientation = DOWN
    """How it lies to the place before it, if that is in the same area."""
    tabs: QTabWidget.TabPosition = QTabWidget.TabPosition.North


class LazyPanel(QWidget):
    """A panel that must compute its content to know whether it is empty."""

    awaited = Signal()
    """Sent when a workspace has a place for it, and when its tab comes to the front."""
    filled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.is_awaited = False
        self._has_content = False

    @property
    def is_watched(self) -> bool:
        """Whether it is worth computing what the panel shows."""
        return is_on_screen(self) or self.is_awaited

    def has_content(self) -> bool:
        return self._has_content

    def set_content(self, has_content: bool) -> None:
        self._has_content = has_content
        if has_content and self.is_awaited:
            self.filled.emit()


class Dock(QDockWidget):
    """A panel's frame. `has_content` says whether the panel has anything to show."""

    requested = Signal()

    def __init__(
        self, title: str, panel: QWidget, has_content: Callable[[], object] = lambda: True
    ) -> None:
        super().__init__(title)
        self.setObjectName(title)
        self.setWidget(panel)
        # Keys belong to the main window, and would not reach a floating panel.
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        self.has_content = panel.has_content if isinstance(panel, LazyPanel) else has_content
        self._no_title = QWidget(self)
        self.show_title(False)
        if isinstance(panel, LazyPanel):
            self.visibilityChanged.connect(panel.awaited)

    def show_title(self, is_shown: bool) -> None:
        title: Any = None if is_shown else self._no_title
        self.setTitleBarWidget(title)


class Docks(QObject):
    """Lays panels out by workspace.

    A panel appears once it has content. It goes only when the workspace is left, so that
    nothing moves under the pointer.
    """

    changing = Signal()
    """Sent before a panel or a workspace is brought up, so that a full-window view can close."""
    switched = Signal()

    def __init__(
        self, host: QMainWindow, docks: list[Dock], layouts: dict[str, list[DockPlace]]
    ) -> None:
        super().__init__(host)
        self._host = host
        self._layouts = layouts
        self.by_title = {dock.windowTitle(): dock for dock in docks}
        self.workspace = ""
        self.toggles = {title: QAction(title, self, checkable=True) for title in self.by_title}
        self._wanted = set[str]()
        self._state_before_hiding: QByteArray | None = None
        host.setDockNestingEnabled(True)
        host.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        for title, dock in self.by_title.items():
            dock.setParent(host)
            dock.requested.connect(partial(self._bring_up, title))
            self.toggles[title].triggered.connect(
                lambda is_on, title=title: self._toggle(title, is_on)
            )
            if isinstance(panel := dock.widget(), LazyPanel):
                panel.filled.connect(self.show_filled)

    def switch(self, workspace: str) -> None:
        """Go to a workspace, as it was last arranged."""
        self.changing.emit()
        if workspace == self.workspace:
            self.switched.emit()
            return
        self.save()
        self.workspace = workspace
        self._lay_out()
        saved: Any = QSettings().value(f"workspaces/{workspace}")
        if saved and self._restore(saved["docks"]):
            self._wanted = set(saved["panels"].split("|")) & set(self.by_title)
        self.hide_empty()

    def save(self) -> None:
        """Remember how the workspace in use is arranged, for all projects."""
        if self.workspace:
            arranged = {"docks": self._host.saveState(), "panels": "|".join(self._wanted)}
            QSettings().setValue(f"workspaces/{self.workspace}", arranged)

    def reset(self) -> None:
        """Put the workspace's panels in their default places, at their default sizes."""
        self.changing.emit()
        self._lay_out()
        self.hide_empty()

    def show_titles(self, are_shown: bool) -> None:
        """Panels are dragged by their titles, which otherwise only take room."""
        for dock in self.by_title.values():
            dock.show_title(are_shown)

    def show_filled(self) -> None:
        """Show the workspace's panels that are no longer empty."""
        if self._state_before_hiding is not None:
            return
        for title, dock in self.by_title.items():
            is_wanted = title in self._wanted
            if is_wanted and dock.isHidden() and dock.has_content():
                self._show(title)
            self.toggles[title].setChecked(not dock.isHidden())
            if isinstance(panel := dock.widget(), LazyPanel):
                was_awaited = panel.is_awaited
                panel.is_awaited = is_wanted and dock.isHidden()
                if panel.is_awaited and not was_awaited:
                    panel.awaited.emit()

    def hide_all(self, but: QWidget | None = None) -> None:
        """Hide every panel except `but`, until `put_back` is called."""
        self._state_before_hiding = self._host.saveState()
        for dock in self.by_title.values():
            dock.setVisible(dock.widget() is but)

    def put_back(self) -> None:
        if self._state_before_hiding is not None:
            self._restore(self._state_before_hiding)
            self._state_before_hiding = None
            self.show_filled()

    def _restore(self, state: QByteArray) -> bool:
        # Qt makes new tab bars and leaves the old ones on screen.
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        for bar in self._host.findChildren(QTabBar, options=direct):
            bar.hide()
        return self._host.restoreState(state)

    def _lay_out(self) -> None:
        host = self._host
        places = self._layouts[self.workspace]
        self._wanted = {title for place in places for title in place.titles}
        for dock in self.by_title.values():
            host.removeDockWidget(dock)
        fronts = [self.by_title[place.titles[0]] for place in places]
        for number, place in enumerate(places):
            host.setTabPosition(place.area, place.tabs)
            if number and places[number - 1].area == place.area:
                host.splitDockWidget(fronts[number - 1], fronts[number], place.split)
            else:
                host.addDockWidget(place.area, fronts[number])
            fronts[number].show()
        for place, front in zip(places, fronts, strict=True):
            for title in place.titles[1:]:
                host.tabifyDockWidget(front, self.by_title[title])
                self.by_title[title].show()
            front.raise_()
        for title in self.by_title.keys() - self._wanted:
            host.tabifyDockWidget(fronts[0], self.by_title[title])
            self.by_title[title].hide()
        self._resize(places)

    def _resize(self, places: list[DockPlace]) -> None:
        host = self._host
        by_dock = {self.by_title[title]: place for place in places for title in place.titles}
        if docks := [dock for dock in by_dock if not dock.isHidden()]:
            widths = [round(host.width() * by_dock[dock].width) for dock in docks]
            heights = [round(host.height() * by_dock[dock].height) for dock in docks]
            host.resizeDocks(docks, widths, ACROSS)
            host.resizeDocks(docks, heights, DOWN)

    def hide_empty(self) -> None:
        for title, dock in self.by_title.items():
            if title not in self._wanted or not dock.has_content():
                dock.hide()
        self.show_filled()
        self._settle()
        self.switched.emit()

    def _place_of(self, title: str, workspace: str) -> DockPlace | None:
        return next((place for place in self._layouts[workspace] if title in place.titles), None)

    def _show(self, title: str) -> None:
        dock = self.by_title[title]
        places = self._layouts[self.workspace]
        own = self._place_of(title, self.workspace)
        is_alone = own and all(self.by_title[other].isHidden() for other in own.titles)
        dock.show()
        if own and own.titles[0] == title:
            dock.raise_()
        if own and is_alone:
            self._resize([place for place in places if place.area == own.area])

    def _bring_up(self, title: str) -> None:
        """Bring a panel up even if it is empty: here if it belongs here, or else where it does."""
        if self._state_before_hiding is not None:
            self.changing.emit()
        homes = [name for name in self._layouts if self._place_of(title, name)]
        if title not in self._wanted and self.workspace not in homes:
            self.switch(homes[0])
        self._toggle(title, is_on=True)

    def _toggle(self, title: str, is_on: bool) -> None:
        dock = self.by_title[title]
        if is_on:
            self._wanted.add(title)
            if dock.isHidden():
                self._show(title)
            dock.raise_()
        else:
            self._wanted.discard(title)
            dock.hide()
        self.show_filled()
        self._settle()

    def _settle(self) -> None:
        """Move the panels now, so that whoever asks next finds them on screen."""
        if self._host.isVisible() and (layout := self._host.layout()):
            layout.activate()


def bring_forward(widget: QWidget) -> None:
    """Show the panel that a widget is in, and give the widget the focus."""
    part = widget
    while outer := part.parentWidget():
        if isinstance(outer, Dock):
            outer.requested.emit()
        part = outer
    widget.setFocus(Qt.FocusReason.ShortcutFocusReason)


def is_on_screen(widget: QWidget) -> bool:
    """Qt calls a panel behind another tab visible, and moves it out of the window."""
    corner = widget.mapTo(widget.window(), widget.rect().center())
    return widget.isVisible() and corner.x() >= 0 and corner.y() >= 0


def focus_beside(widget: QWidget) -> QWidget | None:
    """What has the focus in this widget's window, even while a menu or a dialog is open."""
    return widget.window().focusWidget()
