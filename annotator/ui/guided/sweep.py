"""The sweep view: one field or tag at a time, a page of crops at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer, Signal

from annotator.common.tasks import Task
from annotator.labels.edits import field_answers, operations
from annotator.labels.edits.field_operations import add_option, swap_options
from annotator.labels.fields.field import Field
from annotator.labels.kinds import SheetKind
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.labels.views.option_offer import OptionOffer
from annotator.project.questions import PageRequest, SweepPage, choose_page
from annotator.ui.guided.examples import AnsweredExamples
from annotator.ui.guided.guideline_view import GuidelineView
from annotator.ui.guided.page_view import PageView
from annotator.ui.guided.question_bar import key_button
from annotator.ui.guided.sweep_controls import SweepControls
from annotator.ui.guided.sweep_tiles import SweepTiles
from annotator.ui.state import Document, LiveEstimates, Pictures, QuestionPool, Selection
from annotator.ui.widgets.basic import column, row
from annotator.ui.widgets.threads import painting_meanwhile

# How long a second page of the same field waits for the model to learn the first.
REFIT_WAIT_MS = 300


class Sweep(PageView):
    """Shows pages of guesses to correct and record, and prepares the next page meanwhile."""

    turned = Signal()
    """Sent when a page has been recorded."""
    ran_out = Signal()
    """Sent when pages have been recorded, and none is left."""

    def __init__(
        self,
        document: Document,
        estimates: LiveEstimates,
        questions: QuestionPool,
        selection: Selection,
        pictures: Pictures,
    ) -> None:
        super().__init__(document, pictures, SweepTiles(document, pictures))
        self._estimates = estimates
        self._questions = questions
        self._selection = selection
        self._upcoming: SweepPage | None = None
        self._page_source = 0
        self._recording = False
        self._skipped: dict[SheetKind, list[int]] = {what: [] for what in SheetKind}
        self._like = NONE
        self.keys: Sequence[int] = ()
        """The fields to keep to, unless one is pinned; empty for all."""
        self._fetching = Task()
        self._refit_timer = QTimer(self, singleShot=True, interval=REFIT_WAIT_MS)
        self._refit_timer.timeout.connect(self._choose)

        self.controls = SweepControls(document, selection)
        self.guidelines = GuidelineView(document, pictures)
        self._examples = AnsweredExamples(document, selection, pictures)
        self._examples.setFixedWidth(290)
        skip = key_button("Skip", "Q", "Move on to another, confirming nothing", self.skip)
        record = key_button("Record page", "Enter", "Confirms the guesses too", self.confirm)
        self._page_buttons = skip, record
        self._bottom.addLayout(row(skip, record))
        top = row((self.title, 1), self._examples, self.controls)
        middle = row((self._layers, 1), self.guidelines)
        self.setLayout(column(top, self.picker, (middle, 1), self._bottom, margin=6))
        self.picker.hide()
        self.controls.changed.connect(self._choose)
        self.controls.alike_wanted.connect(self.more_like)
        self.controls.pin.toggled.connect(self._change_pin)
        self.picker.chosen.connect(self.tiles.choose)
        self.picker.added.connect(self._choose_new)
        self.picker.key_wanted.connect(self._give_key)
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
        if not page or not self.is_ready or not self._record(tiles.touched | tiles.seen):
            return
        self._turn(page)
        self.turned.emit()

    def skip(self) -> None:
        """Record only the marks that the user gave, and move on to another field or tag."""
        if page := self.tiles.page:
            self._record(self.tiles.touched)
            self.keys = ()
            others = (key for key in self._skipped[page.what] if key != page.key)
            self._skipped[page.what] = [*others, page.key]
            self.controls.pin.setChecked(False)
            self._choose()

    def more_like(self, like: int = NONE) -> None:
        """Show the crops most like the row `like`, by default the current crop."""
        page = self.tiles.page
        self._like = int(page.rows[self.tiles.current]) if page and like == NONE else like
        self.controls.source.setCurrentIndex(self.controls.source.findData("alike"))
        self.controls.stay()

    def begin(self) -> None:
        """Choose the first page as the view opens."""
        labels = self._document.labels
        if not len(labels.value_keys(self.controls.what.chosen)):
            filled = (i for i, what in enumerate(SheetKind) if len(labels.value_keys(what)))
            self.controls.what.setCurrentIndex(next(filled, 0))
        self._recorded.clear()
        self.controls.list_keys()
        if self._estimates.caught_up(self.controls.what.chosen):
            self._choose()
        else:
            self._clear(" ")
            self._refit_timer.start()

    def end(self) -> None:
        """Record the marks that the user gave as the view closes."""
        if page := self.tiles.page:
            current = int(page.rows[self.tiles.current])
            self._record(self.tiles.touched)
            if page.what.has_items:
                self._selection.reveal(current)
        self.keys = ()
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
            if tiles.choice:
                saved = do(field_answers.sweep_choices, tiles.choice, *cells, page.guesses[chosen])
            else:
                saved = do(operations.sweep, page.what, page.key, *cells)
            self._recording = False
            if not saved:
                return False
            show_again = partial(self._show_again, page, self._page_source)
            self._recorded.record((show_again, tiles.markings))
            tiles.show_page(page)
        return True

    def _show_again(self, page: SweepPage, source: int) -> None:
        self.controls.source.setCurrentIndex(source)
        self._show(page)

    def _turn(self, done: SweepPage) -> None:
        upcoming = self._upcoming
        # A rule may have just decided some of the prepared cells.
        if upcoming and upcoming.key != done.key and self._still_open(upcoming):
            self._show(upcoming)
        else:
            self._clear(" ")
            self._refit_timer.start()

    def _still_open(self, page: SweepPage) -> bool:
        if page.key not in self._document.labels.value_keys(page.what):
            return False
        cells = self._estimates.values(page.what, page.rows, np.array([page.key]))
        return bool((cells.free & (cells.hows >= 0)).all())

    def _still_valid(self, page: SweepPage) -> bool:
        """Whether the page on screen is open, and its options are still the field's."""
        if not self._still_open(page):
            return False
        offer = self.picker.offer
        return not offer or offer.field.options == self._document.labels.fields[page.key].options

    def _choose_new(self, option: str) -> None:
        tiles = self.tiles
        if not (tiles.page and tiles.choice):
            return
        self._recording = True
        added = self._document.do(add_option, tiles.choice, option)
        self._recording = False
        if added:
            tiles.choice = self._document.labels.fields[tiles.page.key]
            self._offer_options(tiles.page)
            self.controls.list_keys(tiles.page.key)
            tiles.choose(tiles.choice.value_named(option))

    def _give_key(self, field: Field, value: int, place: int) -> None:
        # The marks are places among the options, so they are recorded before those change.
        if self._record(self.tiles.touched):
            self._document.do(swap_options, field, value, place)

    def _offer_options(self, page: SweepPage | None) -> None:
        """The options with a block on the page come first, and then the next likeliest."""
        offer = self._estimates.offer(self.tiles.choice, page.rows) if page else None
        if offer and page and page.alike:
            offer = OptionOffer.of(offer.field)
        elif offer and page:
            blocks = np.bincount(page.guesses[page.guesses >= 0], minlength=len(offer.weights))
            offer = OptionOffer.of(offer.field, offer.weights + len(page.rows) * blocks)
        self.tiles.offer = offer
        self.picker.show_offer(offer)

    def _page_request(self) -> PageRequest:
        what = self.controls.what.chosen
        showable = painting_meanwhile(partial(self._questions.showable, what))
        request = self.controls.request(showable, self._like, list(self._skipped[what]))
        keys = [key for key in self.keys if key in self._document.labels.fields.keys]
        return replace(request, keys=keys if what.has_items else ())

    def _fetch(self, request: PageRequest, done: Callable[[SweepPage | None], None]) -> None:
        work = partial(choose_page, self._document.labels, self._estimates[request.what], request)
        self._questions.submit(id(self), work, done, self._fetching)

    def _cancel_fetching(self) -> None:
        self._fetching.cancel()
        self._fetching = Task()

    def _clear(self, empty_text: str) -> None:
        self._cancel_fetching()
        self._upcoming = None
        self._refit_timer.stop()
        self.closeup.hide()
        self.picker.offer = None
        self.tiles.empty_text = empty_text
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
            self.tiles.setFocus()
        self.tiles.show_page(page)
        self._offer_options(page)
        for widget in self._page_buttons:
            widget.setEnabled(bool(page))
        self._page_source = controls.source.currentIndex()
        self._examples.setVisible(bool(page and page.what.has_items and not page.blocks))
        if not page:
            self.title.say("")
            self.guidelines.dismiss()
            if self._recorded:
                self.ran_out.emit()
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
        if not self._recording and (page := self.tiles.page) and not self._still_valid(page):
            self._clear(" ")
            self.controls.list_keys(page.key)
            self._choose()

    def _learnt(self) -> None:
        what = self.controls.what.chosen
        if self._refit_timer.isActive() and self._estimates.caught_up(what):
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
