"""Tells the user, once, of each field whose estimates should not be trusted."""

from PySide6.QtCore import QObject

from annotator.labels.kinds import ATTRIBUTES
from annotator.project.summaries import cautions
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.threads import soon

PAUSE_MS = 1500


class Cautions(QObject):
    """Looks at the fields in the background, whenever the model has settled."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._told: set[str] = set()
        self._notices: dict[str, str] = {}
        """By a caution, the notice that shows it."""
        workspace.estimated.connect(soon(self, PAUSE_MS, self._look))

    def _look(self) -> None:
        workspace = self._workspace
        if workspace.up_to_date(ATTRIBUTES) and not workspace.progress.stage:
            workspace.summaries.submit(
                id(self), lambda: cautions(workspace.scope(ATTRIBUTES)), self._tell
            )

    def _tell(self, found: list[str]) -> None:
        for mended in self._notices.keys() - found:
            self._workspace.notices.withdraw(self._notices.pop(mended))
        if news := [text for text in found if text not in self._told]:
            self._told.update(news)
            others = " Other fields need a look too." if len(news) > 1 else ""
            self._notices[news[0]] = f"{news[0]}{others} See Check ▸ What is learnt."
            self._workspace.notices.warn(self._notices[news[0]])
