"""The panels' places in a main window."""

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

Area = Qt.DockWidgetArea
ACROSS = Qt.Orientation.Horizontal
DOWN = Qt.Orientation.Vertical


class Docks(QObject):
    """Docks some panels, and can put them out of the way for a while."""

    restored = Signal()

    def __init__(self, host: QMainWindow, panels: dict[str, QWidget]) -> None:
        """`panels` are by title, in the order that `reset` expects."""
        super().__init__(host)
        self._host = host
        self._before = QByteArray()
        self.by_title = {title: QDockWidget(title, host) for title in panels}
        for title, dock in self.by_title.items():
            dock.setObjectName(title)
            dock.setWidget(panels[title])
            # Keys belong to the main window, and would not reach a floating panel.
            dock.setFeatures(dock.features() & ~QDockWidget.DockWidgetFeature.DockWidgetFloatable)

    def toggles(self) -> list[QAction]:
        """The menu actions that each show or hide one panel."""
        return [dock.toggleViewAction() for dock in self.by_title.values()]

    def reset(self) -> None:
        """Put every panel in its default place, at its default size."""
        host = self._host
        images, item, tags, tables, heatmap, curves, progress = self.by_title.values()
        host.setDockNestingEnabled(True)
        host.addDockWidget(Area.LeftDockWidgetArea, images)
        host.addDockWidget(Area.RightDockWidgetArea, item)
        host.splitDockWidget(item, tags, ACROSS)
        for dock in (tables, heatmap, curves):
            host.addDockWidget(Area.BottomDockWidgetArea, dock, ACROSS)
        host.tabifyDockWidget(curves, progress)
        for dock in self.by_title.values():
            dock.show()
        curves.raise_()
        shares = {images: 0.15, item: 0.21, tags: 0.17, tables: 0.52, heatmap: 0.28, curves: 0.2}
        widths = [round(host.width() * share) for share in shares.values()]
        host.resizeDocks(list(shares), widths, ACROSS)
        host.resizeDocks([tables], [round(host.height() * 0.41)], DOWN)

    def hide_all(self, but: QWidget | None = None) -> None:
        """Hide every panel except `but`, until `put_back` is called."""
        self._before = self._host.saveState()
        for dock in self.by_title.values():
            dock.setVisible(dock.widget() is but)

    def put_back(self) -> None:
        self.restore(self._before)

    def narrow(self, panel: QWidget) -> None:
        docks = [dock for dock in self.by_title.values() if dock.widget() is panel]
        self._host.resizeDocks(docks, [self._host.width() // 5], Qt.Orientation.Horizontal)

    def restore(self, layout: QByteArray) -> None:
        self._host.restoreState(layout)
        self.restored.emit()


def bring_forward(widget: QWidget) -> None:
    """Show the dock and the tab that a widget is in, and give it the focus."""
    part = widget
    while outer := part.parentWidget():
        if isinstance(outer, QDockWidget):
            outer.show()
            outer.raise_()
        elif isinstance(tabs := outer.parentWidget(), QTabWidget) and tabs.indexOf(part) >= 0:
            tabs.setCurrentWidget(part)
        part = outer
    widget.setFocus(Qt.FocusReason.ShortcutFocusReason)


def focus_beside(widget: QWidget) -> QWidget | None:
    """What has the focus in this widget's window, even while a menu or a dialog is open."""
    return widget.window().focusWidget()
