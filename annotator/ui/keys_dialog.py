"""The list of keys."""

import html

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QWidget

from annotator.ui.actions import MENUS
from annotator.ui.widgets import column, row

POINTING = {
    "Arrows": "Move",
    "Shift+arrows, drag": "Select a range",
    "Ctrl+click": "Add to the selection",
    "Wheel": "Zoom the canvas or heatmap",
    "Drag, middle drag": "Pan the canvas",
}
COLUMNS = (
    ("&Label", "G&uide"),
    ("&Go", "&View", "&Shapes", "&Inspect"),
    ("&File", "&Edit", "&Team", "Pointing"),
)


def _section(title: str) -> str:
    native = QKeySequence.SequenceFormat.NativeText
    keys = {
        QKeySequence(action.keys.split()[0]).toString(native): action.text.rstrip("…")
        for action in MENUS.get(title, [])
        if action and action.keys
    }
    rows = "".join(
        f"<tr><td><b>{html.escape(key)}</b></td><td>{html.escape(text)}</td></tr>"
        for key, text in (keys or POINTING).items()
    )
    return f"<tr><td colspan=2><h3>{title.replace('&', '')}</h3></td></tr>{rows}<tr><td></td></tr>"


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        tables = (
            f"<table cellpadding=2>{''.join(map(_section, titles))}</table>" for titles in COLUMNS
        )
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        columns = row(*(column(QLabel(table), None, margin=6) for table in tables))
        self.setLayout(column(columns, close, margin=12))
