"""Works out what the background processes must hear of each edit."""

from collections.abc import Callable
from pathlib import Path

from annotator.jobs.background import Background, News
from annotator.jobs.catalogue import Catalogue
from annotator.jobs.snapshot import Answers, Outline, Snapshot
from annotator.labels.answers import WHATS
from annotator.labels.edit import Edit
from annotator.labels.labels import Labels
from annotator.labels.settings import Settings


class Feed:
    def __init__(self, project: Path, deliver: Callable[[str, object], None]) -> None:
        self.background = Background(deliver)
        self._project = project
        self.wanted = dict.fromkeys(WHATS, 0)
        """The revision that each learner has last been told of."""

    def tell_all(self, labels: Labels, revision: int, settings: Settings) -> None:
        self._settings = settings
        self._catalogue = Catalogue.of(self._project, labels, settings)
        news: News = {}
        for what, sheet in labels.sheets.items():
            news[what] = [
                Outline.of(Snapshot.of(labels, what, revision, settings)),
                *Answers.of(sheet.values, range(sheet.values.shape[1]), revision),
            ]
        self._tell(news, revision, self._catalogue)

    def tell(self, labels: Labels, revision: int, edit: Edit) -> None:
        """`labels` are as they stand after the edit, or after its undoing."""
        if moved := self._catalogue.outdated_by(edit, labels, self._settings):
            self._catalogue = Catalogue.of(self._project, labels, self._settings)
        news: News = {}
        for what, sheet in labels.sheets.items():
            news[what] = [*Answers.of(sheet.values, edit.columns(what), revision)]
            if moved or edit.reshapes(what):
                news[what].append(Outline.of(Snapshot.of(labels, what, revision, self._settings)))
        self._tell(news, revision, self._catalogue if moved else None)

    def _tell(self, news: News, revision: int, catalogue: Catalogue | None) -> None:
        self.wanted |= {what: revision for what, messages in news.items() if messages}
        self.background.tell(news, catalogue)
