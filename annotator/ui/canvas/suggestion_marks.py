"""The suggested objects on the canvas: dashed, each with buttons to accept and to reject it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform

from annotator.labels.edits.shape_operations import review_suggestions
from annotator.labels.records import NO, YES
from annotator.labels.suggestions import LIKELY, Suggestions
from annotator.labels.tables import NONE, folded
from annotator.ui.canvas.item_marks import Pen, category_colour, draw_path, draw_plate, plate_above
from annotator.ui.canvas.scene import CanvasScene
from annotator.ui.state.jobs.finder import Finder
from annotator.ui.state.options import Options
from annotator.ui.widgets.theme import ACCENT, ANSWER_COLOURS, draw_mark, percent

LEAST_SHOWN = 0.2
MOST_SHOWN = 10


class SuggestionMarks:
    def __init__(self, scene: CanvasScene, options: Options, finder: Finder) -> None:
        self._scene = scene
        self._options = options
        self._finder = finder
        self._painted = Suggestions()
        self.buttons: list[tuple[QRectF, int, int]] = []
        """As last painted: a place on the widget, a suggestion, and YES or NO."""

    def on_screen(self) -> Suggestions:
        waiting = self._finder.waiting
        is_here = waiting.images == self._scene.selection.image
        is_shown = is_here & (waiting.scores >= LEAST_SHOWN) & self._options["dashed"]
        return waiting.take(np.flatnonzero(is_shown)[:MOST_SHOWN])

    def paint(
        self, painter: QPainter, view: QTransform, has_buttons: bool, pointer: QPointF | None
    ) -> None:
        self._painted = shown = self.on_screen()
        self.buttons = []
        categories = self._scene.document.labels.categories.by_name() if len(shown) else {}
        colours = [category_colour(categories.get(folded(kind), NONE)) for kind in shown.kinds]
        rects = [view.mapRect(QRectF(*box)) for box in shown.boxes.tolist()]
        for rect, colour in zip(rects, colours, strict=True):
            path = QPainterPath()
            path.addRect(rect)
            draw_path(painter, path, colour, Pen.DashLine, width=1)
        taken: list[QRectF] = []
        for row, rect in enumerate(rects if has_buttons else []):
            text = f"{shown.kinds[row]}? {percent(shown.scores[row])}"
            plate = plate_above(painter, rect, text)
            side = plate.height()
            whole = plate.adjusted(0, 0, 2 * side, 0)
            whole.moveRight(min(whole.right(), painter.device().width()))
            while any(map(whole.intersects, taken)):
                whole.translate(0, side)
            taken.append(whole)
            if pointer and whole.contains(pointer):
                path = QPainterPath()
                path.addRect(rect)
                draw_path(painter, path, ACCENT, Pen.DashLine, width=3)
            draw_plate(painter, whole.adjusted(0, 0, -2 * side, 0), colours[row].lighter(125), text)
            for place, verdict in ((2, YES), (1, NO)):
                button = QRectF(whole.right() - place * side, whole.top(), side, side)
                painter.fillRect(button, ANSWER_COLOURS[verdict])
                draw_mark(painter, button, verdict, QColor("white"))
                self.buttons.append((button, row, verdict))

    def has_button_at(self, point: QPointF) -> bool:
        return any(rect.contains(point) for rect, _, _ in self.buttons)

    def press(self, point: QPointF) -> None:
        for rect, row, verdict in self.buttons:
            if rect.contains(point):
                self.buttons = []
                self._review(self._painted.take([row]), verdict == YES, is_ticked=True)
                return

    def accept_likely(self) -> None:
        shown = self.on_screen()
        if len(likely := shown.take(shown.scores >= LIKELY)):
            self._review(likely, is_accepted=True, is_ticked=False)
        else:
            self._scene.notices.flash("No likely suggestion is on this picture.", 3000)

    def _review(self, some: Suggestions, is_accepted: bool, is_ticked: bool) -> None:
        document = self._scene.document
        verdicts = np.full(len(some), is_accepted), np.full(len(some), is_ticked)
        if document.do(review_suggestions, some, *verdicts) and is_accepted:
            self._scene.selection.reveal(len(document.labels.items) - 1)
