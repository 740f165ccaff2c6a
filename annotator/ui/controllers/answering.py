"""What the labelling keys do, which depends on the panel in use."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QWidget

from annotator.common.arrays import Ints
from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.field_operations import choose_new_option
from annotator.labels.kinds import ATTRIBUTES, SheetKind
from annotator.labels.records import NO, OPEN, YES, How
from annotator.labels.tables import NONE
from annotator.labels.views.option_offer import OptionOffer
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.controllers.guide import Guide
from annotator.ui.controllers.views import Views
from annotator.ui.guided.review import ReviewTiles
from annotator.ui.panels.field_list import FieldList
from annotator.ui.panels.gallery import Crops
from annotator.ui.panels.grid import Grid
from annotator.ui.panels.tag_panel import TagList
from annotator.ui.state import Document, LiveEstimates, Notices, Options, Selection
from annotator.ui.widgets.docks import focus_beside
from annotator.ui.widgets.option_picker import OptionPicker
from annotator.ui.widgets.tiles import Keys


@dataclass(eq=False)
class Answering:
    """Passes answers, undo and deletion to the view or panel in use."""

    document: Document
    estimates: LiveEstimates
    selection: Selection
    notices: Notices
    options: Options
    views: Views
    guide: Guide
    canvas: Canvas
    fields: FieldList
    tags: TagList
    grid: Grid
    crops: Crops
    item_picker: OptionPicker

    def __post_init__(self) -> None:
        for picker in (self.item_picker, self.guide.bar.picker):
            picker.chosen.connect(self.choose)
            picker.added.connect(self.choose_new)
            picker.confirmed.connect(self.confirm)
            picker.typed.connect(self._end_typing)
        self.item_picker.answered.connect(self.answer)
        self.item_picker.skipped.connect(self.fields.setFocus)
        self._focus_before_typing: QWidget = self.fields

    @property
    def picker(self) -> OptionPicker:
        """The options that the digits stand for at the moment."""
        if self.views.answering:
            return self.views.answering.picker
        return self.guide.bar.picker if self.guide.asked else self.item_picker

    def press_digit(self, digit: int) -> None:
        if not self.tags.hasFocus():
            self.picker.press(digit)

    def type_option(self) -> None:
        focus = focus_beside(self.canvas)
        if not self.views.answering:
            in_use = focus if isinstance(focus, Grid | Crops | ReviewTiles) else self.fields
            self._focus_before_typing = in_use
        self.picker.start_typing()

    def choose(self, value: int, how: How = How.TICKED) -> None:
        """Give the selected items an option of the current field."""
        selection = self.selection
        if review := self._review_in_focus():
            review.choose(value)
        elif field := selection.field:
            how = how if self.guide.earlier_answer == OPEN else How.CHECKED
            self.document.do(field_answers.choose, field, selection.items.rows, value, how)
            self._advance(ATTRIBUTES, len(selection.items.rows))

    def choose_new(self, option: str) -> None:
        """Add an option to the current field, and give it to the selected items."""
        selection = self.selection
        rows = selection.items.rows
        if (field := selection.field) and self.document.do(choose_new_option, field, rows, option):
            self._advance(ATTRIBUTES, len(rows))

    def answer(self, value: int) -> None:
        """Give yes, no, can't tell or open to whatever is in focus."""
        if self.views.answering:
            self.views.answering.answer(value)
        elif review := self._review_in_focus():
            review.settle(value)
        elif value == OPEN and self._is_on_shape():
            self.delete_items()
            self.notices.flash("Deleted. Ctrl+Z brings it back.", 4000)
        elif self.guide.earlier_answer != OPEN and value >= NO and not self._offer_in_question():
            self._answer_again(value)
        else:
            self._answer_cells(value)

    def confirm(self) -> None:
        """Turn the guesses in focus into answers."""
        if self.views.answering:
            self.views.answering.confirm()
        elif self.canvas.offer_key(self.canvas.tool.confirm):
            return
        elif review := self._review_in_focus():
            review.settle()
        elif self.guide.earlier_answer != OPEN:
            self._answer_again(self.guide.earlier_answer)
        elif offer := self._offer_in_question():
            if offer.likeliest != OPEN:
                self.choose(offer.likeliest, How.CONFIRMED)
        else:
            what, rows, keys = self.tags.cells_in_focus()
            if what.has_items:
                self.document.do(field_answers.confirm_all, self.estimates.field_cells(rows, keys))
            else:
                self.document.do(operations.confirm, what, self.estimates.cells(what, rows, keys))
            self._advance(what, len(rows) * len(keys))

    def next_question(self) -> None:
        if self.views.answering:
            self.views.pages.skip()
        else:
            self.guide.next()

    def undo(self) -> None:
        """Undo a step of the view or question in use if it has one, else the last edit."""
        if not self.views.task and self.canvas.offer_key(self.canvas.tool.undo):
            return
        if (
            not (self.views.answering and self.views.answering.undo())
            and not self.guide.step_back()
        ):
            title = self.document.project.step_title(undo=True)
            if self.document.undo():
                self.notices.flash(f"Undid: {title}", 2500)

    def redo(self) -> None:
        title = self.document.project.step_title(undo=False)
        if self.document.redo():
            self.notices.flash(f"Redid: {title}", 2500)

    def delete_items(self) -> None:
        self.document.do(operations.delete_items, self.selection.items.rows)

    def delete_image(self) -> None:
        image = self.selection.image
        if image != NONE:
            self.document.do(operations.delete_images, np.array([image]))

    def _answer_again(self, value: int) -> None:
        """Answer a question that looks at an earlier answer again."""
        what, rows, tags = self.tags.cells_in_focus()
        if what.has_items:
            self.choose(value)
        else:
            self.document.do(operations.answer, what, rows, tags, value, How.CHECKED)
            self.guide.answered()

    def _is_on_shape(self) -> bool:
        """Whether the person was last at work on the picture, with a shape selected."""
        has_shape = self.canvas.scene.outline(self.selection.items.current) is not None
        return has_shape and focus_beside(self.canvas) is self.canvas

    def _review_in_focus(self) -> ReviewTiles | None:
        focus = focus_beside(self.canvas)
        return focus if isinstance(focus, ReviewTiles) else None

    def _end_typing(self) -> None:
        self._focus_before_typing.setFocus()
        self._focus_before_typing = self.fields

    def _offer_in_question(self) -> OptionOffer | None:
        """The options that the question shows. Keys act on these, even after a newer estimate."""
        return self.guide.bar.picker.offer if self.guide.asked else None

    def _answer_about_likeliest(self, offer: OptionOffer, rows: Ints, value: int) -> None:
        if offer.likeliest != OPEN:
            operation = field_answers.choose if value == YES else field_answers.rule_out
            self.document.do(operation, offer.field, rows, np.array([offer.likeliest]))

    def _plain(self, keys: Ints) -> bool:
        return not any(self.document.labels.fields[key].is_choice for key in keys.tolist())

    def _answer_cells(self, value: int) -> None:
        what, rows, columns = self.tags.cells_in_focus()
        can_pin = not what.has_items and value == YES and len(rows) == 1
        if can_pin and (mask := self.canvas.regions.take_mask()):
            names = self.document.labels.tags.name[columns].tolist()
            self.document.do(operations.tag, rows, names, mask)
        elif (offer := self._offer_in_question()) and value >= NO:
            self._answer_about_likeliest(offer, rows, value)
        elif what.has_items and not self._plain(columns):
            self.document.do(
                field_answers.answer_all, self.estimates.field_cells(rows, columns), value
            )
        else:
            self.document.do(operations.answer, what, rows, columns, value)
        # After "not this one", stay on the cell to show the next guess.
        if self.guide.asked or value != NO or not (what.has_items and self.item_picker.offer):
            self._advance(what, len(rows) * len(columns))

    def _advance(self, what: SheetKind, cells: int) -> None:
        if self.guide.asked:
            self.guide.answered()
        elif cells and not what.has_items:
            self.tags.advance()
        elif cells == 1 and self.options["advance"]:
            if self.grid.hasFocus():
                self.selection.step_item(1)
            else:
                tiles = self.crops if self.crops.hasFocus() else self.fields
                tiles.pick(min(tiles.current() + 1, tiles.count() - 1), Keys.NoModifier)
