"""The sweep view: one attribute, tag or category at a time, a page of crops at a time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QStackedLayout, QWidget

from annotator.common.tasks import Task
from annotator.labels.edits import operations
from annotator.labels.kinds import ATTRIBUTES, TAGS, Vocabulary, sheet_of
from annotator.labels.records import OPEN, YES
from annotator.labels.tables import NONE
from annotator.project.questions import PageRequest, SweepPage, choose_page
from annotator.ui.guided.closeup import Closeup
from annotator.ui.guided.examples import Examples
from annotator.ui.guided.question_bar import key_button
from annotator.ui.guided.sweep_tiles import GUESSES, SweepTiles
from annotator.ui.state.selection import index_of
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.basic import ElidedLabel, choice, column, described, heading, narrow, row
from annotator.ui.widgets.threads import painting_meanwhile

SWEPT: dict[Vocabulary, str] = {ATTRIBUTES: "Attributes", TAGS: "Tags", "categories": "Categories"}
SOURCES = {
    "questions": "Worth asking",
    "likely": "Most likely",
    "doubtful": "Most doubtful",
    "alike": "Most like the chosen one",
}
# How long a second page of the same term waits for the model to learn the first.
GRACE_MS = 300
HELP = "Click, drag or Space flips a wrong guess · Z enlarges · U can't tell · L finds more like it"


class RecordedPage(NamedTuple):
    """A page that was saved, with what undo needs to show it again."""

    revision: int
    page: SweepPage
    flips: list[tuple[int, int]]
    source: int


class Sweep(QWidget):
    """The view that shows pages of guesses to correct and record.

    A page stays as it is until it is recorded. The one after it is prepared meanwhile.
    """

    def __init__(self, workspace: Workspace, leave: Callable[[], None]) -> None:
        super().__init__()
        self._workspace = workspace
        self._leave = leave
        self._upcoming: SweepPage | None = None
        self._recorded: list[RecordedPage] = []
        self._page_source = 0
        self._recording = False
        self._skipped: list[int] = []
        self._like = NONE
        self._fetching = Task()
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._grace.timeout.connect(self._choose)

        self.tiles = SweepTiles(workspace)
        self.closeup = Closeup(workspace)
        self.vocabulary = choice("What to sweep", SWEPT)
        self.term = narrow(described(QComboBox(), "Choose one, and stay on it"))
        self.pin = described(QCheckBox("Pin"), "Stay on this one instead of moving on (P)")
        self.source = choice("Which crops to show", SOURCES)
        self.title = heading()
        self._definition = ElidedLabel(faint=True)
        self._status = ElidedLabel(faint=True)
        self._examples = Examples(workspace)
        self._examples.setFixedWidth(290)
        back = key_button("Back", "Esc", "Keeps the marks that you changed", self.escape)
        skip = key_button("Skip", "Q", "Move on to another, confirming nothing", self.skip)
        record = key_button("Record page", "Enter", "Confirms the guesses too", self.confirm)
        layers = QStackedLayout()
        layers.setStackingMode(QStackedLayout.StackingMode.StackAll)
        for layer in (self.tiles, self.closeup):
            layers.addWidget(layer)
        self.closeup.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.closeup.installEventFilter(self)
        self.closeup.hide()
        self.term.setMinimumWidth(150)
        top = row(self._examples, self.vocabulary, self.term, self.pin, self.source)
        top.insertLayout(0, column(self.title, self._definition), 1)
        page = column(top, row(back, (self._status, 1), skip, record), margin=6)
        page.insertLayout(1, layers, 1)
        self.setLayout(page)
        self.setFocusProxy(self.tiles)

        self.vocabulary.activated.connect(self._change_vocabulary)
        self.term.activated.connect(self._change_term)
        self.source.activated.connect(self._change_source)
        self.pin.toggled.connect(self._change_pin)
        self.tiles.changed.connect(self._describe)
        self.tiles.enlarge.connect(self.enlarge)
        workspace.estimated.connect(self._learnt)
        workspace.edited.connect(self._check_page)

    # What the keys do

    def answer(self, value: int) -> None:
        self.tiles.mark(value)

    def confirm(self) -> None:
        """Record the marks given and the guesses seen, and turn to the next page."""
        page = self.tiles.page
        tiles = self.tiles
        if not page or tiles.loading or not self._record(tiles.touched | tiles.seen):
            return
        self._turn(page)

    def skip(self) -> None:
        """Record only the marks that the user gave, and move on to another term."""
        if page := self.tiles.page:
            self._record(self.tiles.touched)
            self._skipped = [*(term for term in self._skipped if term != page.term), page.term]
            self.pin.setChecked(False)
            self._choose()

    def enlarge(self) -> None:
        """Show or hide the close-up of the current crop."""
        self.closeup.setVisible(self.closeup.isHidden() and bool(self.tiles.page))
        self.closeup.raise_()
        self._describe()

    def more_like(self, like: int = NONE) -> None:
        """Show the crops most like the row `like`, by default the current crop."""
        page = self.tiles.page
        self._like = int(page.rows[self.tiles.current]) if page and like == NONE else like
        self.source.setCurrentIndex(self.source.findData("alike"))
        self._change_term()

    def escape(self) -> None:
        if self.closeup.isVisible():
            self.enlarge()
        else:
            self._leave()

    def undo(self) -> bool:
        """Takes back the last flip, or else the last page. False if there is neither."""
        if (
            self._recorded
            and self._recorded[-1].revision == self._workspace.project.revision
            and not self.tiles.flips
        ):
            last = self._recorded.pop()
            self._workspace.undo()
            self._recorded = [
                old._replace(revision=self._workspace.project.revision) for old in self._recorded
            ]
            self.source.setCurrentIndex(last.source)
            self._show(last.page)
            self.tiles.restore(last.flips)
        elif self.tiles.flips:
            self.tiles.restore(self.tiles.flips[:-1])
        else:
            return False
        return True

    def begin(self) -> None:
        """Choose the first page as the view opens."""
        labels = self._workspace.labels
        if not len(labels.terms(self._vocabulary).live()):
            filled = (i for i, name in enumerate(SWEPT) if len(labels.terms(name).live()))
            self.vocabulary.setCurrentIndex(next(filled, 0))
        self._recorded.clear()
        self._list_terms()
        self._choose()

    def end(self) -> None:
        """Record the marks that the user gave as the view closes."""
        if page := self.tiles.page:
            current = int(page.rows[self.tiles.current])
            self._record(self.tiles.touched)
            if sheet_of(page.vocabulary).has_items:
                self._workspace.selection.reveal(current)
        self._clear("")

    # Pages

    @property
    def _vocabulary(self) -> Vocabulary:
        return list(SWEPT)[self.vocabulary.currentIndex()]

    def _record(self, chosen: np.ndarray) -> bool:
        """Save the `chosen` marks. Returns False if that fails; the page then stays."""
        page = self.tiles.page
        tiles = self.tiles
        chosen = chosen & (tiles.marks != OPEN)
        if page and chosen.any():
            cells = page.rows[chosen], tiles.marks[chosen], tiles.touched[chosen]
            self._recording = True
            saved = self._workspace.do(operations.sweep, page.vocabulary, page.term, *cells)
            self._recording = False
            if not saved:
                return False
            self._recorded.append(
                RecordedPage(self._workspace.project.revision, page, tiles.flips, self._page_source)
            )
            tiles.show_page(page)
        return True

    def _turn(self, done: SweepPage) -> None:
        upcoming = self._upcoming
        # A rule may have just decided some of the prepared cells.
        if upcoming and upcoming.term != done.term and self._still_open(upcoming):
            self._show(upcoming)
        else:
            self._clear(" ")
            self._grace.start()

    def _still_open(self, page: SweepPage) -> bool:
        if page.vocabulary == "categories":
            return bool((self._workspace.labels.items.category[page.rows] == NONE).all())
        cells = self._workspace.cells(page.vocabulary, page.rows, np.array([page.term]))
        return bool(cells.askable.all())

    def _page_request(self) -> PageRequest:
        term = self.term.currentData() if self.pin.isChecked() and self.term.count() else NONE
        showable = painting_meanwhile(partial(self._workspace.showable, sheet_of(self._vocabulary)))
        source = self.source.currentData()
        return PageRequest(
            self._vocabulary, showable, term, source, self._like, list(self._skipped)
        )

    def _fetch(self, request: PageRequest, done: Callable[[SweepPage | None], None]) -> None:

        workspace = self._workspace
        work = partial(
            choose_page,
            workspace.labels,
            workspace.estimates[sheet_of(request.vocabulary)],
            request,
        )
        workspace.summaries.submit(id(self), work, done, self._fetching)

    def _cancel_fetching(self) -> None:
        self._fetching.cancel()
        self._fetching = Task()

    def _clear(self, excuse: str) -> None:
        self._cancel_fetching()
        self._upcoming = None
        self.tiles.excuse = excuse
        self._grace.stop()
        self.closeup.hide()
        self.tiles.show_page(None)

    def _choose(self) -> None:
        self._record(self.tiles.touched)
        self._clear(" ")
        self.tiles.setFocus()
        self._fetch(self._page_request(), self._show)

    def _show(self, page: SweepPage | None) -> None:
        self._clear(self._workspace.nothing_to_ask(self._vocabulary, self.pin.isChecked()))
        self.tiles.show_page(page)
        self._page_source = self.source.currentIndex()
        self._examples.setVisible(bool(page and page.vocabulary is ATTRIBUTES))
        if page:
            terms = self._workspace.labels.terms(page.vocabulary)
            self.term.setCurrentIndex(index_of(terms.live(), page.term))
            self.title.say(f"{terms.name[page.term]}?")
            self._definition.say(" ".join(terms.definition[page.term].split()))
            if page.vocabulary is ATTRIBUTES:
                self._workspace.selection.pick(attributes=(np.array([page.term]), 0))
                self._examples.refresh()
            self._prepare()

    def _check_page(self) -> None:
        """Replace the page if another edit, such as a redo, has answered any of it."""
        if not self._recording and (page := self.tiles.page) and not self._still_open(page):
            self._clear(" ")
            self._choose()

    def _learnt(self) -> None:
        what = sheet_of(self._vocabulary)
        if self._grace.isActive() and self._workspace.caught_up(what):
            self._choose()
        else:
            self._prepare()

    def _prepare(self) -> None:
        if page := self.tiles.page:
            request = self._page_request()
            if request.term != NONE or page.vocabulary == "categories":
                request = replace(
                    request, showable=np.setdiff1d(request.showable, page.rows, assume_unique=True)
                )
            self._fetch(replace(request, rather_not=[page.term, *request.rather_not]), self._keep)

    def _keep(self, page: SweepPage | None) -> None:
        self._upcoming = page
        workspace = self._workspace
        for row_ in page.rows.tolist() if page else ():
            workspace.pictures.thumbnail(*workspace.labels.place(sheet_of(self._vocabulary), row_))
        # Asks again for the crops on screen, which puts them first.
        self.tiles.repaint_soon()

    # Controls

    def _list_terms(self) -> None:
        terms = self._workspace.labels.terms(self._vocabulary)
        current = self.term.currentData()
        if self._vocabulary is ATTRIBUTES:
            current = self._workspace.selection.attributes.current
        self.term.clear()
        for term in terms.live().tolist():
            self.term.addItem(terms.name[term], term)
        self.term.setCurrentIndex(max(self.term.findData(current), 0))
        self.title.say("")

    def _change_vocabulary(self) -> None:
        self._skipped = []
        self._recorded = []
        self.pin.setChecked(False)
        self._list_terms()
        self._choose()

    def _change_term(self) -> None:
        self.pin.setChecked(True)
        self._choose()

    def _change_source(self) -> None:
        if self.source.currentData() == "alike":
            self.more_like()
        else:
            self.pin.setChecked(self.pin.isChecked() or self.source.currentData() != "questions")
            self._choose()

    def _change_pin(self, pinned: bool) -> None:
        if not pinned:
            self.source.setCurrentIndex(0)
        self._upcoming = None
        self._cancel_fetching()
        self.tiles.setFocus()
        if self.tiles.page:
            self._prepare()
        else:
            self._choose()

    def _describe(self) -> None:
        tiles = self.tiles
        text = ""
        self.closeup.show_place(*tiles.place(tiles.current))
        if tiles.page and self.closeup.isVisible():
            mark = GUESSES[tiles.marks[tiles.current]].rstrip("?")
            text = (
                f"Crop {tiles.current + 1} is marked {mark} · Space flips · arrows move · Z closes"
            )
        elif tiles.page:
            text = f"{(tiles.marks == YES).sum()} of {len(tiles.marks)} marked yes · {HELP}"
        self._status.say(text)

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self.enlarge()
        return False
