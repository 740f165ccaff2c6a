"""Precision-recall curves of answers, each predicted by a model that has not seen it."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import OPEN, YES, How
from annotator.labels.views.cells import Cells
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.metrics import FEWEST, Curve, precision_recall

POINTS = 300
MARKS = 3
# Of more answers than this, an even sample draws the same curve.
MOST_ANSWERS = 500_000


class NamedCurve(NamedTuple):
    """A precision-recall curve, with its name and the counts of answers and yeses behind it."""

    name: str
    curve: Curve
    answers: int
    yeses: int

    @property
    def caption(self) -> str:
        return f"{self.name} (AP {100 * self.curve.average_precision:.1f})"

    def steps(self) -> tuple[Floats, Floats]:
        """Recall and precision, at few enough points to draw."""
        recall, precision, _ = self.curve
        keep = np.linspace(0, len(recall) - 1, POINTS).astype(int)
        # Also evenly in recall, since most of the distinct scores lie at its very end.
        keep = np.union1d(keep, np.searchsorted(recall, np.linspace(0, 1, POINTS)))
        return np.append(0, recall[keep].repeat(2)[:-1]), precision[keep].repeat(2)

    def marks(self, place: int, count: int) -> tuple[Floats, Floats]:
        """Where the curve at `place` among `count` gets its symbols.

        No two curves have them at the same recall, so each is seen where they lie on each other.
        """
        recalls = (np.arange(MARKS) + (place + 0.5) / count) / MARKS
        return recalls, self.curve.precision[np.searchsorted(self.curve.recall, recalls)]

    def place_of(self, threshold: float) -> int:
        """The point of the curve that a cut gives; -1 if it lets nothing through."""
        return int(np.count_nonzero(self.curve.thresholds >= threshold)) - 1

    def answers_from(self, threshold: float) -> int:
        """How many answers lie at or above one of the curve's thresholds."""
        recall, precision, _ = (values[self.place_of(threshold)] for values in self.curve)
        return round(self.yeses * recall / max(precision, 1e-9))

    def cut_for(self, precision: float) -> float | None:
        """The lowest threshold that reaches a precision, or None if none does."""
        enough = np.flatnonzero(self.curve.precision >= precision)
        return float(self.curve.thresholds[enough[-1]]) if len(enough) else None


class HeldOut(NamedTuple):
    """One column's answers that have an estimate."""

    rows: Ints
    truth: Bools
    estimates: Floats


def held_out(scope: SheetSlice, confirmed: bool = True) -> dict[int, HeldOut]:
    """Each column's answers with their held-out estimates.

    Without `confirmed`, the answers that only confirm a guess are left out.
    """

    def each(cells: Cells) -> Iterator[HeldOut]:
        answers, hows = cells.said
        checked = (answers != OPEN) & (confirmed | (hows != How.CONFIRMED))
        for said, estimates, own in zip(answers.T, cells.estimates.T, checked.T, strict=True):
            places = np.flatnonzero(own & ~np.isnan(estimates))
            yield HeldOut(
                cells.rows[places].astype(np.int32), said[places] == YES, estimates[places]
            )

    found = scope.by_column(("held out", confirmed), each)
    return dict(zip(scope.columns.tolist(), found, strict=True))


def pooled_line(name: str, columns: Collection[HeldOut]) -> NamedCurve | None:
    """One curve for the answers of all these columns; None with too few yeses or noes."""
    count = sum(len(column.rows) for column in columns)
    step = count // MOST_ANSWERS + 1
    truth = np.concatenate([np.zeros(0, bool), *(column.truth[::step] for column in columns)])
    if min(truth.sum(), (~truth).sum()) < FEWEST:
        return None
    estimates = np.concatenate([column.estimates[::step] for column in columns])
    return NamedCurve(name, precision_recall(truth, estimates), count, step * int(truth.sum()))
