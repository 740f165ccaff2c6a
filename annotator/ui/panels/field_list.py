"""The current item's fields, a row each."""

import numpy as np
from PySide6.QtGui import QKeyEvent, QPainter

from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import YES
from annotator.labels.tables import NONE
from annotator.ui.panels.answer_list import AnswerList
from annotator.ui.state import Document, LiveEstimates, Options, Selection, index_of
from annotator.ui.widgets.theme import ACCENT, faded
from annotator.ui.widgets.tiles import Key, Keys

# So few are seen at a glance, and are quicker to find if they keep their places.
FEW_FIELDS = 12

FIRST_STEPS = (
    "Type fields below, such as “colour: red, green, blue” or “striped”.\n\n"
    "Several objects in each picture?\nLabel ▸ Find objects\n\n"
    "Taught it on other pictures?\nFile ▸ Use a saved model"
)


class FieldList(AnswerList):
    """The current item's fields, to answer.

    They are ordered when the item changes, and not again while the user is on it.
    """

    def __init__(
        self, document: Document, estimates: LiveEstimates, selection: Selection, options: Options
    ) -> None:
        super().__init__(document, estimates, selection, ATTRIBUTES)
        self._options = options
        options.watch("doubtful", self.reorder)
        selection.listed.connect(self.reorder)
        selection.moved.connect(self._moved)
        for signal in (document.edited, estimates.changed):
            signal.connect(self.repaint_soon)
        self.reorder()

    def current(self) -> int:
        return index_of(self.order, self._selection.fields.current)

    def pick(self, index: int, keys: Keys) -> None:
        self._selection.pick(fields=(self.order, index), keys=keys)

    def select_all(self) -> None:
        self._selection.pick_all(fields=self._selection.columns)

    def hint(self) -> str:
        if not self.count():
            return FIRST_STEPS
        if self.row != NONE:
            return ""
        has_picture = self._selection.image != NONE
        return "No item here." + " Press B and drag on the picture to draw one." * has_picture

    def reorder(self) -> None:
        self.row = self._selection.items.current
        self.order = self._selection.columns
        if self._options["doubtful"] and self.row != NONE and self.count() > FEW_FIELDS:
            cells = self._estimates.field_cells(np.array([self.row]), self.order)
            sureness = np.where(cells.free, np.nan_to_num(cells.margin), 3 - (cells.known >= YES))
            self.order = self.order[np.argsort(sureness[0], kind="stable")]
        self.verticalScrollBar().setValue(0)
        self.follow()

    def _moved(self) -> None:
        if self._selection.items.current != self.row:
            self.reorder()
        self.follow()

    def paint_tiles(self, painter: QPainter, visible: range) -> None:
        for index in visible:
            if self.order[index] in self._selection.fields.rows:
                painter.fillRect(self.tile(index), faded(ACCENT, 0.2))
        super().paint_tiles(painter, visible)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Key.Key_Left, Key.Key_Right):
            self._selection.step_item(1 if event.key() == Key.Key_Right else -1)
        else:
            super().keyPressEvent(event)
