"""What the labelling keys do, which depends on the panel in use."""

from dataclasses import dataclass

import numpy as np

from annotator.labels.edits import operations
from annotator.labels.kinds import SheetKind
from annotator.labels.records import YES
from annotator.labels.tables import NONE
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.controllers.guide import Guide
from annotator.ui.controllers.views import Views
from annotator.ui.guided.review import ReviewTiles
from annotator.ui.panels.gallery import Crops
from annotator.ui.panels.grid import Grid
from annotator.ui.panels.item_panel import AttributeList
from annotator.ui.panels.tag_panel import TagList
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.docks import focus_beside
from annotator.ui.widgets.tiles import Keys


@dataclass(eq=False)
class Answering:
    """Passes answers, undo and deletion to the view or panel in use."""

    workspace: Workspace
    views: Views
    guide: Guide
    canvas: Canvas
    attributes: AttributeList
    tags: TagList
    grid: Grid
    crops: Crops

    def answer(self, value: int) -> None:
        """Give yes, no, can't tell or open to whatever is in focus."""
        if self.views.task:
            self.views.task.answer(value)
        elif review := self._review_in_focus():
            review.settle(value)
        else:
            self._answer_cells(value)

    def confirm(self) -> None:
        """Turn the guesses in focus into answers."""
        if self.views.task:
            self.views.task.confirm()
        elif review := self._review_in_focus():
            review.settle()
        else:
            what, rows, columns = self.tags.cells_in_focus()
            self.workspace.do(operations.confirm, what, self.workspace.cells(what, rows, columns))
            self._advance(what, len(rows) * len(columns))

    def next_question(self) -> None:
        if self.views.task:
            self.views.sweep.skip()
        else:
            self.guide.next()

    def undo(self) -> None:
        """Undo a step of the view or question in use if it has one, else the last edit."""
        if not (self.views.task and self.views.task.undo()) and not self.guide.step_back():
            title = self.workspace.project.step_title(undo=True)
            if self.workspace.undo():
                self.workspace.notices.flash(f"Undid: {title}", 2500)

    def redo(self) -> None:
        title = self.workspace.project.step_title(undo=False)
        if self.workspace.redo():
            self.workspace.notices.flash(f"Redid: {title}", 2500)

    def delete_items(self) -> None:
        self.workspace.do(operations.delete_items, self.workspace.selection.items.rows)

    def delete_image(self) -> None:
        image = self.workspace.selection.image
        if image != NONE:
            self.workspace.do(operations.delete_images, np.array([image]))

    def _review_in_focus(self) -> ReviewTiles | None:
        focus = focus_beside(self.canvas)
        return focus if isinstance(focus, ReviewTiles) else None

    def _answer_cells(self, value: int) -> None:
        what, rows, columns = self.tags.cells_in_focus()
        can_pin = not what.has_items and value == YES and len(rows) > 0
        if can_pin and (mask := self.canvas.take_mask()):
            names = self.workspace.labels.tags.name[columns].tolist()
            self.workspace.do(operations.tag, rows, names, mask)
        else:
            self.workspace.do(operations.answer, what, rows, columns, value)
        self._advance(what, len(rows) * len(columns))

    def _advance(self, what: SheetKind, cells: int) -> None:
        if self.guide.asked:
            self.guide.answered()
        elif cells and not what.has_items:
            self.tags.advance()
        elif cells == 1 and self.workspace.options["advance"]:
            if self.grid.hasFocus():
                self.workspace.selection.step_item(1)
            else:
                tiles = self.crops if self.crops.hasFocus() else self.attributes
                tiles.pick(min(tiles.current() + 1, tiles.count() - 1), Keys.NoModifier)
