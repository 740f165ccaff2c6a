"""The accuracy that the person aims for, and the step that leads there."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator.common.errors import AnnotatorError
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.suggestions import LIKELY
from annotator.ui.state.document import Document
from annotator.ui.state.jobs.finder import Finder
from annotator.ui.state.live_estimates import LiveEstimates
from annotator.ui.state.tally import Tally

USUAL_AIM = 95.0


class Step(NamedTuple):
    """A button's text and tip, and the name of the action that it runs."""

    verb: str
    tip: str
    action: str


ADD_FIELDS = Step("Add fields", "Say what you want to know about each item", "add")
REVIEW_OBJECTS = Step("Review objects", "Accept or reject the suggested objects", "review")
ANSWER = Step("Continue", "Answer what the model doubts most", "question")
EXPORT = Step(
    "Export…", "The model expects that your aim is reached. An audit checks that", "export"
)


class NextStep(QObject):
    changed = Signal()

    def __init__(
        self, document: Document, estimates: LiveEstimates, tally: Tally, finder: Finder
    ) -> None:
        super().__init__(document)
        self._document = document
        self._estimates = estimates
        self._tally = tally
        self._finder = finder
        self.aim: float = document.project.remembered("aim").get("percent", USUAL_AIM)
        """The percentage of the completed table that should be right."""
        for signal in (tally.counted, finder.changed, document.reshaped):
            signal.connect(self.changed)

    def set_aim(self, percent: float) -> None:
        self.aim = percent
        # It holds nobody's work, so a read-only project need not complain.
        with suppress(AnnotatorError):
            self._document.project.remember("aim", {"percent": percent})
        self.changed.emit()

    @property
    def accuracy(self) -> float:
        """The percentage of the table that is expected to be right; NaN if it is too early."""
        totals = self._tally.totals
        return np.nan if totals.is_early else 100 * (1 - totals.wrong / totals.cells)

    @property
    def progress(self) -> float:
        """How much is done of the way from the first estimates to the aim, from 0 to 1."""
        totals = self._tally.totals
        if np.isnan(self.accuracy):
            return 0
        if self.accuracy >= self.aim:
            return 1
        allowed = totals.cells * (1 - self.aim / 100)
        most = max([totals.wrong, *(wrong for _, wrong in self._tally.history)])
        return (most - totals.wrong) / max(most - allowed, 1e-9)

    @property
    def step(self) -> Step:
        labels = self._document.labels
        if (self._finder.waiting.scores >= LIKELY).any():
            return REVIEW_OBJECTS
        if not len(labels.fields.keys) and not len(labels.tags.live()):
            return ADD_FIELDS
        # An export would leave the open cells of any other field empty.
        is_learnt = self._tally.totals.open_fields <= {*self._estimates[ATTRIBUTES].learnt}
        return EXPORT if self.accuracy >= self.aim and is_learnt else ANSWER
