"""What the blue button does, and the turns that the work takes between questions and checks."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator.common.errors import AnnotatorError
from annotator.labels.kinds import ATTRIBUTES, TAGS, SheetKind
from annotator.labels.start import start_of
from annotator.labels.views.filtering.filter import Filter
from annotator.project.quality import (
    QUESTIONS_A_CHECK,
    Subject,
    advice,
    keys_worth_pages,
    proven_so_far,
)
from annotator.project.questions import PAGE_SIZE
from annotator.project.workers.background import ANALYSING
from annotator.ui.controllers.exporting import Exporting
from annotator.ui.controllers.guide import Guide
from annotator.ui.controllers.jobs.keywords import Keywords
from annotator.ui.controllers.views import Views
from annotator.ui.state import Document, LiveQuality, Notices, Pictures, Processes, Selection
from annotator.ui.state.jobs.finder import Finder
from annotator.ui.widgets.basic import native_keys

# Checks come in runs, since the view changes for them.
CHECKS_A_RUN = 5
CHECKS_BETWEEN_PAGES = 10


class Step(NamedTuple):
    """A button's text and tip, and the name of the action that it runs."""

    verb: str
    tip: str
    action: str


ADD_FIELDS = Step("Add fields", "Say what you want to know about each item", "add")
FIND_OBJECTS = Step("Find objects", "The saved model suggests boxes on these pictures", "find")
LOOK_OVER = Step("Look for missed", "See each picture with its boxes, and add any other", "missed")
REVIEW_OBJECTS = Step("Review objects", "Accept or reject the suggested objects", "review")
ANSWER = Step("Continue", "Answer what the model doubts most", "question")
CHECK = Step("Check", "Your aims seem reached. Answer random checks to prove that", "checks")
EXPORT = Step("Export…", "Nothing is left to answer or to check", "export")
STEPS = {"answer": ANSWER, "check": CHECK, "export": EXPORT}


@dataclass(eq=False)
class NextStep(QObject):
    changed = Signal()

    document: Document
    processes: Processes
    selection: Selection
    notices: Notices
    quality: LiveQuality
    pictures: Pictures
    finder: Finder
    guide: Guide
    views: Views
    exporting: Exporting
    keywords: Keywords

    def __post_init__(self) -> None:
        super().__init__(self.document)
        self._answers_since_checks = 0
        self._short_sheet: SheetKind | None = None
        """The sheet of the run of questions, if it needed answers when the run began."""
        self._is_led = False
        """Whether the checks on screen were the next step, and not asked for beside it."""
        self._leads_pages = False
        """Whether the pages on screen were the next step."""
        self._keeps_to_questions = False
        """Whether the person has asked for questions, and not for the next step."""
        self._advised: dict[Subject, str] = {}
        for signal in (
            self.quality.changed,
            self.finder.changed,
            self.finder.progressed,
            self.document.reshaped,
        ):
            signal.connect(self.changed)
        self.quality.changed.connect(self._advise)
        self.guide.started.connect(self._note_start)
        self.guide.moving_on.connect(self._consider_checks)
        self.views.sweep.turned.connect(self._consider_leaving_pages)
        self.views.sweep.ran_out.connect(self._leave_pages)
        self.views.switched.connect(self._forget_pages)
        self.views.checks.ran_out.connect(self._leave_checks)
        self.views.missed.ran_out.connect(self._leave_objects)

    @property
    def step(self) -> Step:
        labels = self.document.labels
        # While objects are being found, questions would be about the whole photos.
        if self.finder.needs_review:
            return REVIEW_OBJECTS
        if self.finder.has_searched:
            if not self.views.missed.is_skipped and len(self.views.missed.pictures_left()):
                return LOOK_OVER
        elif (start := start_of(labels)) and start.finder and np.isnan(labels.items.x).all():
            return FIND_OBJECTS
        if not len(labels.fields.keys) and not len(labels.tags.live()):
            return ADD_FIELDS
        return STEPS[self.quality.now.next]

    def lead(self, keeps_to_questions: bool = False) -> None:
        """Start on the answers that the aims need, by pages or by questions."""
        if self.quality.now.next_sheet is TAGS:
            self.lead_tags()
        elif not keeps_to_questions and (keys := self._keys_for_pages()):
            self.views.sweep_best(ATTRIBUTES, keys)
            self._leads_pages = True
        else:
            self.guide.lead()
        self._keeps_to_questions = keeps_to_questions

    def lead_tags(self) -> None:
        self.guide.stop()
        self.keywords.lead()
        self._leads_pages = self.views.task is self.views.sweep

    def _go_on(self) -> None:
        """Lead on, though nobody has pressed the button."""
        self.lead(self._keeps_to_questions)
        if self._leads_pages:
            self.views.sweep.hold()

    def _keys_for_pages(self) -> list[int]:
        """Pages need pictures, and a filter may leave too few items for one."""
        images = self.document.labels.items.image[self.selection.shown_items]
        shown = np.count_nonzero(~self.pictures.unreadable()[images])
        return keys_worth_pages(self.quality.now) if shown >= PAGE_SIZE else []

    def _forget_pages(self) -> None:
        self._leads_pages = False

    def _consider_leaving_pages(self) -> None:
        """Between two pages, turn to checks or questions if their time has come, or stop."""
        sweep = self.views.sweep
        if not self._leads_pages or sweep.controls.pin.isChecked():
            return
        what = sweep.controls.what.chosen
        sweep.keys = self._keys_for_pages()
        self._answers_since_checks += PAGE_SIZE
        is_run_due = self._is_run_due(CHECKS_BETWEEN_PAGES) and self._may_check()
        has_more = what is self._sheet_to_answer() and (sweep.keys or what is TAGS)
        if is_run_due or not has_more:
            self._leave_pages(CHECKS_BETWEEN_PAGES * is_run_due)

    def _leave_pages(self, spare_checks: int = 0) -> None:
        if self._leads_pages:
            self.views.leave()
            if not self._start_checks(spare_checks, is_led=True):
                self._leave_checks()

    def _leave_objects(self) -> None:
        self.views.leave()
        self.changed.emit()
        self.notices.flash(native_keys("The objects are done. Ctrl+Enter goes on."), 10_000)

    def _is_run_due(self, checks: int) -> bool:
        return self._answers_since_checks >= checks * (QUESTIONS_A_CHECK - 1)

    def _may_check(self) -> bool:
        """Checks come from the whole project, which a person with a filter does not want to see."""
        return self.selection.filter == Filter() and self.processes.progress.stage != ANALYSING

    def toggle_checks(self) -> None:
        """Ask checks until the aims are proven or, where they are not due, until Esc."""
        if self.views.task is self.views.checks:
            self.views.leave()
            return
        is_due = self.step is CHECK
        if self._start_checks(0 if is_due else 2 * CHECKS_A_RUN, is_led=is_due):
            return
        if is_due and self.step is not CHECK:
            self._leave_checks()
        elif self.document.project.read_only:
            self.notices.warn("Checks cannot be recorded, as the project is read-only.")
        else:
            self.notices.warn("There are no estimates to check. Answer some questions first.")

    def _start_checks(self, spare: int, is_led: bool) -> bool:
        self._answers_since_checks = 0
        self._is_led = is_led
        try:
            has_checks = self.views.checks.draw(spare, goes_on=not is_led)
        except AnnotatorError as error:
            self.document.unsaved.emit(error)
            return False
        if has_checks:
            self.views.toggle(self.views.checks)
        return has_checks

    def _sheet_to_answer(self) -> SheetKind | None:
        quality = self.quality.now
        return quality.next_sheet if quality.next == "answer" else None

    def _note_start(self, what: SheetKind) -> None:
        self._keeps_to_questions = True
        self._short_sheet = what if what is self._sheet_to_answer() else None

    def _consider_checks(self) -> None:
        """Between two questions, turn to checks if some are due, or stop if all is done."""
        self._answers_since_checks += 1
        if not self._may_check():
            return
        is_run_due = self._is_run_due(CHECKS_A_RUN)
        has_enough = self._short_sheet and self._short_sheet != self._sheet_to_answer()
        if not (is_run_due or has_enough):
            return
        if self._start_checks(0 if has_enough else CHECKS_A_RUN, is_led=True):
            return
        if has_enough and self.quality.now.next == "export":
            self.guide.stop()
            self._announce_end()
        elif has_enough and self._sheet_to_answer() not in (None, self._short_sheet):
            self._go_on()

    def _leave_checks(self) -> None:
        self.views.leave()
        if self.quality.now.next == "export":
            self._announce_end()
        elif self._is_led:
            self._go_on()

    def _announce_end(self) -> None:
        self.notices.suggest(proven_so_far(self.quality.now), (EXPORT.verb, self.exporting.export))

    def _advise(self) -> None:
        """Tell the person, once, of each field whose aim is in trouble."""
        if not self.quality.is_settled or self.processes.progress.stage:
            return
        found = {own.subject: advice(own) for own in self.quality.now.fields}
        for subject, text in self._advised.items():
            if not found.get(subject):
                self.notices.withdraw(text)
        news = [subject for subject, text in found.items() if text and subject not in self._advised]
        if news:
            text = found[news[0]] + " Other fields need a look too." * (len(news) > 1)
            self._advised |= dict.fromkeys(news, "") | {news[0]: text}
            self.notices.warn(text, ("Quality", partial(self.views.toggle, self.views.quality)))
