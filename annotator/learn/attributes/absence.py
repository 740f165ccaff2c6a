"""Allows that an attribute may never occur in a kind of item, as wings on cars.

A Gaussian prior cannot say "never", and its small doubts add up over many cells. Here a pair of
kind and attribute is either absent or has a Beta-distributed rate. The prior is fitted by marginal
likelihood, which does not depend on how the questions were chosen.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csc_array
from scipy.special import betaln, expit, logit

from annotator.common.arrays import Floats, Ints, batches
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN, YES

# Log-odds of occurring, their slope on occurring in like kinds, and the Beta's two logarithms.
PRIOR = np.array([1.5, 1.0, -0.3, 0.3])
PRIOR_WEIGHT = 2.0
SHARPNESS = 4.0
# With this many noes in a pair, the correction has half its strength.
HALF_TRUST_NOES = 1.5
# The share of a shift that is the pair's own. The attribute's share keeps its kinds in order.
PAIR_SHARE = 0.4


class Absence:
    """Lowers the estimates of an attribute in kinds of item where it has had only noes.

    Fits its prior on construction. `kinds` has a number from 0 for each item.
    """

    def __init__(self, answers: Ints, kinds: Ints, features: Floats) -> None:
        self._kinds = kinds
        count = len(kinds)
        # By column, so that products read the items in order.
        self._members = csc_array((np.ones(count, np.float32), (kinds, np.arange(count))))
        looks = self._members @ features
        looks /= np.maximum(np.linalg.norm(looks, axis=1, keepdims=True), 1e-6)
        self._alike = np.exp(SHARPNESS * looks @ looks.T)
        np.fill_diagonal(self._alike, 0)
        self._sizes = np.bincount(kinds)[:, None]
        parts = [np.zeros((3, len(looks), 0))]
        for columns in batches(answers.shape[1], count):
            checkpoint()
            parts.append(np.array(self._evidence(answers[:, columns])))
        yeses, counts, nearby = np.concatenate(parts, axis=2)
        yeses = yeses[counts > 0]
        nearby = nearby[counts > 0]
        counts = counts[counts > 0]

        def loss(values: Floats) -> float:
            occurs = expit(values[0] + values[1] * nearby)
            a, b = np.exp(values[2:])
            slab = betaln(a + yeses, b + counts - yeses) - betaln(a, b) + np.log(occurs)
            likelihood = np.where(yeses > 0, slab, np.log(1 - occurs + np.exp(slab)))
            return float(PRIOR_WEIGHT * np.square(values - PRIOR).sum() - likelihood.sum())

        self._prior = minimize(loss, PRIOR, bounds=[(-5, 5)] * len(PRIOR)).x

    @property
    def kind_count(self) -> int:
        return len(self._sizes)

    def shifts(self, answers: Ints, probabilities: Floats) -> tuple[Floats, Floats]:
        """What to add to the logits of some attributes, given their answers and estimates.

        Returns the shifts of the items' cells, and kinds × attributes for items with no answers.
        A cell's own yes does not count towards its shift.
        """
        yeses, counts, nearby = self._evidence(answers)
        noes = counts - yeses
        a, b = np.exp(self._prior[2:])
        log_odds = self._prior[0] + self._prior[1] * nearby + betaln(a, b + noes) - betaln(a, b)
        rate = expit(log_odds) * a / (a + b + noes)
        trust = noes / (noes + HALF_TRUST_NOES)
        mean = (self._members @ probabilities / np.maximum(self._sizes, 1)).clip(1e-9, 0.999)
        weights = self._sizes * trust * (yeses == 0)
        ratio = ((weights * rate).sum(axis=0) + 1e-3) / ((weights * mean).sum(axis=0) + 1e-3)
        shifts = PAIR_SHARE * (logit(rate) - logit(mean)) + (1 - PAIR_SHARE) * np.log(ratio)
        by_kind = (trust * np.minimum(shifts, 0)).astype(np.float32)
        no_other_yes = yeses.astype(np.int32)[self._kinds] == (answers == YES)
        return by_kind[self._kinds] * no_other_yes, by_kind * (yeses == 0)

    def _evidence(self, answers: Ints) -> tuple[Floats, Floats, Floats]:
        """kinds × attributes: yeses, answers, and the log share of like kinds that have a yes."""
        yeses = (self._members @ (answers == YES)).astype(np.float64)
        counts = (self._members @ (answers != OPEN)).astype(np.float64)
        share = (self._alike @ (yeses > 0) + 0.5) / (self._alike @ (counts > 0) + 1)
        return yeses, counts, np.log(share + 0.02)
