"""Asks checks, with no estimate in sight."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from annotator.common.wording import first_few
from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.field_operations import choose_new_option
from annotator.labels.estimates import Estimates
from annotator.labels.fields.field import Field
from annotator.labels.kinds import TAGS
from annotator.labels.records import CANNOT_TELL, OPEN, How
from annotator.labels.views.field_cells import value_cells
from annotator.labels.views.option_offer import OptionOffer
from annotator.project.quality import Check, roughly
from annotator.ui.guided.closeup import Closeup
from annotator.ui.guided.question_bar import QuestionBar, key_button
from annotator.ui.state import Document, LiveQuality, Pictures
from annotator.ui.state.explain import row_caption
from annotator.ui.widgets.basic import ElidedLabel, column, label, row
from annotator.ui.widgets.details_label import DetailsLabel

PICTURES_AHEAD = 3
MOST_LISTED = 60


class CheckView(QWidget):
    """Goes through drawn checks, and draws more for as long as they are wanted."""

    finished = Signal()
    """Sent when the person leaves the view."""
    ran_out = Signal()
    """Sent when no more checks are wanted."""

    def __init__(self, document: Document, quality: LiveQuality, pictures: Pictures) -> None:
        super().__init__()
        self._document = document
        self._quality = quality
        self._pictures = pictures
        self._checks: list[Check] = []
        self._turn = 0
        self._spare = 0
        self.asked: Check | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._closeup = Closeup(pictures)
        self._caption = ElidedLabel()
        self._other_options = label()
        self._details = DetailsLabel()
        self._name = ElidedLabel(faint=True)
        self._name.setAlignment(Qt.AlignmentFlag.AlignRight)
        stop = key_button("Stop", "Esc", "The checks that you have answered count", self.escape)
        self._bar = QuestionBar(document, pictures, self.answer, stop)
        self.picker = self._bar.picker
        self.picker.chosen.connect(self._choose)
        self.picker.added.connect(self._choose_new)
        self.picker.typed.connect(self._take_keys)
        picture = row((self._closeup, 1), self._bar.guidelines)
        foot = row((self._caption, 2), (self._name, 1))
        self.setLayout(
            column(self._bar, self._other_options, (picture, 1), self._details, foot, margin=6)
        )
        document.edited.connect(lambda: self._ask() if self.asked else None)

    def draw(self, spare: int, goes_on: bool = False) -> bool:
        """Draw the first checks, and return whether there are any.

        Where checks are not the next step, it draws `spare` ones: once, or with `goes_on` again
        and again.
        """
        self._checks = self._quality.draw_checks(spare)
        self._turn = 0
        self._spare = spare if goes_on else 0
        return bool(self._checks)

    def begin(self) -> None:
        self._ask()

    def end(self) -> None:
        self.asked = None

    def answer(self, value: int) -> None:
        if not self.asked or value == OPEN:
            return
        if not (field := self._field()):
            rows, columns = np.array(self.asked[1:])[:, None]
            self._document.do(operations.answer, TAGS, rows, columns, value, How.AUDITED)
        elif value == CANNOT_TELL or not field.is_choice:
            self._choose(value)

    def confirm(self) -> None:
        """Do nothing, as there is no estimate to confirm."""

    def escape(self) -> None:
        self.finished.emit()

    def undo(self) -> bool:
        """Return False: the project's undo applies, and the check is then asked again."""
        return False

    def _take_keys(self) -> None:
        """Where options are typed, letters must never become the keys for yes and can't tell."""
        (self.picker.box if self.picker.offer else self).setFocus()

    def _field(self) -> Field | None:
        """The field that is being asked; None for a tag."""
        if self.asked and self.asked.what.has_items:
            return self._document.labels.fields.get(self.asked.key)
        return None

    def _choose(self, value: int) -> None:
        if self.asked and (field := self._field()):
            rows = np.array([self.asked.row])
            self._document.do(field_answers.choose, field, rows, value, How.AUDITED)

    def _choose_new(self, option: str) -> None:
        if self.asked and (field := self._field()):
            self._document.do(choose_new_option, field, np.array([self.asked.row]), option)

    def _is_open(self, check: Check) -> bool:
        labels = self._document.labels
        if check.key not in labels.value_keys(check.what):
            return False
        rows, keys = np.array(check[1:])[:, None]
        return bool(value_cells(labels, check.what, Estimates(), rows, keys).askable[0, 0])

    def _ask(self) -> None:
        """Show the first check that is still open, which after an undo is an earlier one."""
        checks = self._checks
        while self._turn and self._is_open(checks[self._turn - 1]):
            self._turn -= 1
        while self._turn < len(checks) and not self._is_open(checks[self._turn]):
            self._turn += 1
        if self._turn == len(checks):
            checks += filter(self._is_open, self._quality.draw_checks(self._spare))
        if self._turn == len(checks):
            self.ran_out.emit()
            return
        self._show(checks[self._turn : self._turn + PICTURES_AHEAD])

    def _show(self, coming: list[Check]) -> None:
        labels = self._document.labels
        self.asked = check = coming[0]
        for later in reversed(coming):
            self._pictures.picture(labels.place(later.what, later.row)[0])
        self._closeup.show_place(*labels.place(check.what, check.row))
        self._details.show_for(labels, check.what, check.row)
        self._name.say(row_caption(labels, check.what, check.row))
        quality = self._quality.now
        text = "A random check, with the guess hidden."
        if quality.next == "check":
            needed = sum(own.work.checks for own in quality.of_sheet(check.what))
            text += f" About {roughly(needed):,} more should prove your aims."
        self._caption.say(text)
        self.setFocus()
        field = self._field()
        offer = OptionOffer.of(field) if field and field.is_choice else None
        self._bar.ask(check.what, check.key, offer)
        # With no guess to go by, a person must see the options that have no digit too.
        others = offer.field.options[len(offer.shown) :] if offer else ()
        self._other_options.setText(f"Or type: {first_few(others, MOST_LISTED)}")
        self._other_options.setVisible(bool(others))
