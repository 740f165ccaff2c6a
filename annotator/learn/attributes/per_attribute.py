"""A logistic regression for each attribute, choosing how far to trust the features."""

import numpy as np
from scipy.special import expit

from annotator.labels.answers import OPEN
from annotator.labels.arrays import Floats, Ints, padded
from annotator.learn.attributes.problem import best_answered, clear_winner
from annotator.learn.logistic import fit_logistic, left_out, log_loss
from annotator.learn.pause import Pause, no_pause

# Prior variances of the features' weights. The first is kept when there are too few answers.
STRENGTHS = (12.0, 3.0, 48.0, 192.0)
ROWS_TO_CHOOSE = 1000
# Most attributes are absent from most items.
PRIOR_LOGIT = -1.5
CONSTANT = 1.5


class PerAttribute:
    def __init__(
        self, answers: Ints, features: Floats, fixed: Floats, pause: Pause = no_pause
    ) -> None:
        """`fixed` are further columns, scaled to their prior deviations already."""
        constant = np.full((len(answers), 1), CONSTANT, np.float32)
        self.design = np.hstack([features, fixed, constant], dtype=np.float32)
        self.strength = self._choose_strength(answers, features.shape[1], pause)
        self.design[:, : features.shape[1]] *= self.strength**0.5
        self.logits = np.zeros(answers.shape, np.float32, order="F")
        for column in range(answers.shape[1]):
            self.refit(answers, np.array([column]))
            pause()

    def refit(self, answers: Ints, columns: Ints) -> None:
        self.logits = padded(self.logits, answers.shape, 0)
        for column in columns:
            rows = np.flatnonzero(answers[:, column] != OPEN)
            weights, held_out = _fit(self.design[rows], answers[rows, column])
            self.logits[:, column] = self.design @ weights + PRIOR_LOGIT
            self.logits[rows, column] = held_out

    def probabilities(self) -> Floats:
        return expit(self.logits)

    def _choose_strength(self, answers: Ints, width: int, pause: Pause) -> float:
        losses = [0.0] * len(STRENGTHS)
        for column in best_answered(answers, 8) if width else []:
            rows = np.flatnonzero(answers[:, column] != OPEN)
            rows = rows[:: len(rows) // ROWS_TO_CHOOSE + 1]
            for index, strength in enumerate(STRENGTHS):
                design, truth = self.design[rows], answers[rows, column]
                design[:, :width] *= strength**0.5
                losses[index] += log_loss(_fit(design, truth)[1], truth)
                pause()
        return STRENGTHS[clear_winner(losses)]


def _fit(design: Floats, truth: Ints) -> tuple[Floats, Floats]:
    """The weights, and each row's logit had it been left out."""
    weights, factor = fit_logistic(design, truth, PRIOR_LOGIT)
    return weights, left_out(design, truth, design @ weights + PRIOR_LOGIT, factor)
