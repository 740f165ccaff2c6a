"""Tells the user, once, of each field whose estimates should not be trusted."""

from PySide6.QtCore import QObject

from annotator.labels.kinds import ATTRIBUTES
from annotator.project.summaries import cautions
from annotator.ui.state.live_estimates import LiveEstimates
from annotator.ui.state.notices import Notices
from annotator.ui.state.processes import Processes
from annotator.ui.state.summaries import Summaries
from annotator.ui.widgets.threads import throttled

PAUSE_MS = 1500


class Cautions(QObject):
    """Looks at the fields in the background, whenever the model has settled."""

    def __init__(
        self, estimates: LiveEstimates, processes: Processes, summaries: Summaries, notices: Notices
    ) -> None:
        super().__init__(estimates)
        self._estimates = estimates
        self._processes = processes
        self._summaries = summaries
        self._notices = notices
        self._told: set[str] = set()
        self._shown: dict[str, str] = {}
        """The text of the notice that shows each caution."""
        estimates.changed.connect(throttled(self, PAUSE_MS, self._check))

    def _check(self) -> None:
        if self._estimates.up_to_date(ATTRIBUTES) and not self._processes.progress.stage:
            self._summaries.submit(
                id(self), lambda: cautions(self._summaries.scope(ATTRIBUTES)), self._tell
            )

    def _tell(self, found: list[str]) -> None:
        for mended in self._shown.keys() - found:
            self._notices.withdraw(self._shown.pop(mended))
        if news := [text for text in found if text not in self._told]:
            self._told.update(news)
            others = " Other fields need a look too." if len(news) > 1 else ""
            self._shown[news[0]] = f"{news[0]}{others} See Check ▸ What is learnt."
            self._notices.warn(self._shown[news[0]])
