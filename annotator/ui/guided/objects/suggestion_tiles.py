"""A page of suggested objects, each boxed in its surroundings."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from annotator.common.arrays import Box
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import NO, YES
from annotator.labels.suggestions import LIKELY, Suggestions, boxed_objects
from annotator.labels.tables import NONE
from annotator.project.questions import SweepPage
from annotator.ui.guided.sweep_tiles import STRIP, SweepTiles
from annotator.ui.widgets.cell_painter import draw_chosen
from annotator.ui.widgets.theme import ACCENT

# How much is shown on each side of a box, in shares of its longer side.
SURROUNDINGS = 0.15
FEWEST_PIXELS_AROUND = 12
HELP = (
    "Click or Space flips · E gives another category · B fixes the box · Z enlarges · U for later"
)


class SuggestionTiles(SweepTiles):
    suggestions = Suggestions()

    def show_suggestions(self, suggestions: Suggestions) -> None:
        self.suggestions = suggestions
        self._rivals = Suggestions.joined([boxed_objects(self._document.labels), suggestions])
        self.are_duplicates = suggestions.duplicates(self._rivals)
        self.kinds = suggestions.kinds.copy()
        """As the person has corrected them."""
        guesses = np.where(suggestions.scores >= LIKELY, YES, NO).astype(np.int8)
        page = SweepPage(ATTRIBUTES, NONE, np.arange(len(guesses)), guesses, suggestions.scores)
        self.show_page(page if len(guesses) else None)

    def accept_as(self, kind: str) -> None:
        """Mark the current one as an object of some category."""
        if self.page:
            self.kinds[self.current] = kind
            self.mark(YES)

    def box(self, index: int) -> tuple[int, Box | None]:
        """The image and the suggested box."""
        if not self.page:
            return NONE, None
        return int(self.suggestions.images[index]), tuple(self.suggestions.boxes[index].tolist())

    def place(self, index: int) -> tuple[int, Box | None]:
        image, box = self.box(index)
        return image, box and surrounded(box)

    def tip_at(self, point: QPoint) -> str:
        index = self._index_at(point)
        return self._document.labels.images.name[self.box(index)[0]] if index >= 0 else ""

    def describe(self) -> str:
        return f"{(self.marks == YES).sum()} of {len(self.marks)} will become items · {HELP}"

    def _current_name(self) -> str:
        return "This one"

    def _paint_tile(
        self, painter: QPainter, index: int, crop: QPixmap | None, problem: str
    ) -> None:
        super()._paint_tile(painter, index, crop, problem)
        image, box = self.box(index)
        if not crop or not box:
            return
        rivals = self._rivals
        kind = self.suggestions.kinds[index]
        is_rival = (rivals.images == image) & (rivals.kinds == kind)
        is_rival &= rivals.scores > self.suggestions.scores[index]
        if self.are_duplicates[index]:
            self._paint_boxes(painter, index, crop, rivals.boxes[is_rival], QPen(ACCENT, 2))
        dashed = QPen(QColor("white"), 1, Qt.PenStyle.DashLine)
        self._paint_boxes(painter, index, crop, np.array([box]), dashed)
        plate = self.tile(index).adjusted(7, 7, -7, 0)
        plate.setHeight(STRIP)
        painter.save()
        if self.kinds[index] != kind and self.marks[index] == YES:
            draw_chosen(painter, plate, self.kinds[index])
        elif self.are_duplicates[index]:
            painter.fillRect(plate, self.palette().base())
            painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, "duplicate?")
        painter.restore()


def surrounded(box: Box) -> Box:
    x, y, width, height = box
    margin = max(SURROUNDINGS * max(width, height), FEWEST_PIXELS_AROUND)
    return x - margin, y - margin, width + 2 * margin, height + 2 * margin
