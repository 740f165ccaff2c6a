"""Figures for each attribute or tag. Uses numpy alone."""

import numpy as np

from annotator.common.arrays import Floats
from annotator.labels.records import NO, OPEN, YES
from annotator.labels.views.cells import Cells
from annotator.learn.evaluation.metrics import FEWEST, area_under_roc, precision_recall

FIGURES = ("yes", "no", "by rule", "open", "expected wrong", "AP", "AUC")


def summarise(cells: Cells) -> Floats:
    """A table of columns × `FIGURES`.

    AP and AUC are held-out percentages, and NaN with too few answers.
    """
    counts = cells.answers == YES, cells.answers == NO, cells.ruled, cells.free
    scores = np.full((2, len(cells.columns)), np.nan)
    for place, (answers, estimates) in enumerate(
        zip(cells.answers.T, cells.estimates.T, strict=True)
    ):
        checked = (answers != OPEN) & ~np.isnan(estimates)
        truth = answers[checked] == YES
        estimates = estimates[checked]
        if min(truth.sum(), (~truth).sum()) >= FEWEST:
            precision = precision_recall(truth, estimates).average_precision
            scores[:, place] = 100 * precision, 100 * area_under_roc(truth, estimates)
    return np.stack(
        [*(mask.sum(axis=0) for mask in counts), cells.doubt.sum(axis=0), *scores], axis=1
    )


def figure_text(name: str, value: float) -> str:
    """One of the `FIGURES` as it is shown; empty for NaN."""
    return "" if np.isnan(value) else f"{value:,.{int(name in FIGURES[4:])}f}"
