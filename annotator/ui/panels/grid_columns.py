"""Where the grid's columns lie: narrow ones for yes/no fields, and wide ones for choices."""

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics

from annotator.labels.fields.field import Field
from annotator.ui.widgets.cell_painter import ROOM_FOR_CHANCE

ROW = 20
ID_WIDTH = 132
NARROWEST = 24
WIDEST = 120
NARROWEST_CHOICE = 84
WIDEST_CHOICE = 170
SLANTED_HEIGHT = 68


def _wraps_into(name: str, width: int, metrics: QFontMetrics) -> bool:
    """Whether a name fits a column, in two lines at most."""
    room = QRect(0, 0, width, 0)
    needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, name.replace("_", " "))
    return needed.width() <= width and needed.height() <= 2.5 * metrics.height()


class GridColumns:
    """The columns' widths and places. The category's stays in view while the others scroll."""

    def __init__(self, fields: list[Field], metrics: QFontMetrics, width: int) -> None:
        advance = metrics.horizontalAdvance
        self.pinned = sum(field.is_category for field in fields[:1])
        is_choice = np.array([field.is_choice for field in fields], bool)
        names = np.array([advance(field.name) + 20 for field in fields], int)
        wanted = np.array([max(map(advance, f.options[:50])) + 56 for f in fields], int)
        choices = np.maximum(wanted, names)[is_choice].clip(ROOM_FOR_CHANCE + 4, WIDEST_CHOICE)
        plain = len(fields) - len(choices)
        room = width - ID_WIDTH
        if (excess := choices.sum() + plain * 2 * NARROWEST - room) > 0 and len(choices):
            choices = np.maximum(choices - excess // len(choices) - 1, NARROWEST_CHOICE)
        room -= int(choices.sum())
        each = min(WIDEST, room // max(plain, 1))
        fits = each == WIDEST or (
            each > 2 * NARROWEST
            and all(_wraps_into(f.name, each - 4, metrics) for f in fields if not f.is_choice)
        )
        self.slanted = not fits and plain > len(choices)
        self.lean = SLANTED_HEIGHT // 2 + 10 if self.slanted else 0
        """How far a slanted name leans out past its column."""
        least = NARROWEST if self.slanted or fits else NARROWEST_CHOICE
        self.widths = np.full(
            len(fields), max(least, min(WIDEST, (room - self.lean) // max(plain, 1)))
        )
        self.widths[is_choice] = choices
        self.starts = ID_WIDTH + np.append(0, np.cumsum(self.widths))
        self.left = int(self.starts[self.pinned])
        """Where the columns that scroll begin."""
        lines = 2 if (names - 16 > self.widths).any() else 1
        self.top = SLANTED_HEIGHT if self.slanted else lines * (ROW - 4) + 8

    @property
    def extent(self) -> int:
        """The width of the columns that scroll."""
        return int(self.starts[-1]) - self.left + self.lean

    def x(self, column: int, scrolled: int) -> int:
        return int(self.starts[column]) - scrolled * (column >= self.pinned)

    def at(self, x: int, scrolled: int) -> int:
        """The column at a place: -1 before the first, and their number after the last."""
        return int(np.searchsorted(self.starts, x + scrolled * (x >= self.left), "right")) - 1
