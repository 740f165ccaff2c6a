"""The list of keys."""

import html

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLabel, QScrollArea, QWidget

from annotator.ui.widgets.basic import column, described, native_keys, row
from annotator.ui.widgets.forms import InfoDialog

POINTING = {
    "Arrows": "Move",
    "Shift+arrows, drag": "Select a range",
    "Ctrl+click": "Add to the selection",
    "Wheel": "Zoom the canvas or heatmap",
    "Drag, right drag": "Pan the canvas",
    "Right click": "A menu for what is there",
}
MARGINS = QSize(50, 70)
COLUMNS = 3


def _section(title: str, keys: dict[str, str]) -> str:
    rows = "".join(
        f"<tr><td><b>{html.escape(native_keys(key))}</b>&nbsp;&nbsp;</td>"
        f"<td>{html.escape(text)}</td></tr>"
        for key, text in keys.items()
    )
    return f"<tr><td colspan=2><h3>{title}</h3></td></tr>{rows}<tr><td></td></tr>"


def _in_columns(sections: dict[str, dict[str, str]]) -> list[list[str]]:
    """The sections' titles, each in the column that is shortest so far."""
    columns: list[list[str]] = [[] for _ in range(COLUMNS)]
    for title in sections:
        shortest = min(columns, key=lambda own: sum(len(sections[other]) + 2 for other in own))
        shortest.append(title)
    return columns


class KeysDialog(InfoDialog):
    """Lists the keys, menu by menu."""

    def __init__(self, parent: QWidget, by_menu: dict[str, dict[str, str]]) -> None:
        """`by_menu` has, for each menu's title, what each key does."""
        sections = by_menu | {"Pointing": POINTING}
        columns = []
        for titles in _in_columns(sections):
            table = "".join(_section(title, sections[title]) for title in titles)
            columns.append(column(QLabel(f"<table cellpadding=2>{table}</table>"), None, margin=6))
        page = QWidget()
        page.setLayout(row(*columns))
        scrolling = described(QScrollArea(widgetResizable=True), "The keys")
        scrolling.setWidget(page)
        super().__init__(parent, "Keys", (scrolling, 1))
        self.resize((page.sizeHint() + MARGINS).boundedTo(self.screen().availableSize() - MARGINS))
