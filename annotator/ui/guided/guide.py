"""Leads from question to question in the main view."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject

from annotator.jobs.asking import questions_on
from annotator.labels.records import What
from annotator.labels.tables import NONE
from annotator.ui.guided.question_bar import QuestionBar, key_button
from annotator.ui.selection import index_of
from annotator.ui.tiles import Keys

if TYPE_CHECKING:
    from annotator.ui.window import Window

AHEAD = 100
Cell = tuple[int, int]


class Guide(QObject):
    """The list is renewed in the background, so the next question never waits for a model."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._space = window.space
        self._what: What = "attributes"
        self.asked: Cell | None = None
        self._ahead: list[Cell] = []
        self._skipped: set[tuple[What, Cell]] = set()
        self._answered: list[tuple[int, Cell]] = []
        self._waiting = False
        skip = key_button("Skip", "Q", "Go to the next question. Esc stops.", self.next)
        self.bar = QuestionBar(window.commands.answer, skip)
        self.bar.hide()
        self._space.selection.moved.connect(self._check)
        window.tag_panel.tags.pointed.connect(self._check)
        self._space.estimated.connect(self._renew)

    def next(self) -> None:
        """Skips the question on screen, if there is one."""
        if self.asked:
            self._skipped.add((self._what, self.asked))
        else:
            tags = self._window.tag_panel.tags.hasFocus() or not len(self._space.selection.columns)
            self._what = "tags" if tags else "attributes"
            self._ahead = []
        self._advance()

    def _advance(self) -> None:
        while self._ahead:
            cell = self._ahead.pop(0)
            if self._askable(cell) and (self._what, cell) not in self._skipped:
                self._ask(cell)
                return
        self._waiting = True
        self._renew()

    def step_back(self) -> bool:
        """Undo the answer to the last question, and ask it again. False if there is none."""
        if not (
            self.asked and self._answered and self._answered[-1][0] == self._space.project.revision
        ):
            return False
        self._space.undo()
        cell = self._answered.pop()[1]
        revision = self._space.project.revision
        self._answered = [(revision, earlier) for _, earlier in self._answered]
        self._ask(cell)
        return True

    def answered(self) -> None:
        """Moves on, unless the question is still open."""
        if self.asked and not self._askable(self.asked):
            self._answered.append((self._space.project.revision, self.asked))
            self._advance()

    def _askable(self, cell: Cell) -> bool:
        return bool(self._space.cells(self._what, *np.array(cell)[:, None]).askable.all())

    def stop(self) -> None:
        self.asked = None
        self._waiting = False
        self._answered = []
        self.bar.hide()

    def _ask(self, cell: Cell) -> None:
        (row, term) = cell
        window = self._window
        selection = self._space.selection
        self.asked = None
        self._waiting = False
        if self._what == "tags":
            selection.show_image(row)
            tags = window.tag_panel.tags
            window.commands.focus(tags)
            tags.pick(index_of(tags.order, term), Keys.NoModifier)
        else:
            selection.reveal(row)
            selection.pick(attributes=(np.array([term]), 0))
            if not window.grid.hasFocus():
                window.commands.focus(window.item_panel.attributes)
            window.canvas.frame(self._space.labels.items.box(row))
        self.asked = cell
        window.canvas.light_up(NONE)
        self.bar.ask(self._space.labels, self._what, term)
        self.bar.show()
        self._renew()

    def _check(self) -> None:
        """A person who has moved elsewhere is no longer answering the question."""
        if self.asked:
            what, rows, columns = self._window.commands.target()
            if (what, *rows.tolist(), *columns.tolist()) != (self._what, *self.asked):
                self.stop()

    def _renew(self) -> None:
        if not (self.asked or self._waiting):
            return
        space = self._space
        what = self._what
        count = AHEAD + len(self._skipped)

        def rank() -> tuple[What, list[Cell]]:
            terms = space.labels.terms(what).live()
            showable = space.showable(what)
            cells, questions = questions_on(
                space.labels, what, space.estimates[what], terms, showable, count
            )
            rows, columns = questions.ranked(count)
            places = cells.rows[rows].tolist(), cells.columns[columns].tolist()
            return what, list(zip(*places, strict=True))

        space.summaries.submit(id(self), rank, self._receive)

    def _receive(self, ranked: tuple[What, list[Cell]]) -> None:
        what, cells = ranked
        if what != self._what:
            return
        fresh = [cell for cell in cells if (what, cell) not in self._skipped]
        if not fresh:
            self._skipped.clear()
        self._ahead = fresh or cells
        if self._waiting and self._ahead:
            self._advance()
        elif self._waiting:
            self.stop()
            self._window.notify(self._space.nothing_to_ask(what))
        for row, _ in self._ahead[1::-1]:
            if (image := self._space.labels.place(what, row)[0]) != NONE:
                self._space.pictures.picture(image)
