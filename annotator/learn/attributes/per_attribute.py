"""A logistic regression for each attribute, choosing how far to trust the features."""

from functools import partial

import numpy as np
from scipy.special import expit

from annotator.labels.arrays import Floats, Ints, batches
from annotator.labels.records import OPEN
from annotator.learn.attributes.problem import best_answered, clear_winner
from annotator.learn.logistic import fit_logistic, left_out, log_loss
from annotator.learn.memo import Memo
from annotator.learn.pause import Pause, no_pause

# Prior variances of the features' weights. The first is kept when there are too few answers.
STRENGTHS = (12.0, 3.0, 48.0, 192.0)
ROWS_TO_CHOOSE = 1000
# Most attributes are absent from most items.
PRIOR_LOGIT = -1.5
CONSTANT = 1.5


def design_of(features: Floats, *fixed: Floats) -> tuple[Floats, int]:
    """And how many columns are features. `fixed` are scaled to their prior deviations already."""
    constant = np.full((len(features), 1), CONSTANT, np.float32)
    return np.hstack([features, *fixed, constant], dtype=np.float32), features.shape[1]


class PerAttribute:
    def __init__(self, answers: Ints, design: Floats, width: int, pause: Pause, memo: Memo) -> None:
        self._design = design
        self._width = width
        memo = memo.within("logistic", design)
        losses = np.zeros(len(STRENGTHS))
        for column in best_answered(answers, 8) if width else []:
            own = answers[:, column]
            losses += memo.get(
                ("losses", column), (own.tobytes(),), partial(self._losses, own, pause)
            )
        self.strength = STRENGTHS[clear_winner(losses.tolist())]
        self._weights = dict[int, Floats]()
        self._held_out = list[tuple[Ints, Floats]]()
        for column, own in enumerate(answers.T):
            rows = np.flatnonzero(own != OPEN)
            fit = partial(self._fit, rows, own[rows], self.strength, pause)
            self._weights[column], held_out = memo.get(
                column, (rows, own[rows], self.strength), fit
            )
            self._held_out.append((rows, held_out))
            pause()

    def logits(self, pause: Pause = no_pause) -> Floats:
        """n × L. An answered cell has its logit had it been left out."""
        count, width = self._design.shape
        weights = np.array(list(self._weights.values()), np.float32).reshape(-1, width)
        logits = np.empty((count, len(weights)), np.float32, order="F")
        for rows in batches(count, len(weights)):
            logits[rows] = (weights @ self._design[rows].T).T + PRIOR_LOGIT
            pause()
        for column, (answered, held_out) in enumerate(self._held_out):
            logits[answered, column] = held_out
        return logits

    def probabilities(self, pause: Pause = no_pause) -> Floats:
        return expit(logits := self.logits(pause), out=logits)

    def column_logits(self, place: int, answers: Ints) -> Floats:
        rows = np.flatnonzero(answers != OPEN)
        start = self._weights.get(place)
        weights, held_out = self._fit(rows, answers[rows], self.strength, no_pause, start)
        logits = self._design @ weights + PRIOR_LOGIT
        logits[rows] = held_out
        return logits

    def column(self, place: int, answers: Ints) -> Floats:
        return expit(self.column_logits(place, answers))

    def _losses(self, answers: Ints, pause: Pause) -> list[float]:
        rows = np.flatnonzero(answers != OPEN)
        rows = rows[:: len(rows) // ROWS_TO_CHOOSE + 1]
        fits = (self._fit(rows, answers[rows], strength, pause) for strength in STRENGTHS)
        return [log_loss(held_out, answers[rows]) for _, held_out in fits]

    def _fit(
        self, rows: Ints, truth: Ints, strength: float, pause: Pause, start: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """The weights, and each row's logit had it been left out."""
        scales = np.ones(self._design.shape[1], np.float32)
        scales[: self._width] = strength**0.5
        design = self._design[rows]
        design *= scales
        start = None if start is None else start / scales
        weights, factor = fit_logistic(design, truth, PRIOR_LOGIT, start=start, pause=pause)
        return weights * scales, left_out(design, truth, design @ weights + PRIOR_LOGIT, factor)
