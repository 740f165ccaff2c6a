"""The switches in the menus, which are remembered between runs and shared by all projects."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QSettings, Signal

OPTION_DEFAULTS = {
    "advance": False,
    "doubtful": True,
    "colour": False,
    "dashed": True,
    "dark": False,
    "arrange": False,
}


class Options(QObject):
    """The on-or-off options by name, saved as soon as they change."""

    changed = Signal(str)
    """Sent with the name of the option that changed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        saved = QSettings()
        self._values = {
            name: bool(saved.value(name, on, bool)) for name, on in OPTION_DEFAULTS.items()
        }

    def __getitem__(self, name: str) -> bool:
        return self._values[name]

    def set(self, name: str, on: bool) -> None:
        if on != self._values[name]:
            self._values[name] = on
            # At once, since the next project's window is made before this one closes.
            QSettings().setValue(name, on)
            self.changed.emit(name)

    def watch(self, name: str, action: Callable[[], object]) -> None:
        """Have `action` called whenever one option changes."""
        self.changed.connect(lambda changed: action() if changed == name else None)
