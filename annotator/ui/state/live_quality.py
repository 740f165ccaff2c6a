"""The project's quality, kept up to date in the background."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from annotator.labels.kinds import SheetKind
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.project.quality import (
    QUESTIONS_A_CHECK,
    Check,
    Quality,
)
from annotator.ui.state.document import Document
from annotator.ui.state.live_estimates import LiveEstimates
from annotator.ui.state.summaries import Summaries
from annotator.ui.widgets.threads import painting_meanwhile, throttled

# Late enough not to compete with the painting of a tick's new estimates.
PAUSE_MS = 300
DRAWN_TOGETHER = 40


class LiveQuality(QObject):
    """Assesses the table after each change, records its history, and draws checks."""

    changed = Signal()
    corrected = Signal()
    """Sent as well when the checks say something new of the model's doubts."""

    def __init__(self, document: Document, estimates: LiveEstimates, summaries: Summaries) -> None:
        super().__init__(document)
        self._document = document
        self._estimates = estimates
        self._summaries = summaries
        self.checking = document.project.checking
        self.now = Quality()
        self.is_settled = False
        """Whether `now` is of complete fits that know of every answer."""
        # Drawing runs beside the summaries' thread, and so has a cache of its own.
        self._kept_for_drawing: dict[Any, Any] = {}
        self._draws = 0
        summaries.outdated.connect(throttled(self, PAUSE_MS, self._renew))
        self._renew()

    def draw_checks(self, spare: int) -> list[Check]:
        """The next few checks if checks are the next step, and otherwise up to `spare` of them."""

        def draw() -> tuple[Quality, list[Check]]:
            scopes = {
                scope.what: replace(scope, kept=self._kept_for_drawing) for scope in self._scopes()
            }
            quality = self.checking.assess(list(scopes.values()))
            scope = scopes[quality.next_sheet]
            if quality.next == "check":
                return quality, self.checking.next_checks(quality, scope, DRAWN_TOGETHER)
            checks = self.checking.next_checks(quality, scope, spare * QUESTIONS_A_CHECK)
            return quality, checks[:spare]

        quality, checks = painting_meanwhile(draw)
        self._draws += 1
        self._announce(quality)
        # In runs of one field, whose own checks must keep their order.
        return sorted(checks, key=lambda check: check.key * check.what.has_items)

    def _announce(self, quality: Quality) -> None:
        before, after = ([own.correction for own in each.fields] for each in (self.now, quality))
        self.now = quality
        self.changed.emit()
        if before != after:
            self.corrected.emit()

    def _scopes(self) -> list[SheetSlice]:
        return [self._summaries.scope(what) for what in SheetKind]

    def _renew(self) -> None:
        is_caught_up = all(map(self._estimates.caught_up, SheetKind))
        is_settled = all(map(self._estimates.up_to_date, SheetKind))
        draws = self._draws

        def keep(quality: Quality) -> None:
            if draws != self._draws:
                # A draw has assessed later answers meanwhile.
                self._renew()
                return
            self.is_settled = is_settled
            if is_caught_up:
                self.checking.note(quality)
            self._announce(quality)

        self._summaries.submit(id(self), lambda: self.checking.assess(self._scopes()), keep)
