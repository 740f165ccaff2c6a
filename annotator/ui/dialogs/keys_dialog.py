"""The list of keys."""

import html

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLabel, QWidget

from annotator.ui.actions import MENUS
from annotator.ui.dialogs.forms import Display
from annotator.ui.widgets import column, native_keys, row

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
        f"<tr><td><b>{html.escape(native_keys(key))}</b>&nbsp;&nbsp;</td><td>{html.escape(text)}</td></tr>"
        for key, text in (keys or POINTING).items()
    )
    return f"<tr><td colspan=2><h3>{title.replace('&', '')}</h3></td></tr>{rows}<tr><td></td></tr>"


class KeysDialog(Display):
    def __init__(self, parent: QWidget) -> None:
        tables = (
            f"<table cellpadding=2>{''.join(map(_section, titles))}</table>" for titles in COLUMNS
        )
        columns = (column(QLabel(table), None, margin=6) for table in tables)
        super().__init__(parent, "Keys", row(*columns))
