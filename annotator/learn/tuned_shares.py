"""How far each field follows a tuned encoder: only as far as held-out answers bear it out."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import OPEN

SHARES = np.linspace(0, 0.8, 9)
FEWEST_HELD_OUT = 10
# In log-likelihood: what a field must gain, and the belief that its share is like the others'.
LEAST_GAIN = 1.0
FIRMNESS = 25.0
# Keeps either model from a veto, and one slip from deciding.
FLOOR = 1e-4
SLIP = 0.005


class ChancePair(NamedTuple):
    """Two models' chances for one field, items × options, neither having seen an item's answer."""

    own: Floats
    tuned: Floats
    """A row of NaN for an item that it cannot judge, and a column for an option that is newer."""

    def pooled(self, share: float) -> Floats:
        """Their weighted geometric mean. What the tuned encoder cannot judge stays as it was."""
        chances = self.own.copy()
        known = ~np.isnan(self.tuned)
        cells = np.ix_(known.any(axis=1), known.any(axis=0))
        if known.any():
            own = chances[cells]
            logits = (1 - share) * np.log(own + 1e-30) + share * np.log(self.tuned[cells] + FLOOR)
            chances[cells] = softmax(logits, axis=1) * own.sum(axis=1, keepdims=True)
        return chances

    def gains(self, values: Ints) -> Floats:
        """For each of the `SHARES`, what it adds to the log-likelihood of the answers."""
        rows = np.flatnonzero((values != OPEN) & ~np.isnan(self.tuned).all(axis=1))
        if len(rows) < FEWEST_HELD_OUT:
            return np.zeros(len(SHARES))
        judged = ChancePair(self.own[rows], self.tuned[rows])
        right = [judged.pooled(share)[np.arange(len(rows)), values[rows]] for share in SHARES]
        likelihoods = np.log(np.array(right, float) + SLIP).sum(axis=1)
        return likelihoods - likelihoods[0]


def fit_shares(gains: list[Floats]) -> list[float]:
    """Each field's share, from its `gains`. It is zero where tuning has not helped."""
    # A field that tuning harms says nothing of how far it helps the others.
    usual = SHARES[np.argmax(sum((own.clip(0) for own in gains), np.zeros(len(SHARES))))]
    best = [int(np.argmax(own - FIRMNESS * (SHARES - usual) ** 2)) for own in gains]
    return [
        float(SHARES[place]) if own[place] >= LEAST_GAIN else 0.0
        for own, place in zip(gains, best, strict=True)
    ]
