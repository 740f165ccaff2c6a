"""How much of the matrix is answered and expected to be wrong, now and as the work went on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator.common.arrays import Floats
from annotator.labels.fields.field import CATEGORY_FIELD
from annotator.labels.kinds import ATTRIBUTES
from annotator.labels.records import OPEN
from annotator.labels.views.field_cells import AnyCells
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.project.questions import slip_chances
from annotator.ui.state.document import Document
from annotator.ui.state.live_estimates import LiveEstimates
from annotator.ui.state.summaries import Summaries
from annotator.ui.widgets.threads import throttled

MOST_POINTS = 400
# The affected items are counted in a sample of about this many.
SAMPLED_ITEMS = 5000
# With fewer answers than this for each field, the expected error is unreliable.
EARLY_ANSWERS = 10


class Totals(NamedTuple):
    """How many values the items' fields have, how many are answered, and how many may be wrong."""

    cells: int = 0
    answered: int = 0
    wrong: float = float("nan")
    """Expected wrong cells. NaN before the first answer, and while some cell has no estimate."""
    wrong_items: float = float("nan")
    """How many items are expected to have one or more of them."""
    is_early: bool = True
    """Whether there are too few answers to trust `wrong`."""
    open_fields: frozenset[int] = frozenset()
    """The keys of the fields that have open cells."""


class _FieldTally(NamedTuple):
    answered: int
    wrong: float
    sampled_doubts: Floats
    has_open: bool


def _field_tallies(cells: AnyCells) -> Iterator[_FieldTally]:
    """Each field's tally. Expected errors include doubtful answers as well as open cells."""
    doubts = cells.doubt + slip_chances(cells)
    for answers, own, askable in zip(cells.answers.T, doubts.T, cells.askable.T, strict=True):
        sample = own[:: len(own) // SAMPLED_ITEMS + 1].copy()
        yield _FieldTally(
            int((answers != OPEN).sum()), float(own.sum()), sample, bool(askable.any())
        )


def _totals(scope: SheetSlice) -> Totals:
    by_field = scope.by_value("tally", _field_tallies)
    size = len(scope.rows) * len(by_field)
    answered = sum(tally.answered for tally in by_field.values())
    open_fields = frozenset(key for key, tally in by_field.items() if tally.has_open)
    # Categories that came with the items say nothing yet of the other fields.
    others = [tally.answered for key, tally in by_field.items() if key != CATEGORY_FIELD]
    if not (any(others) if others else answered) and not len(scope.estimates.inherited):
        return Totals(size, answered, open_fields=open_fields)
    all_right = np.prod([1 - tally.sampled_doubts for tally in by_field.values()], axis=0)
    wrong = sum(tally.wrong for tally in by_field.values())
    wrong_items = len(scope.rows) * float(1 - all_right.mean())
    own = others or [answered]
    has_enough = sum(own) >= len(own) * min(EARLY_ANSWERS, len(scope.rows))
    is_early = not (size and (has_enough or len(scope.estimates.inherited) or not wrong))
    return Totals(size, answered, wrong, wrong_items, is_early, open_fields)


class Tally(QObject):
    """Keeps the totals up to date in the background, and records their history."""

    counted = Signal()

    def __init__(self, document: Document, estimates: LiveEstimates, summaries: Summaries) -> None:
        super().__init__(document)
        self._estimates = estimates
        self._summaries = summaries
        self.totals = Totals()
        self.history: list[list[float]] = document.project.remembered("progress").get("points", [])
        """Pairs of a number of answers, ascending, and the wrong cells expected with that many."""
        # Late enough not to compete with the painting of a tick's new estimates.
        summaries.outdated.connect(throttled(self, 150, self._count))
        self._count()

    def _count(self) -> None:
        fresh = self._estimates.caught_up(ATTRIBUTES)
        self._summaries.submit(
            id(self),
            lambda: _totals(self._summaries.scope(ATTRIBUTES)),
            lambda totals: self._keep(totals, fresh),
        )

    def _keep(self, totals: Totals, fresh: bool) -> None:
        self.totals = totals
        # Drop the points of answers that were undone.
        self.history = [point for point in self.history if point[0] < totals.answered + (not fresh)]
        if fresh and not np.isnan(totals.wrong):
            if len(self.history) >= MOST_POINTS:
                del self.history[1 + int(np.argmin(np.diff([point[0] for point in self.history])))]
            self.history.append([totals.answered, round(totals.wrong, 2)])
        self.counted.emit()
