"""Precision-recall curves: of answers that a model has not seen, and of the open cells."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import OPEN, YES, How
from annotator.labels.views.cells import Cells
from annotator.labels.views.sheet_slice import SheetSlice
from annotator.learn.evaluation.metrics import FEWEST, Curve, precision_recall
from annotator.learn.quality.assessment import Quality

POINTS = 300
MARKS = 3
# Of more answers than this, an even sample draws the same curve.
MOST_ANSWERS = 500_000
# The open cells are counted in bins that start at these chances, the highest first.
BIN_STARTS = np.append(1 / (1 + np.exp(np.linspace(-9, 9, POINTS))), 0)


class NamedCurve(NamedTuple):
    """A precision-recall curve, with its name and the counts of answers and yeses behind it."""

    name: str
    curve: Curve
    answers: int
    yeses: int
    is_expected: bool = False
    """Whether it is of open cells, and so rests on chances and not on answers."""

    @property
    def caption(self) -> str:
        score = 100 * self.curve.average_precision
        return (
            f"{self.name} (AP about {score:.0f})"
            if self.is_expected
            else f"{self.name} (AP {score:.1f})"
        )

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


def _open_bins(cells: Cells) -> Iterator[Floats]:
    """For each column, by bin: its open cells, the guessed yeses, and the sum of the chances."""
    is_guessed = cells.free & ~np.isnan(cells.estimates)
    for own, chances, guesses in zip(
        is_guessed.T, cells.estimates.T, cells.completed.T, strict=True
    ):
        bins = np.searchsorted(-BIN_STARTS, -chances[own])
        weights = None, guesses[own], chances[own]
        yield np.array([np.bincount(bins, each, len(BIN_STARTS)) for each in weights])


def open_line(
    name: str, scope: SheetSlice, quality: Quality, terms: Collection[int]
) -> NamedCurve | None:
    """The curve that some terms' open cells should have, by chances that checks have corrected."""
    by_term = dict(zip(scope.columns.tolist(), scope.by_column("open", _open_bins), strict=True))
    cells = np.zeros(len(BIN_STARTS))
    yeses = np.zeros(len(BIN_STARTS))
    for term in terms:
        field = scope.labels.fields.get(term)
        correction = quality.correction(scope.what, field.key if field else term)
        if correction.is_exported:
            counts, guessed, chances = by_term[term]
            cells += counts
            yeses += (guessed + correction.error_ratio * (chances - guessed)).clip(0, counts)
    if min(yeses.sum(), (cells - yeses).sum()) < FEWEST:
        return None
    filled = cells > 0
    hits = np.cumsum(yeses[filled])
    curve = Curve(hits / hits[-1], hits / np.cumsum(cells[filled]), BIN_STARTS[filled])
    return NamedCurve(name, curve, int(cells.sum()), round(hits[-1]), is_expected=True)
