"""Shows the texts and numbers that came with an item."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.tables import NONE
from annotator.ui.widgets.basic import tooltip

MOST_LINES = 5
MOST_LETTERS = 160
MOST_IN_TIP = 3000


class DetailsLabel(QLabel):
    """It hides while there are none. The tooltip has what does not fit."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setAccessibleName("Details")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setStyleSheet("QLabel { background: palette(base); padding: 3px }")
        self.hide()

    def show_for(self, labels: Labels, what: SheetKind, row: int) -> None:
        """An image shows its first item's."""
        item = row if what.has_items else next(iter(labels.items.on(row)), NONE)
        details = labels.details() if item != NONE else {}
        lines = [
            f"{name}: {' '.join(own[item].split())}" for name, own in details.items() if own[item]
        ]
        short = [own[:MOST_LETTERS] + "…" * (len(own) > MOST_LETTERS) for own in lines[:MOST_LINES]]
        self.setText("\n".join(short) + " …" * (len(lines) > MOST_LINES))
        self.setToolTip(tooltip("\n".join(lines)[:MOST_IN_TIP]))
        self.setVisible(bool(lines))
