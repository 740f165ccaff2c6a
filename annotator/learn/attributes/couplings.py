"""Learns, for each attribute, what an item's other answers say about it.

Guided questions pile up on the same doubtful items, so there are many pairs to learn from.
"""

import numpy as np

from annotator.labels.answers import OPEN
from annotator.labels.arrays import Bools, Floats, Ints, padded
from annotator.learn.logistic import fit_logistic, left_out
from annotator.learn.pause import Pause

DEVIATION = 0.5
PARTNERS = 64


class Couplings:
    def __init__(
        self, answers: Ints, logits: Floats, surprises: Floats, free: Bools, pause: Pause
    ) -> None:
        """`surprises` are answers less held-out estimates. `free` says which pairs may couple."""
        answered = (answers != OPEN).astype(np.float32)
        together = (answered.T @ answered) * free
        self._weights = np.zeros(together.shape, np.float32)
        self._held_out = np.zeros(answers.shape, np.float32, order="F")
        for column, counts in enumerate(together):
            partners = np.argsort(-counts, kind="stable")[: min(PARTNERS, np.count_nonzero(counts))]
            if not len(partners):
                continue
            rows = np.flatnonzero(answered[:, column])
            design, truth = DEVIATION * surprises[np.ix_(rows, partners)], answers[rows, column]
            weights, factor = fit_logistic(design, truth, logits[rows, column])
            fitted = logits[rows, column] + design @ weights
            self._weights[partners, column] = DEVIATION * weights
            self._held_out[rows, column] = left_out(design, truth, fitted, factor) - fitted
            pause()

    def shifts(self, answers: Ints, surprises: Floats) -> Floats:
        """What to add to the logits. New attributes come last, and get nothing."""
        known = len(self._weights)
        shifts = surprises[:, :known] @ self._weights
        shifts += self._held_out * (answers[:, :known] != OPEN)
        return padded(shifts, answers.shape, 0)
