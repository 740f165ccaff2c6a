"""Small widgets and layouts. Those that show text never read it as markup."""

import html
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from annotator.labels.kinds import SheetKind
from annotator.ui.widgets.theme import muted

W = TypeVar("W", bound=QWidget)
Combo = TypeVar("Combo", bound=QComboBox)
Layout = TypeVar("Layout", bound=QBoxLayout)
Part = QWidget | QLayout | tuple[QWidget | QLayout | None, int] | int | None


def native_keys(text: str) -> str:
    """The text with Ctrl written as Cmd on macOS, where Qt reads shortcuts that way."""
    return text.replace("Ctrl+", "Cmd+") if sys.platform == "darwin" else text


def tooltip(text: str) -> str:
    """Plain text, escaped so that a tooltip shows it as it is."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def described(widget: W, name: str, tip: str = "") -> W:
    """Give a widget an accessible name and a tooltip, and return it."""
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(native_keys(tip or name)))
    return widget


def label(text: str = "", wrap: bool = True) -> QLabel:
    return QLabel(textFormat=Qt.TextFormat.PlainText, text=text, wordWrap=wrap)


class ElidedLabel(QLabel):
    """One line that shortens itself instead of widening its panel."""

    def __init__(self, faint: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._faint = faint

    def say(self, text: str) -> None:
        """Set the text, and the tooltip that shows it in full."""
        if text != self.text():
            self.setText(text)
            self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            if self._faint:
                painter.setPen(muted(self.palette()))
            painter.drawText(self.rect(), int(self.alignment()), text)


def heading(text: str = "") -> ElidedLabel:
    line = ElidedLabel()
    font = line.font()
    font.setBold(True)
    font.setPointSizeF(1.4 * font.pointSizeF())
    line.setFont(font)
    line.say(text)
    return line


def line_edit(placeholder: str, tip: str = "") -> QLineEdit:
    return described(QLineEdit(placeholderText=placeholder), placeholder, tip)


def button(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    widget = described(QPushButton(text, autoDefault=False), text.replace("&", ""), tip)
    widget.clicked.connect(lambda: action())
    return widget


def tool(action: QAction) -> QToolButton:
    """A flat button for an action, which never takes the focus."""
    widget = QToolButton(autoRaise=True)
    widget.setDefaultAction(action)
    widget.setAccessibleName(action.text())
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget


def choice(name: str, options: Mapping[Any, str], current: str = "") -> QComboBox:
    """A drop-down list. `options` maps each value to its text; the value is `currentData()`."""
    box = described(QComboBox(), name)
    for value, text in options.items():
        box.addItem(text, str(value))
    box.setCurrentIndex(max(box.findData(current), 0))
    return box


class SheetChoice(QComboBox):
    """Chooses between fields and tags."""

    def __init__(self, name: str, captions: Sequence[str] = ("Fields", "Tags")) -> None:
        super().__init__()
        described(self, name)
        self.addItems(captions)

    @property
    def chosen(self) -> SheetKind:
        return list(SheetKind)[self.currentIndex()]


def narrow(box: Combo) -> Combo:
    """Stop a drop-down list's long entries from setting its panel's width, and return it."""
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(6)
    return box


def list_entries(box: QComboBox, entries: Mapping[Any, str], current: object) -> None:
    """Give a drop-down list these texts, by their `currentData()`, and choose one or the first."""
    if list(entries.items()) != [(box.itemData(i), box.itemText(i)) for i in range(box.count())]:
        box.clear()
        for value, text in entries.items():
            box.addItem(text, value)
    box.setCurrentIndex(max(box.findData(current), 0))


def _fill(layout: Layout, parts: tuple[Part, ...], margin: int) -> Layout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(max(4, margin * 2 // 3))
    for part in parts:
        content, stretch = part if isinstance(part, tuple) else (part, 0)
        if content is None:
            layout.addStretch(stretch)
        elif isinstance(content, int):
            layout.addSpacing(content)
        elif isinstance(content, QLayout):
            layout.addLayout(content, stretch)
        else:
            layout.addWidget(content, stretch)
    return layout


def row(*parts: Part, margin: int = 0) -> QHBoxLayout:
    """Lay parts out side by side.

    A part is a widget, a layout, None for stretching space, a pair of one of these and its
    stretch, or the pixels of a gap.
    """
    return _fill(QHBoxLayout(), parts, margin)


def column(*parts: Part, margin: int = 0) -> QVBoxLayout:
    """Lay parts out from top to bottom. The parts are as for `row`."""
    return _fill(QVBoxLayout(), parts, margin)


def typed_names(text: str) -> list[str]:
    """Names typed or pasted with commas, semicolons, tabs or lines between them."""
    names = (name.strip().strip('"“”') for name in re.split(r"[,;\t\r\n\u2028]", text))
    return [name for name in names if name.strip()]


def _message(parent: QWidget | None, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "annotator", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def complain(parent: QWidget | None, text: str) -> None:
    """Show a warning, and wait until it is closed."""
    box = _message(parent, text, QMessageBox.Icon.Warning)
    box.addButton("Close", QMessageBox.ButtonRole.RejectRole)
    box.exec()


def inform(parent: QWidget, text: str) -> None:
    """Show a message, without waiting for it to be closed."""
    box = _message(parent, text, QMessageBox.Icon.Information)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.addButton("Close", QMessageBox.ButtonRole.RejectRole)
    box.open()


def text_table(rows: list[list[str]]) -> QTableWidget:
    """A read-only table of texts, whose first row is the header."""
    table = described(QTableWidget(len(rows) - 1, len(rows[0])), f"By {rows[0][0]}")
    table.setHorizontalHeaderLabels(rows[0])
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.verticalHeader().hide()
    fill_table(table, rows[1:], gap=0)
    table.horizontalHeader().setStretchLastSection(True)
    return table


def choosable_table(headings: Sequence[str]) -> QTableWidget:
    """An empty `text_table`, of which one row can be chosen."""
    table = text_table([list(headings)])
    table.setSelectionBehavior(table.SelectionBehavior.SelectRows)
    table.setSelectionMode(table.SelectionMode.SingleSelection)
    table.setTabKeyNavigation(False)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().setHighlightSections(False)
    return table


def fill_table(table: QTableWidget, rows: Sequence[Sequence[str]], gap: int = 16) -> None:
    table.setRowCount(len(rows))
    for down, cells in enumerate(rows):
        for across, text in enumerate(cells):
            table.setItem(down, across, QTableWidgetItem(text))
    table.resizeColumnsToContents()
    for across in range(table.columnCount() - 1):
        table.setColumnWidth(across, table.columnWidth(across) + gap)


def agree(parent: QWidget | None, text: str, verb: str) -> bool:
    """Ask a question, and return whether the user chose `verb` rather than Cancel."""
    return bool(ask_which(parent, text, verb))


def ask_which(parent: QWidget | None, text: str, *verbs: str) -> str:
    """Ask a question, and return the verb that the user chose; empty for Cancel."""
    box = _message(parent, text, QMessageBox.Icon.Question)
    buttons = {verb: box.addButton(verb, QMessageBox.ButtonRole.AcceptRole) for verb in verbs}
    box.setDefaultButton(box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
    box.exec()
    return next((verb for verb, own in buttons.items() if box.clickedButton() is own), "")
