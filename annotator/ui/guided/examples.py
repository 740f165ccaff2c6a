"""Answered examples of the current yes/no field."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annotator.common.arrays import batches
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import NO, YES
from annotator.labels.tables import NONE
from annotator.ui.state import Document, Pictures, Selection
from annotator.ui.widgets.basic import described
from annotator.ui.widgets.theme import draw_cell
from annotator.ui.widgets.tiles import draw_thumbnail


class AnsweredExamples(QWidget):
    """A few items that have the current yes/no field, and a few that do not."""

    SIDE = 44
    EACH = 3

    def __init__(self, document: Document, selection: Selection, pictures: Pictures) -> None:
        super().__init__()
        self._document = document
        self._selection = selection
        self._pictures = pictures
        self._examples: list[tuple[int, int]] = []
        self.setFixedHeight(self.SIDE)
        described(self, "Answered examples of the current yes/no field")
        pictures.thumbnail_ready.connect(self.update)

    def refresh(self) -> None:
        before = self._examples
        field = self._selection.field
        attribute = field.key if field and not field.is_choice else NONE
        self._examples = [
            (item, value)
            for value in ((YES, NO) if attribute != NONE else ())
            for item in islice(self._answered(attribute, value), self.EACH)
        ]
        if self._examples != before:
            self.update()

    def _answered(self, attribute: int, value: int) -> Iterator[int]:
        """Yield the items that have this answer and a picture.

        It searches in batches, since the first few are all that is needed.
        """
        items = self._document.labels.items
        lacking = self._pictures.unreadable()
        answers = self._document.labels.sheets[ATTRIBUTES].values[:, attribute]
        for part in batches(len(answers), 1, 20_000):
            found = part.start + np.flatnonzero(answers[part] == value)
            yield from found[~items.removed[found] & ~lacking[items.image[found]]].tolist()

    def paintEvent(self, event: QPaintEvent) -> None:
        step = min(self.SIDE + 4, self.width() // (2 * self.EACH))
        with QPainter(self) as painter:
            for place, (item, value) in enumerate(self._examples):
                rect = QRect(place * step, 0, step - 3, self.SIDE)
                crop = self._pictures.crop(ATTRIBUTES, item)
                draw_thumbnail(painter, rect, crop, "")
                draw_cell(painter, QRect(rect.right() - 13, rect.bottom() - 13, 14, 14), value, 0)
