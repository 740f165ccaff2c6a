"""Figures for each field or tag. Uses numpy alone."""

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.field_cells import AnyCells, FieldCells
from annotator.learn.evaluation.metrics import FEWEST, area_under_roc, precision_recall

COUNTS = ("answered", "yes", "no", "by rule", "open")
FIGURES = (*COUNTS, "expected wrong", "accuracy", "commonest", "AP", "AUC")


def summarise(cells: AnyCells) -> Floats:
    """A table of fields or tags × `FIGURES`.

    Accuracy, AP and AUC are held-out percentages, and NaN with too few answers. A choice's AP and
    AUC are the means over its options. "commonest" is the accuracy of always guessing the
    commonest answer.
    """
    answered = cells.answers != OPEN
    counts = answered, cells.answers == YES, cells.answers == NO, cells.ruled, cells.free
    figures = np.full((len(cells.columns), len(FIGURES)), np.nan)
    figures[:, : len(COUNTS)] = np.stack([mask.sum(axis=0) for mask in counts], axis=1)
    figures[:, len(COUNTS)] = cells.doubt.sum(axis=0)
    chances = cells.shown_chance
    for place, answers in enumerate(cells.answers.T):
        rows = np.flatnonzero(answered[:, place])
        if isinstance(cells, FieldCells) and cells.fields[place].is_choice:
            estimates = cells.choice(place).estimates[rows]
            truth = answers[rows, None] == np.arange(estimates.shape[1])
            figures[place, [FIGURES.index("yes"), FIGURES.index("no")]] = np.nan
        else:
            estimates = chances[rows, place, None]
            truth = answers[rows, None] == YES
        figures[place, -2:] = _ranking_scores(truth, estimates)
        if isinstance(cells, FieldCells):
            figures[place, FIGURES.index("accuracy")] = _accuracy(
                answers[rows], cells.held_out(place)[rows]
            )
            commonest = np.full(len(rows), np.bincount(answers[rows], minlength=1).argmax())
            figures[place, FIGURES.index("commonest")] = _accuracy(answers[rows], commonest)
    return figures


def _accuracy(answers: Ints, guesses: Ints) -> float:
    right = (answers == guesses)[guesses != OPEN]
    return 100 * float(right.mean()) if len(right) >= 2 * FEWEST else np.nan


def _ranking_scores(truth: Bools, estimates: Floats) -> Floats:
    """Mean AP and AUC, over the columns that have enough yeses and noes."""
    scores = []
    for said, chances in zip(truth.T, estimates.T, strict=True):
        said = said[~np.isnan(chances)]
        chances = chances[~np.isnan(chances)]
        if min(said.sum(), (~said).sum()) >= FEWEST:
            precision = precision_recall(said, chances).average_precision
            scores.append([precision, area_under_roc(said, chances)])
    return 100 * np.mean(scores, axis=0) if scores else np.full(2, np.nan)


def figure_text(name: str, value: float) -> str:
    """One of the `FIGURES` as it is shown; empty for NaN."""
    return "" if np.isnan(value) else f"{value:,.{int(name not in COUNTS)}f}"
