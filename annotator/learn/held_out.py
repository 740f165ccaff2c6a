"""Precision-recall curves of answers, each predicted by a model that has not seen it."""

from typing import NamedTuple

import numpy as np

from annotator.labels.answers import OPEN, YES
from annotator.labels.arrays import Floats, Ints
from annotator.learn.metrics import FEWEST, Curve, precision_recall

POINTS = 300


class Line(NamedTuple):
    name: str
    curve: Curve
    answers: int
    yeses: int

    @property
    def caption(self) -> str:
        return f"AP {100 * self.curve.average_precision:.1f} {self.name} ({self.answers:,} answers)"

    def steps(self) -> tuple[Floats, Floats]:
        """Recall and precision, at few enough points to draw."""
        recall, precision, _ = self.curve
        keep = np.linspace(0, len(recall) - 1, POINTS).astype(int)
        # Also evenly in recall, since most of the distinct scores lie at its very end.
        keep = np.union1d(keep, np.searchsorted(recall, np.linspace(0, 1, POINTS)))
        return np.append(0, recall[keep].repeat(2)[:-1]), precision[keep].repeat(2)

    def place_of(self, threshold: float) -> int:
        """The point of the curve that a cut gives; -1 if it lets nothing through."""
        return int(np.count_nonzero(self.curve.thresholds >= threshold)) - 1

    def answers_from(self, threshold: float) -> int:
        """How many lie at or above one of the curve's thresholds."""
        recall, precision, _ = (values[self.place_of(threshold)] for values in self.curve)
        return round(self.yeses * recall / max(precision, 1e-9))

    def cut_for(self, precision: float) -> float | None:
        """The lowest that reaches a precision."""
        enough = np.flatnonzero(self.curve.precision >= precision)
        return float(self.curve.thresholds[enough[-1]]) if len(enough) else None


def held_out_line(name: str, answers: Ints, estimates: Floats) -> Line | None:
    """None with too few yeses or noes."""
    checked = (answers != OPEN) & ~np.isnan(estimates)
    truth = answers[checked] == YES
    if min(truth.sum(), (~truth).sum()) < FEWEST:
        return None
    return Line(name, precision_recall(truth, estimates[checked]), len(truth), int(truth.sum()))
