"""The audit: random cells, answered with no estimate in sight, and what they say of the matrix."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QSpinBox, QStackedWidget, QWidget

from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.field_operations import choose_new_option
from annotator.labels.fields.field import Field
from annotator.labels.kinds import TAGS
from annotator.labels.records import CANNOT_TELL, OPEN, How
from annotator.labels.views.option_offer import OptionOffer
from annotator.project.questions import Audit, draw_audit
from annotator.ui.guided.closeup import Closeup
from annotator.ui.guided.question_bar import QuestionBar, key_button
from annotator.ui.state import Document, LiveEstimates, Pictures, QuestionPool
from annotator.ui.state.explain import row_caption
from annotator.ui.widgets.basic import (
    ElidedLabel,
    SheetChoice,
    button,
    column,
    described,
    heading,
    label,
    row,
)
from annotator.ui.widgets.waiting import run_waiting, wait_for_estimates

USUAL_SIZE = 200
EXPLANATION = (
    "An audit draws open cells at random, and you answer them without seeing any estimate. That "
    "tells how much of the completed table is wrong, whether or not the model's own doubts are "
    "right. It covers the items that have a picture, and takes answers to be true. You can stop "
    "at any time: more answers give narrower intervals."
)


class AuditView(QStackedWidget):
    """The view that draws an audit's sample, asks about its cells and shows the result."""

    finished = Signal()
    """Sent when the person leaves the view."""

    def __init__(
        self,
        document: Document,
        estimates: LiveEstimates,
        questions: QuestionPool,
        pictures: Pictures,
    ) -> None:
        super().__init__()
        self._document = document
        self._estimates = estimates
        self._questions = questions
        self._pictures = pictures
        self.audit: Audit | None = None
        self.cell: tuple[int, int] | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

        self.what = SheetChoice("Which matrix to audit")
        self.sample = described(
            QSpinBox(minimum=10, maximum=10_000, value=USUAL_SIZE), "Sample size"
        )
        self.result = label()
        title = heading()
        form = QFormLayout()
        self.result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.result.setStyleSheet("background: palette(base); padding: 12px")
        title.say("Audit")
        form.addRow("Matrix", self.what)
        form.addRow("Cells to answer", self.sample)
        self._resume = button("Continue", "Answer the rest of the sample", self._ask)
        start = button("Start a new audit", "Draws a new sample", self.start)
        back = key_button("Back", "Esc", "Return to labelling", self.escape)
        panel = QWidget()
        front = QWidget()
        panel.setFixedWidth(560)
        buttons = row(back, None, self._resume, start)
        panel.setLayout(column(title, label(EXPLANATION), self.result, form, buttons, margin=12))
        front.setLayout(column(None, row(None, panel, None), None))

        self._closeup = Closeup(pictures)
        self._count = ElidedLabel(faint=True)
        asking = QWidget()
        stop = key_button("Stop", "Esc", "See the result so far; you can continue", self.escape)
        self._bar = QuestionBar(document, pictures, self.answer, stop)
        self.picker = self._bar.picker
        self.picker.chosen.connect(self._choose)
        self.picker.added.connect(self._choose_new)
        self.picker.typed.connect(self.setFocus)
        picture = row((self._closeup, 1), self._bar.guidelines)
        asking.setLayout(column(self._bar, (picture, 1), self._count, margin=6))
        self.addWidget(front)
        self.addWidget(asking)
        document.edited.connect(lambda: self._ask() if self.cell else None)

    def begin(self) -> None:
        """Load the saved audit, if any, and show its result as the view opens."""
        self.audit = self._document.project.audit()
        self._summarise()

    def end(self) -> None:
        self.cell = None

    def start(self) -> None:
        """Draw a new sample, and ask about its first cell."""
        what = self.what.chosen
        wait_for_estimates(
            self, lambda: self._estimates.caught_up(what) or self._estimates.failure(what)
        )
        size = self.sample.value()

        def draw() -> Audit:
            rows = self._questions.showable(what, filtered=False)
            return draw_audit(self._document.labels, what, self._estimates[what], rows, size)

        audit = run_waiting(self, "Drawing the sample…", draw)
        if audit.rows:
            self._document.project.save_audit(audit)
            self.audit = audit
            self._ask()
        else:
            self.result.setText(f"No open cell of the {what.value_noun}s has an estimate to audit.")
            self.result.show()

    def answer(self, value: int) -> None:
        if not (self.audit and self.cell) or value == OPEN:
            return
        field = self._field()
        if not field:
            rows, columns = np.array(self.cell)[:, None]
            self._document.do(operations.answer, TAGS, rows, columns, value, How.AUDITED)
        elif value == CANNOT_TELL or not field.is_choice:
            self._choose(value)

    def _field(self) -> Field | None:
        """The field that is being asked; None for a tag."""
        if not (self.audit and self.cell and self.audit.what.has_items):
            return None
        return self._document.labels.fields.get(self.cell[1])

    def _choose(self, value: int) -> None:
        if self.cell and (field := self._field()):
            self._document.do(
                field_answers.choose, field, np.array(self.cell[:1]), value, How.AUDITED
            )

    def _choose_new(self, option: str) -> None:
        if self.cell and (field := self._field()):
            self._document.do(choose_new_option, field, np.array(self.cell[:1]), option)

    def confirm(self) -> None:
        """Start or continue the audit on Enter. There is no estimate to confirm here."""
        if not self.cell:
            (self._ask if self._resume.isVisible() else self.start)()

    def escape(self) -> None:
        """Go from a question to the result, or from the result out of the view."""
        (self._summarise if self.cell else self.finished.emit)()

    def undo(self) -> bool:
        """Return False: the view has no steps of its own, so the project's undo applies."""
        return False

    def _ask(self) -> None:
        audit = self.audit
        labels = self._document.labels
        if not audit or not (waiting := audit.waiting(labels)):
            self._summarise()
            return
        self.cell = audit.rows[waiting[0]], audit.columns[waiting[0]]
        for place in waiting[2::-1]:
            self._pictures.picture(labels.place(audit.what, audit.rows[place])[0])
        self._closeup.show_place(*labels.place(audit.what, self.cell[0]))
        number = len(audit.rows) - len(waiting) + 1
        name = row_caption(labels, audit.what, self.cell[0])
        self._count.say(f"Audit: {number:,} of {len(audit.rows):,} · {name}")
        self.setCurrentIndex(1)
        self.setFocus()
        field = self._field()
        offer = OptionOffer.of(field) if field and field.is_choice else None
        self._bar.ask(audit.what, field.key if field else self.cell[1], offer)

    def _summarise(self) -> None:
        self.cell = None
        audit = self.audit
        labels = self._document.labels
        verdict = audit.verdict(labels) if audit else None
        self.result.setText(audit.report(verdict) if audit and verdict else "")
        self.result.setVisible(bool(verdict))
        self._resume.setVisible(bool(audit and audit.waiting(labels)))
        self.setCurrentIndex(0)
