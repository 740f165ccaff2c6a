"""Compares the open cells with a reference."""

from dataclasses import dataclass

import numpy as np

from annotator.common.arrays import Ints
from annotator.labels.records import OPEN, YES
from annotator.labels.views.cells import Cells
from annotator.learn.evaluation.metrics import area_under_roc, precision_recall


@dataclass(frozen=True)
class Evaluation:
    """How well the open cells agree with a reference.

    The scores are shares from 0 to 1, or None where the cells do not allow one.
    """

    cells: int
    columns: int
    """How many columns have both a yes and a no among those cells. The means are over these."""
    wrong: int
    """How many of those cells the completed matrix has wrong."""
    mAP: float | None
    mAUC: float | None
    F1: float | None
    macro_F1: float | None

    def lines(self) -> list[str]:
        scores = {"mAP": self.mAP, "mAUC": self.mAUC, "F1": self.F1, "macro F1": self.macro_F1}
        shown = [
            f"{name}: {'none' if v is None else f'{100 * v:.1f}'}" for name, v in scores.items()
        ]
        return [
            *shown,
            f"Over the {self.cells:,} open cells alone, of which {self.wrong:,} are wrong.",
            f"The means are over {self.columns:,} columns.",
        ]


def evaluate(cells: Cells, truth: Ints) -> Evaluation:
    """Score the open cells' estimates against `truth`, wherever that has a value."""
    judged = (cells.answers == OPEN) & (truth != OPEN) & ~np.isnan(cells.beliefs)
    yes = judged & (truth == YES)
    guessed = judged & (cells.completed == YES)
    hits = 2 * (yes & guessed).sum(axis=0)
    sizes = yes.sum(axis=0) + guessed.sum(axis=0)
    scores = []
    for column in np.flatnonzero(yes.any(axis=0) & (judged & ~yes).any(axis=0)):
        ranking = yes[judged[:, column], column], cells.beliefs[judged[:, column], column]
        scores.append(
            (
                precision_recall(*ranking).average_precision,
                area_under_roc(*ranking),
                hits[column] / sizes[column],
            )
        )
    precision, area, macro = np.mean(scores, axis=0).tolist() if scores else (None,) * 3
    micro = float(hits.sum() / sizes.sum()) if sizes.any() else None
    wrong = int((yes != guessed).sum())
    return Evaluation(int(judged.sum()), len(scores), wrong, precision, area, micro, macro)
