"""Works out what the background processes must hear of each edit."""

from collections.abc import Callable
from pathlib import Path

from annotator.features.plan import AnalysisPlan
from annotator.labels.edit import Edit
from annotator.labels.kinds import SheetKind
from annotator.labels.labels import Labels
from annotator.labels.settings import Settings
from annotator.project.workers.background import Background, News
from annotator.training.snapshot import AnswerColumn, Snapshot, SnapshotHeader


class Feed:
    """Keeps the background processes in step with a project. It only reads the labels."""

    def __init__(self, project: Path, deliver: Callable[[str, object], None]) -> None:
        self.background = Background(deliver)
        self._project = project
        self.wanted = dict.fromkeys(SheetKind, 0)
        """The revision that each learner has last been told of."""

    def tell_all(self, labels: Labels, revision: int, settings: Settings) -> None:
        """Send the processes the whole project: the analysis plan, snapshot headers and answers."""
        self._plan = AnalysisPlan.of(self._project, labels, revision, settings)
        news: News = {}
        for what, sheet in labels.sheets.items():
            news[what] = [
                SnapshotHeader.of(Snapshot.of(labels, what, revision, settings)),
                *AnswerColumn.of(sheet.values, range(sheet.values.shape[1]), revision),
            ]
        self._tell(news, revision, self._plan)

    def tell(self, labels: Labels, revision: int, settings: Settings, edit: Edit) -> None:
        """Send the processes what an edit has changed.

        `labels` are as they stand after the edit, or after its undoing.
        """
        if moved := self._plan.outdated_by(edit, labels, settings):
            self._plan = AnalysisPlan.of(self._project, labels, revision, settings)
        news: News = {}
        for what, sheet in labels.sheets.items():
            news[what] = [*AnswerColumn.of(sheet.values, edit.columns(what), revision)]
            if moved or edit.reshapes(what):
                news[what].append(SnapshotHeader.of(Snapshot.of(labels, what, revision, settings)))
        self._tell(news, revision, self._plan if moved else None)

    def _tell(self, news: News, revision: int, plan: AnalysisPlan | None) -> None:
        self.wanted |= {what: revision for what, messages in news.items() if messages}
        self.background.tell(news, plan)
