"""Finds any command by some words of its name, and runs it."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QWidget

from annotator.ui.widgets.basic import column, described, line_edit
from annotator.ui.widgets.theme import muted

LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Command(NamedTuple):
    name: str
    menu: str
    key: str
    more_words: str
    run: Callable[[], object]


def matching(commands: list[Command], typed: str) -> list[Command]:
    """The commands that have every typed word. Those with them in their names come first."""
    words = typed.casefold().split()

    def has_words(text: str) -> bool:
        return all(word in text.casefold() for word in words)

    def rank(command: Command) -> tuple[bool, bool]:
        starts = command.name.casefold().startswith(" ".join(words))
        return not starts, not has_words(command.name)

    found = (one for one in commands if has_words(f"{one.name} {one.menu} {one.more_words}"))
    return sorted(found, key=rank)


class CommandPalette(QDialog):
    def __init__(self, parent: QWidget, commands: list[Command]) -> None:
        # As a pop-up it leaves the window active, so the command finds the focus where it was.
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._host = parent
        self._commands = commands
        self.shown: list[Command] = []
        self.box = line_edit("Type what you want to do")
        self._list = described(QTreeWidget(columnCount=3), "Commands")
        self._list.setHeaderHidden(True)
        self._list.setRootIsDecorated(False)
        self._list.setFocusProxy(self.box)
        self._list.setColumnWidth(0, 300)
        self._list.setColumnWidth(1, 140)
        self.setLayout(column(self.box, self._list, margin=8))
        self.resize(600, 360)
        self.move(parent.mapToGlobal(QPoint((parent.width() - self.width()) // 2, 60)))
        self.box.textChanged.connect(self._match)
        self.box.returnPressed.connect(self._run)
        self._list.itemClicked.connect(self._run)
        self.box.setFocus()
        self._match()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in LIST_KEYS:
            self._list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _match(self) -> None:
        self.shown = matching(self._commands, self.box.text())
        self._list.clear()
        for command in self.shown:
            line = QTreeWidgetItem(self._list, [command.name, command.menu, command.key])
            line.setForeground(1, muted(self.palette()))
        self._list.setCurrentIndex(self._list.model().index(0, 0))

    def _run(self) -> None:
        if self.shown:
            QTimer.singleShot(0, self._host, self.shown[self._list.currentIndex().row()].run)
            self.accept()
