"""The rows that may be asked about, and the thread on which questions are chosen."""

from dataclasses import dataclass

from annotator.common.arrays import Ints, among
from annotator.labels.kinds import SheetKind
from annotator.labels.views.filtering.filter import Filter
from annotator.project.workers.background import ANALYSING
from annotator.ui.state.document import Document
from annotator.ui.state.live_estimates import LiveEstimates
from annotator.ui.state.pictures import Pictures
from annotator.ui.state.processes import Processes
from annotator.ui.state.selection import Selection
from annotator.ui.widgets.threads import WorkQueue

ENOUGH_ANALYSED = 16


@dataclass(eq=False)
class QuestionPool(WorkQueue):
    """A person waits for this thread, so its work must not queue behind the summaries."""

    document: Document
    estimates: LiveEstimates
    processes: Processes
    selection: Selection
    pictures: Pictures

    def __post_init__(self) -> None:
        super().__init__(self.document, 10)

    def showable(self, what: SheetKind, filtered: bool = True) -> Ints:
        """The rows to ask about: those with a picture, unless the project has none at all."""
        rows = self.document.labels.rows(what)
        size = len(self.document.labels.sheets[what].values)
        images = self.document.labels.items.image[rows] if what.has_items else rows
        pictured = ~self.pictures.unreadable()[images]
        rows = rows[pictured] if pictured.any() else rows
        if not filtered:
            return rows
        rows = rows[among(rows, self.selection.shown(what), size)]
        if self.processes.progress.stage == ANALYSING:
            # The model can say nothing yet of the others, nor learn from them.
            analysed = self.estimates[what].likeness.at(rows).vectors.any(axis=1)
            rows = rows[analysed] if analysed.sum() >= ENOUGH_ANALYSED else rows
        return rows

    def nothing_to_ask(self, what: SheetKind, pinned: bool = False) -> str:
        """The message that says why there is no question to ask."""
        if not len(self.document.labels.value_keys(what)):
            return f"There are no {what.value_noun}s to ask about yet. F2 adds some."
        subject = "this one" if pinned else f"the {what.value_noun}s"
        scope = "" if self.selection.filter == Filter() else " under the current filter"
        return f"Nothing is left to ask about {subject}{scope}."
