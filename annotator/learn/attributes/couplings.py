"""Learns, for each attribute, what an item's other answers say about it.

Guided questions pile up on the same doubtful items, so there are many pairs to learn from.
"""

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN
from annotator.learn.logistic import fit_logistic, left_out

DEVIATION = 0.5
PARTNERS = 64


class Couplings:
    """A regression for each attribute on the surprises in an item's other answers."""

    def __init__(self, answers: Ints, logits: Floats, surprises: Floats, free: Bools) -> None:
        """`surprises` are answers less held-out estimates. `free` says which pairs may couple."""
        answered = (answers != OPEN).astype(np.float32)
        together = (answered.T @ answered) * free
        self.weights = np.zeros(together.shape, np.float32)
        """From an item's surprises to what is added to its logits."""
        self.held_out = np.zeros(answers.shape, np.float32, order="F")
        """What to add besides on the answered cells, to keep them held out."""
        for column, counts in enumerate(together):
            partners = np.argsort(-counts, kind="stable")[: min(PARTNERS, np.count_nonzero(counts))]
            if not len(partners):
                continue
            rows = np.flatnonzero(answered[:, column])
            design = DEVIATION * surprises[np.ix_(rows, partners)]
            truth = answers[rows, column]
            weights, factor = fit_logistic(design, truth, logits[rows, column])
            fitted = logits[rows, column] + design @ weights
            self.weights[partners, column] = DEVIATION * weights
            self.held_out[rows, column] = left_out(design, truth, fitted, factor) - fitted
            checkpoint()
