"""Asks one question after another in the main view."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.records import OPEN, How
from annotator.labels.tables import NONE
from annotator.labels.views.field_cells import AnyCells
from annotator.project.quality import keys_to_ask
from annotator.project.questions import (
    Cell,
    answered_among,
    best_questions,
    continuing_first,
    open_in_order,
)
from annotator.ui.canvas.canvas import Canvas
from annotator.ui.guided.question_bar import QuestionBar, key_button
from annotator.ui.guided.undo_steps import UndoSteps
from annotator.ui.panels.field_list import FieldList
from annotator.ui.panels.grid import Grid
from annotator.ui.panels.tag_panel import TagList
from annotator.ui.state import (
    Document,
    LiveEstimates,
    LiveQuality,
    Notices,
    Pictures,
    QuestionPool,
    Selection,
    index_of,
)
from annotator.ui.widgets.docks import bring_forward, is_on_screen
from annotator.ui.widgets.tiles import Keys

AHEAD = 100
# An answer is not rechecked until this many others have followed it.
FRESH_ANSWERS = 20
# After so many questions on one field, the others get their turn.
LONGEST_RUN = 20


class _Ranking(NamedTuple):
    what: SheetKind
    cells: list[Cell]
    answered: set[Cell]
    """Those of the cells that are to be looked at again."""


@dataclass(eq=False)
class Guide(QObject):
    """Asks the most useful questions, one after another.

    Their list is renewed in the background, so the next question never waits for a model.
    """

    answer_clicked = Signal(int)
    asking_changed = Signal(bool)
    started = Signal(object)
    """Sent when a run of questions begins, with their sheet."""
    moving_on = Signal()
    """Sent after each answer in such a run. A receiver may `stop` it."""

    document: Document
    estimates: LiveEstimates
    quality: LiveQuality
    questions: QuestionPool
    selection: Selection
    pictures: Pictures
    notices: Notices
    canvas: Canvas
    fields: FieldList
    tags: TagList
    grid: Grid

    def __post_init__(self) -> None:
        super().__init__(self.document)
        self._what: SheetKind = ATTRIBUTES
        self.asked: Cell | None = None
        self._ahead: list[Cell] = []
        self._skipped: set[tuple[SheetKind, Cell]] = set()
        self._answered = UndoSteps[Cell](self.document)
        self._rechecks: set[Cell] = set()
        self.is_waiting = False
        self._last: Cell = NONE, NONE
        self._run_length = 0
        self._only: int | None = None
        """The key of the one field that is being answered straight through."""
        self._skip = key_button("Skip", "Q", "Go to the next question. Esc stops.", self.next)
        self.bar = QuestionBar(self.document, self.pictures, self.answer_clicked.emit, self._skip)
        self.bar.picker.skipped.connect(self.next)
        self.bar.hide()
        self.selection.moved.connect(self._check)
        self.tags.pointed.connect(self._check)
        self.tags.pointed.connect(self._highlight_tag)
        self.estimates.changed.connect(self._renew)
        self.document.reshaped.connect(self._follow_fields)

    @property
    def earlier_answer(self) -> int:
        """The answer that the question on screen asks about again; OPEN for a new question."""
        return int(self._cell(self.asked).answers[0, 0]) if self.asked else OPEN

    def _cell(self, cell: Cell) -> AnyCells:
        return self.estimates.values(self._what, *np.array(cell)[:, None])

    def next(self) -> None:
        """Ask the next question, skipping the one on screen if there is one."""
        if self.asked:
            self._skipped.add((self._what, self.asked))
            self._advance()
        else:
            self._start(TAGS if self.tags.hasFocus() else ATTRIBUTES)

    def lead(self) -> None:
        """Start on the questions that the aims need, wherever the focus is."""
        self.stop()
        self._start(self.quality.now.next_sheet)

    def _start(self, what: SheetKind) -> None:
        self._what = what if len(self.selection.columns) else TAGS
        self._ahead = []
        self.started.emit(self._what)
        self._advance()

    def answer_through(self, key: int | None = None) -> None:
        """Ask one field, by default the current one, of each open item in the list's order."""
        if key is None:
            if not (field := self.selection.field):
                return
            key = field.key
        self.stop()
        self._what = ATTRIBUTES
        self._only = key
        self._ahead = []
        self._advance()

    def _advance(self) -> None:
        may_stay = (self._run_length + 1) % LONGEST_RUN > 0
        self._ahead = continuing_first(self._ahead, self._last, may_stay)
        while self._ahead:
            cell = self._ahead.pop(0)
            if self._askable(cell) and (self._what, cell) not in self._skipped:
                self._ask(cell)
                return
        self.is_waiting = True
        self._renew()

    def step_back(self) -> bool:
        """Undo the answer to the last question, and ask it again. False if there is none."""
        if not self.asked or not (cell := self._answered.undo()):
            return False
        self._ask(cell)
        return True

    def answered(self) -> None:
        """Move on to the next question, unless the current one is still open."""
        if not self.asked:
            return
        if not self._askable(self.asked):
            self._answered.record(asked := self.asked)
            if self._only is None:
                self.moving_on.emit()
            if self.asked is asked:
                self._advance()
        elif self.bar.picker.offer:
            # After "not this one", the next likeliest is on offer.
            self._answered.record(self.asked)
            self._show_question(self.asked)

    def _askable(self, cell: Cell) -> bool:
        if cell[1] not in self.document.labels.value_keys(self._what):
            return False
        state = self._cell(cell)
        if state.answers[0, 0] == OPEN:
            return bool(state.askable[0, 0])
        return cell in self._rechecks and state.hows[0, 0] != How.CHECKED

    def stop(self) -> None:
        self.asked = None
        self.is_waiting = False
        self._only = None
        self._answered.clear()
        if self.bar.picker.box.hasFocus():
            self.fields.setFocus()
        self.bar.dismiss()
        self.asking_changed.emit(False)

    def _ask(self, cell: Cell) -> None:
        row, key = cell
        self._run_length = self._run_length + 1 if key == self._last[1] else 0
        self._last = cell
        self.asked = None
        self.is_waiting = False
        self.selection.show_cell(self._what, row, key)
        if self._what.has_items:
            if not self.grid.hasFocus():
                is_beside_plots = is_on_screen(self.grid) and not self.fields.isVisible()
                bring_forward(self.grid if is_beside_plots else self.fields)
            self.canvas.frame(self.document.labels.items.box(row))
        else:
            bring_forward(self.tags)
            self.tags.pick(index_of(self.tags.order, key), Keys.NoModifier)
        self.asking_changed.emit(True)
        self.asked = cell
        self.canvas.spotlight.show_tag(NONE)
        self._show_question(cell)
        self._renew()

    def _show_question(self, cell: Cell) -> None:
        row, key = cell
        field = self.document.labels.fields[key] if self._what.has_items else None
        offer = self.estimates.offer(field, np.array([row]))
        self._skip.setText(f"Skip ({'Tab' if offer else 'Q'})")
        self.bar.ask(self._what, key, offer)
        if (earlier := self.earlier_answer) != OPEN:
            name = self.document.labels.value_name(self._what, key)
            said = (field.options if field else ("no", "yes"))[earlier]
            self.bar.question.say(f"{name}: really {said}? Enter keeps it.")

    def _follow_fields(self) -> None:
        """Offer the options again if the field that is being asked has changed."""
        offer = self.bar.picker.offer
        if self.asked and offer:
            field = self.document.labels.fields.get(self.asked[1])
            if field and field.options != offer.field.options:
                self._show_question((self.asked[0], field.key))

    def _highlight_tag(self, tag: int) -> None:
        """Show where a tag is, but not for a question, where the whole picture has to be judged."""
        self.canvas.spotlight.show_tag(NONE if self.asked else tag)

    def _check(self) -> None:
        """Stop asking if the user has moved away from the question's cell."""
        if self.asked:
            what, rows, columns = self.tags.cells_in_focus()
            if (what, *rows.tolist(), *columns.tolist()) != (self._what, *self.asked):
                self.stop()

    def _renew(self) -> None:
        if not (self.asked or self.is_waiting):
            return
        what = self._what
        count = AHEAD + len(self._skipped)
        seen = self.asked[0] if self.asked else NONE
        only = self._only
        quality = self.quality.now

        def rank() -> _Ranking:
            showable = self.questions.showable(what)
            estimates = self.estimates[what]
            labels = self.document.labels
            if only is not None:
                return _Ranking(
                    what, open_in_order(labels, estimates, showable, only, count), set()
                )
            # Under a filter, the fields that are short of their aims may have nothing to ask.
            for keys in (keys_to_ask(labels, quality, what), labels.value_keys(what)):
                if cells := best_questions(labels, what, estimates, keys, showable, count, seen):
                    break
            return _Ranking(what, cells, answered_among(labels, what, cells))

        def receive(ranking: _Ranking) -> None:
            # A question from before a filter was set would lift that filter.
            if self.selection.filter == conditions:
                self._receive(ranking)
            else:
                self._renew()

        conditions = self.selection.filter
        self.questions.submit(id(self), rank, receive)

    def _receive(self, ranking: _Ranking) -> None:
        what, cells, answered = ranking
        if what != self._what:
            return
        too_soon = answered & set(self._answered[-FRESH_ANSWERS:])
        self._rechecks = answered - too_soon
        cells = [cell for cell in cells if cell not in too_soon]
        fresh = [cell for cell in cells if (what, cell) not in self._skipped]
        if not fresh:
            self._skipped.clear()
        self._ahead = fresh or cells
        if self.is_waiting and self._ahead:
            self._advance()
        elif self.is_waiting:
            self.stop()
            self.notices.announce(self.questions.nothing_to_ask(what))
        for row, _ in continuing_first(self._ahead, self._last, may_stay=True)[2::-1]:
            if (image := self.document.labels.place(what, row)[0]) != NONE:
                self.pictures.picture(image)
