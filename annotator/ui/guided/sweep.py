"""The sweep view: one field or tag at a time, a page of crops at a time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedLayout, QStackedWidget, QWidget

from annotator.common.tasks import Task
from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.field_operations import add_option
from annotator.labels.kinds import SheetKind
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.labels.views.option_offer import OptionOffer
from annotator.project.questions import PageRequest, SweepPage, choose_page
from annotator.ui.guided.choice_tiles import ChoiceTiles
from annotator.ui.guided.closeup import Closeup
from annotator.ui.guided.examples import AnsweredExamples
from annotator.ui.guided.guideline_view import GuidelineView
from annotator.ui.guided.question_bar import key_button
from annotator.ui.guided.sweep_controls import SweepControls
from annotator.ui.guided.sweep_tiles import Marking, SweepTiles
from annotator.ui.state import Document, LiveEstimates, Pictures, QuestionPool, Selection
from annotator.ui.widgets.basic import ElidedLabel, column, heading, row
from annotator.ui.widgets.option_picker import OptionPicker
from annotator.ui.widgets.threads import painting_meanwhile

# How long a second page of the same field waits for the model to learn the first.
GRACE_MS = 300


class RecordedPage(NamedTuple):
    """A page that was saved, with what undo needs to show it again."""

    revision: int
    page: SweepPage
    flips: list[Marking]
    source: int


class Sweep(QWidget):
    """The view that shows pages of guesses to correct and record.

    A page stays as it is until it is recorded. The one after it is prepared meanwhile.
    """

    finished = Signal()
    """Sent when the person leaves the view."""

    def __init__(
        self,
        document: Document,
        estimates: LiveEstimates,
        questions: QuestionPool,
        selection: Selection,
        pictures: Pictures,
    ) -> None:
        super().__init__()
        self._document = document
        self._estimates = estimates
        self._questions = questions
        self._selection = selection
        self._pictures = pictures
        self._upcoming: SweepPage | None = None
        self._recorded: list[RecordedPage] = []
        self._page_source = 0
        self._recording = False
        self._skipped: dict[SheetKind, list[int]] = {what: [] for what in SheetKind}
        self._like = NONE
        self._fetching = Task()
        self._grace = QTimer(self, singleShot=True, interval=GRACE_MS)
        self._grace.timeout.connect(self._choose)

        self._yes_no_tiles = SweepTiles(document, pictures)
        self._choice_tiles = ChoiceTiles(document, pictures)
        self.tiles = self._yes_no_tiles
        """Whichever of the two holds the page."""
        self.picker = OptionPicker()
        self.controls = SweepControls(document, selection)
        self.guidelines = GuidelineView(document, pictures)
        self.closeup = Closeup(pictures)
        self.title = heading()
        self._status = ElidedLabel(faint=True)
        self._examples = AnsweredExamples(document, selection, pictures)
        self._examples.setFixedWidth(290)
        back = key_button("Back", "Esc", "Keeps the marks that you changed", self.escape)
        skip = key_button("Skip", "Q", "Move on to another, confirming nothing", self.skip)
        record = key_button("Record page", "Enter", "Confirms the guesses too", self.confirm)
        layers = QStackedLayout()
        layers.setStackingMode(QStackedLayout.StackingMode.StackAll)
        self._pages = QStackedWidget()
        for tiles in (self._yes_no_tiles, self._choice_tiles):
            self._pages.addWidget(tiles)
            tiles.changed.connect(self._describe)
            tiles.enlarge.connect(self.enlarge)
        for layer in (self._pages, self.closeup):
            layers.addWidget(layer)
        self.closeup.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.closeup.installEventFilter(self)
        self.closeup.hide()
        top = row((self.title, 1), self._examples, self.controls)
        middle = row((layers, 1), self.guidelines)
        bottom = row(back, (self._status, 1), skip, record)
        self.setLayout(column(top, self.picker, (middle, 1), bottom, margin=6))
        self.setFocusProxy(self.tiles)
        self.picker.hide()
        self.controls.changed.connect(self._choose)
        self.controls.alike_wanted.connect(self.more_like)
        self.controls.pin.toggled.connect(self._change_pin)
        self.picker.chosen.connect(self._choice_tiles.choose)
        self.picker.added.connect(self._choose_new)
        self.picker.answered.connect(self.answer)
        self.picker.typed.connect(self.setFocus)
        estimates.changed.connect(self._learnt)
        document.edited.connect(self._check_page)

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
        """Record only the marks that the user gave, and move on to another field or tag."""
        if page := self.tiles.page:
            self._record(self.tiles.touched)
            others = (key for key in self._skipped[page.what] if key != page.key)
            self._skipped[page.what] = [*others, page.key]
            self.controls.pin.setChecked(False)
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
        self.controls.source.setCurrentIndex(self.controls.source.findData("alike"))
        self.controls.stay()

    def escape(self) -> None:
        if self.closeup.isVisible():
            self.enlarge()
        elif self.picker.box.hasFocus():
            self.setFocus()
        elif self._choice_tiles.selected.any():
            self._choice_tiles.deselect()
        else:
            self.finished.emit()

    def undo(self) -> bool:
        """Takes back the last flip, or else the last page. False if there is neither."""
        if (
            self._recorded
            and self._recorded[-1].revision == self._document.project.revision
            and not self.tiles.flips
        ):
            last = self._recorded.pop()
            self._document.undo()
            self._recorded = [
                old._replace(revision=self._document.project.revision) for old in self._recorded
            ]
            self.controls.source.setCurrentIndex(last.source)
            self._show(last.page)
            self.tiles.restore(last.flips)
        elif self.tiles.flips:
            self.tiles.restore(self.tiles.flips[:-1])
        else:
            return False
        return True

    def begin(self) -> None:
        """Choose the first page as the view opens."""
        labels = self._document.labels
        if not len(labels.value_keys(self.controls.what.chosen)):
            filled = (i for i, what in enumerate(SheetKind) if len(labels.value_keys(what)))
            self.controls.what.setCurrentIndex(next(filled, 0))
        self._recorded.clear()
        self.controls.list_keys()
        self._choose()

    def end(self) -> None:
        """Record the marks that the user gave as the view closes."""
        if page := self.tiles.page:
            current = int(page.rows[self.tiles.current])
            self._record(self.tiles.touched)
            if page.what.has_items:
                self._selection.reveal(current)
        self._clear("")

    # Pages

    def _record(self, chosen: np.ndarray) -> bool:
        """Save the `chosen` marks. Returns False if that fails; the page then stays."""
        page = self.tiles.page
        tiles = self.tiles
        chosen = chosen & (tiles.marks != OPEN)
        if page and chosen.any():
            cells = page.rows[chosen], tiles.marks[chosen], tiles.touched[chosen]
            self._recording = True
            do = self._document.do
            if isinstance(tiles, ChoiceTiles):
                saved = do(field_answers.sweep_choices, tiles.field, *cells, page.guesses[chosen])
            else:
                saved = do(operations.sweep, page.what, page.key, *cells)
            self._recording = False
            if not saved:
                return False
            self._recorded.append(
                RecordedPage(self._document.project.revision, page, tiles.flips, self._page_source)
            )
            tiles.show_page(page)
        return True

    def _turn(self, done: SweepPage) -> None:
        upcoming = self._upcoming
        # A rule may have just decided some of the prepared cells.
        if upcoming and upcoming.key != done.key and self._still_open(upcoming):
            self._show(upcoming)
        else:
            self._clear(" ")
            self._grace.start()

    def _still_open(self, page: SweepPage) -> bool:
        if page.key not in self._document.labels.value_keys(page.what):
            return False
        cells = self._estimates.values(page.what, page.rows, np.array([page.key]))
        return bool((cells.free & (cells.hows >= 0)).all())

    def _still_suits(self, page: SweepPage) -> bool:
        """Whether the page on screen is open, and its options are still the field's."""
        if not self._still_open(page):
            return False
        offer = self.picker.offer
        return not offer or offer.field.options == self._document.labels.fields[page.key].options

    def _choose_new(self, option: str) -> None:
        tiles = self._choice_tiles
        self._recording = True
        added = self._document.do(add_option, tiles.field, option)
        self._recording = False
        if added and tiles.page:
            tiles.field = self._document.labels.fields[tiles.page.key]
            self._offer_options(tiles.page)
            self.controls.list_keys(tiles.page.key)
            tiles.choose(tiles.field.value_named(option))

    def _offer_options(self, page: SweepPage | None) -> None:
        """The options with a block on the page come first, and then their rivals."""
        offer = (
            self._estimates.offer(self._choice_tiles.field, page.rows)
            if page and page.blocks
            else None
        )
        if offer and page and page.alike:
            offer = OptionOffer.of(offer.field)
        elif offer and page:
            blocks = np.bincount(page.guesses[page.guesses >= 0], minlength=len(offer.weights))
            offer = OptionOffer.of(offer.field, offer.weights + len(page.rows) * blocks)
        self._choice_tiles.offer = offer
        self.picker.show_offer(offer)

    def _page_request(self) -> PageRequest:
        what = self.controls.what.chosen
        showable = painting_meanwhile(partial(self._questions.showable, what))
        return self.controls.request(showable, self._like, list(self._skipped[what]))

    def _fetch(self, request: PageRequest, done: Callable[[SweepPage | None], None]) -> None:

        work = partial(
            choose_page,
            self._document.labels,
            self._estimates[request.what],
            request,
        )
        self._questions.submit(id(self), work, done, self._fetching)

    def _cancel_fetching(self) -> None:
        self._fetching.cancel()
        self._fetching = Task()

    def _clear(self, excuse: str) -> None:
        self._cancel_fetching()
        self._upcoming = None
        self._grace.stop()
        self.closeup.hide()
        self.picker.offer = None
        self.tiles.excuse = excuse
        self.tiles.show_page(None)

    def _choose(self) -> None:
        self._record(self.tiles.touched)
        self._clear(" ")
        self.tiles.setFocus()
        self._fetch(self._page_request(), self._show)

    def _show(self, page: SweepPage | None) -> None:
        controls = self.controls
        self._clear(self._questions.nothing_to_ask(controls.what.chosen, controls.pin.isChecked()))
        if page:
            self.tiles = self._choice_tiles if page.blocks else self._yes_no_tiles
            self._pages.setCurrentWidget(self.tiles)
            self.setFocusProxy(self.tiles)
            self.tiles.setFocus()
        self.tiles.show_page(page)
        self._offer_options(page)
        self._page_source = controls.source.currentIndex()
        self._examples.setVisible(bool(page and page.what.has_items and not page.blocks))
        if not page:
            self.title.say("")
            self.guidelines.dismiss()
            return
        controls.what.setCurrentIndex(list(SheetKind).index(page.what))
        controls.list_keys(page.key)
        self.title.say(f"{self._document.labels.value_name(page.what, page.key)}?")
        self.guidelines.show_for(page.what, page.key)
        if page.what.has_items:
            self._selection.pick(fields=(np.array([page.key]), 0))
            self._examples.refresh()
        self._prepare()

    def _check_page(self) -> None:
        """Replace the page if another edit, such as a redo, has answered any of it."""
        if not self._recording and (page := self.tiles.page) and not self._still_suits(page):
            self._clear(" ")
            self.controls.list_keys(page.key)
            self._choose()

    def _learnt(self) -> None:
        what = self.controls.what.chosen
        if self._grace.isActive() and self._estimates.caught_up(what):
            self._choose()
        else:
            self._prepare()

    def _prepare(self) -> None:
        if page := self.tiles.page:
            request = self._page_request()
            if request.key != NONE:
                request = replace(
                    request, showable=np.setdiff1d(request.showable, page.rows, assume_unique=True)
                )
            self._fetch(replace(request, rather_not=[page.key, *request.rather_not]), self._keep)

    def _keep(self, page: SweepPage | None) -> None:
        self._upcoming = page
        for row_ in page.rows.tolist() if page else ():
            self._pictures.crop(self.controls.what.chosen, row_)
        # Asks again for the crops on screen, which puts them first.
        self.tiles.repaint_soon()

    def _change_pin(self) -> None:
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
            text = f"Crop {tiles.current + 1} {tiles.describe_current()} · arrows move · Z closes"
        elif tiles.page:
            text = tiles.describe()
        self._status.say(text)

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self.enlarge()
        return False
