"""How much of the matrix is answered and expected to be wrong, now and as the work went on."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator.common.arrays import Floats
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.labels.views.field_cells import AnyCells
from annotator.ui.state.workspace import Workspace
from annotator.ui.widgets.threads import soon

MOST_POINTS = 400


class Totals(NamedTuple):
    """How many values the items' fields have, how many are answered, and how many may be wrong."""

    cells: int = 0
    answered: int = 0
    wrong: float = float("nan")
    """Expected wrong cells. NaN before the first answer, and while some cell has no estimate."""


class Tally(QObject):
    """Keeps the totals up to date in the background, and records their history."""

    counted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.totals = Totals()
        self.history: list[list[float]] = workspace.project.remembered("progress").get("points", [])
        """Pairs of a number of answers, ascending, and the wrong cells expected with that many."""
        count = soon(self, 60, self._count)
        for signal in (workspace.edited, workspace.estimated):
            signal.connect(count)
        self._count()

    def _count(self) -> None:
        fresh = self._workspace.caught_up(ATTRIBUTES)

        def sums(cells: AnyCells) -> Floats:
            return np.stack([(cells.answers != OPEN).sum(axis=0), cells.doubt.sum(axis=0)], axis=1)

        def compute() -> Totals:
            scope = self._workspace.scope(ATTRIBUTES)
            by_field = scope.by_value("tally", sums)
            answered, wrong = sum(by_field.values(), np.zeros(2))
            # Categories that came with the items say nothing yet of the other fields.
            others = [counts[0] for key, counts in by_field.items() if key != CATEGORY_FIELD]
            begun = any(others) if others else answered
            size = len(scope.rows) * len(by_field)
            return Totals(size, int(answered), float(wrong if begun else "nan"))

        self._workspace.summaries.submit(
            id(self), compute, lambda totals: self._keep(totals, fresh)
        )

    def _keep(self, totals: Totals, fresh: bool) -> None:
        self.totals = totals
        # Undone answers take their points with them.
        self.history = [point for point in self.history if point[0] < totals.answered + (not fresh)]
        if fresh and not np.isnan(totals.wrong):
            if len(self.history) >= MOST_POINTS:
                del self.history[1 + int(np.argmin(np.diff([point[0] for point in self.history])))]
            self.history.append([totals.answered, round(totals.wrong, 2)])
        self.counted.emit()
