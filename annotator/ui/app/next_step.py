"""What the blue button does, and the turns that the work takes between questions and checks."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from annotator.common.errors import AnnotatorError
from annotator.labels.kinds import TAGS, SheetKind
from annotator.labels.suggestions import LIKELY
from annotator.labels.views.filtering.filter import Filter
from annotator.project.background import ANALYSING
from annotator.project.quality import QUESTIONS_A_CHECK, Subject, advice, proven_so_far
from annotator.ui.controllers.exporting import Exporting
from annotator.ui.controllers.guide import Guide
from annotator.ui.controllers.jobs.keywords import Keywords
from annotator.ui.controllers.views import Views
from annotator.ui.state import Document, LiveQuality, Notices, Processes, Selection
from annotator.ui.state.jobs.finder import Finder

# Checks come in runs, since the view changes for them.
CHECKS_A_RUN = 5


class Step(NamedTuple):
    """A button's text and tip, and the name of the action that it runs."""

    verb: str
    tip: str
    action: str


ADD_FIELDS = Step("Add fields", "Say what you want to know about each item", "add")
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
        """Whether pages of tags were the next step."""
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
        self.views.checks.ran_out.connect(self._leave_checks)

    @property
    def step(self) -> Step:
        labels = self.document.labels
        # While objects are being found, questions would be about the whole photos.
        if self.finder.is_searching or (self.finder.waiting.scores >= LIKELY).any():
            return REVIEW_OBJECTS
        if not len(labels.fields.keys) and not len(labels.tags.live()):
            return ADD_FIELDS
        return STEPS[self.quality.now.next]

    def lead(self) -> None:
        """Start on the answers that the aims need."""
        if self.quality.now.next_sheet is TAGS:
            self.lead_tags()
        else:
            self.guide.lead()

    def lead_tags(self) -> None:
        self._leads_pages = True
        self.guide.stop()
        self.keywords.lead()

    def _consider_leaving_pages(self) -> None:
        """Between two pages of tags, turn to checks or stop if the answers are enough."""
        if not self._leads_pages or self._sheet_to_answer() is not None:
            return
        self._leads_pages = False
        self.views.leave()
        if not self._start_checks(0, is_led=True):
            self._leave_checks()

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
        self._short_sheet = what if what is self._sheet_to_answer() else None

    def _consider_checks(self) -> None:
        """Between two questions, turn to checks if some are due, or stop if all is done."""
        self._answers_since_checks += 1
        # Checks come from the whole project, which a person with a filter does not want to see.
        if self.selection.filter != Filter() or self.processes.progress.stage == ANALYSING:
            return
        is_run_due = self._answers_since_checks >= CHECKS_A_RUN * (QUESTIONS_A_CHECK - 1)
        has_enough = self._short_sheet and self._short_sheet != self._sheet_to_answer()
        if not (is_run_due or has_enough):
            return
        if self._start_checks(0 if has_enough else CHECKS_A_RUN, is_led=True):
            return
        if has_enough and self.quality.now.next == "export":
            self.guide.stop()
            self._announce_end()
        elif has_enough and self._sheet_to_answer() not in (None, self._short_sheet):
            self.lead()

    def _leave_checks(self) -> None:
        self.views.leave()
        if self.quality.now.next == "export":
            self._announce_end()
        elif self._is_led:
            self.lead()

    def _announce_end(self) -> None:
        self.notices.suggest(proven_so_far(self.quality.now), (EXPORT.verb, self.exporting.export))

    def _advise(self) -> None:
        """Tell the person, once, of each field whose aim is in trouble."""
        if not self.quality.is_settled or self.processes.progress.stage:
            return
        agreement = self.quality.agreement
        found = {own.subject: advice(own, agreement) for own in self.quality.now.fields}
        for subject, text in self._advised.items():
            if not found.get(subject):
                self.notices.withdraw(text)
        news = [subject for subject, text in found.items() if text and subject not in self._advised]
        if news:
            text = found[news[0]] + " Other fields need a look too." * (len(news) > 1)
            self._advised |= dict.fromkeys(news, "") | {news[0]: text}
            self.notices.warn(text, ("Quality", partial(self.views.toggle, self.views.quality)))
