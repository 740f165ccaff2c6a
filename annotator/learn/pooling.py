"""Pools a field's chances with another model's, as far as held-out answers bear that out.

The other model is a tuned encoder, or the model file that the project started from.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE

TUNED_SHARES = np.linspace(0, 0.8, 9)
FEWEST_HELD_OUT = 10
# In log-likelihood: what a field must gain, and the belief that its share is like the others'.
LEAST_GAIN = 1.0
FIRMNESS = 25.0
INHERITED_SHARES = np.linspace(0, 1, 21)
INHERITED_FIRMNESS = 10.0
# Keeps either model from a veto, and one slip from deciding.
FLOOR = 1e-4
SLIP = 0.005


class ChancePair(NamedTuple):
    """Two models' chances for one field, items × options, neither having seen an item's answer."""

    own: Floats
    other: Floats
    """A row of NaN for an item that it cannot judge, and a column for an option that is newer."""

    @classmethod
    def of(cls, own: Floats, other: Floats) -> "ChancePair":
        """A single column is taken as the chance of yes."""
        if own.shape[1] == 1:
            return cls(np.hstack([1 - own, own]), np.hstack([1 - other, other]))
        return cls(own, other)

    def pooled(self, share: float) -> Floats:
        """Their weighted geometric mean. What the other cannot judge stays as it was."""
        chances = self.own.copy()
        known = ~np.isnan(self.other)
        cells = np.ix_(known.any(axis=1), known.any(axis=0))
        if known.any():
            own = chances[cells]
            logits = (1 - share) * np.log(own + 1e-30) + share * np.log(self.other[cells] + FLOOR)
            chances[cells] = softmax(logits, axis=1) * own.sum(axis=1, keepdims=True)
        return chances

    def judged(self, values: Ints) -> Ints:
        """The rows that have an answer, and chances from both."""
        has_both = ~np.isnan(self.other).all(axis=1) & ~np.isnan(self.own).any(axis=1)
        return np.flatnonzero((values != OPEN) & has_both)

    def likelihoods(self, values: Ints, shares: Floats) -> Floats:
        """For each share, the log-likelihood of the answers."""
        rows = self.judged(values)
        judged = ChancePair(self.own[rows], self.other[rows])
        right = [judged.pooled(share)[np.arange(len(rows)), values[rows]] for share in shares]
        return np.log(np.array(right, float) + SLIP).sum(axis=1)

    def gains(self, values: Ints) -> Floats:
        """For each of the `TUNED_SHARES`, what it adds to the log-likelihood of the answers."""
        if len(self.judged(values)) < FEWEST_HELD_OUT:
            return np.zeros(len(TUNED_SHARES))
        likelihoods = self.likelihoods(values, TUNED_SHARES)
        return likelihoods - likelihoods[0]


def fit_shares(gains: list[Floats]) -> list[float]:
    """Each field's share of a tuned encoder, from its `gains`. Zero where it has not helped."""
    # A field that tuning harms says nothing of how far it helps the others.
    total = sum((own.clip(0) for own in gains), np.zeros(len(TUNED_SHARES)))
    usual = TUNED_SHARES[np.argmax(total)]
    best = [int(np.argmax(own - FIRMNESS * (TUNED_SHARES - usual) ** 2)) for own in gains]
    return [
        float(TUNED_SHARES[place]) if own[place] >= LEAST_GAIN else 0.0
        for own, place in zip(gains, best, strict=True)
    ]


def telling_answers(values: Ints) -> int:
    """How many of a field's answers are not its commonest. Only those tell values apart."""
    counts = np.bincount(values[values >= 0], minlength=1)
    return int(counts.sum() - counts.max())


def inherited_share(pair: ChancePair, values: Ints, earlier_examples: int) -> float:
    """An earlier model's share: that of its examples among all, unless answers say otherwise."""
    examples = telling_answers(values[pair.judged(values)])
    usual = (earlier_examples + 1) / (earlier_examples + 1 + examples)
    belief = -INHERITED_FIRMNESS * (INHERITED_SHARES - usual) ** 2
    return float(INHERITED_SHARES[np.argmax(pair.likelihoods(values, INHERITED_SHARES) + belief)])


@dataclass(frozen=True)
class FieldPool:
    """One field's columns in two models' chances, and the second model's share."""

    places: Ints
    other_places: Ints
    """NONE for an option that the other model lacks."""
    share: float

    def apply(self, chances: Floats, others: Floats) -> None:
        """Change `chances` in place."""
        other = np.where(self.other_places == NONE, np.nan, others[:, self.other_places])
        pooled = ChancePair.of(chances[:, self.places], other).pooled(self.share)
        chances[:, self.places] = pooled[:, -len(self.places) :]
