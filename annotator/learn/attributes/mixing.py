"""How the blend joins its two models, and lets attributes help each other.

An attribute's logit is a weighted sum of three terms and a constant:

- the mix of its logistic regression and the transductive model;
- pooling: what related attributes learnt from the features, beyond the category;
- surprises: how far the item's answers to related attributes differ from their estimates.

No term reads a cell's own answer. All arrays of cells are rows × L.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from annotator.common.arrays import Bools, Floats, Ints, with_constant
from annotator.common.tasks import checkpoint
from annotator.labels.records import OPEN
from annotator.learn.logistic import fit_logistic, log_loss
from annotator.learn.validation import clear_winner

# The transductive model's share of the mix. The first is kept unless another clearly wins.
SHARES = (0.15, 0.5, 0.85)
# For the weights of the three terms and the constant.
PRIOR_MEANS = np.array([1.0, 0.4, 1.0, 0.0], np.float32)
PRIOR_DEVIATIONS = np.array([0.15, 0.15, 0.4, 0.2], np.float32)


class Evidence(NamedTuple):
    """What the terms are made from, for some items."""

    logistic: Floats
    transductive: Floats
    """Both are logits, held out where a cell is answered."""
    auxiliary: Floats
    answers: Ints


@dataclass(frozen=True)
class Mixing:
    """The fitted weights that turn `Evidence` into logits."""

    share: float
    """The transductive model's share of the mix."""
    by_category: Floats
    """(L̂ + 1) × L: the logistic logits as far as Z and a constant explain them."""
    pooling: Floats
    related: Floats
    """Both L × L: how much each attribute counts for each other, in pooling and in surprises."""
    weights: Floats = field(default_factory=PRIOR_MEANS.copy)

    def surprises(self, evidence: Evidence) -> Floats:
        """Answers less their estimates; zero for open cells."""
        estimates = expit(_mixed(evidence, self.share))
        return np.where(evidence.answers == OPEN, 0, evidence.answers - estimates)

    def terms(self, evidence: Evidence, surprises: Floats) -> list[Floats]:
        """The three terms before weighting: the mix, pooling and surprises."""
        explained = with_constant(evidence.auxiliary) @ self.by_category
        pooled = (evidence.logistic - explained) @ self.pooling
        return [_mixed(evidence, self.share), pooled, surprises @ self.related]

    def logits(self, evidence: Evidence, surprises: Floats) -> Floats:
        logits = self.weights[-1]
        for weight, term in zip(self.weights[:-1], self.terms(evidence, surprises), strict=True):
            logits = logits + weight * term
        return logits


def fit_mixing(evidence: Evidence, untied: Bools) -> Mixing:
    """Fit a `Mixing`. `untied` is L × L, and false for attributes that a rule ties together."""
    checkpoint()
    share = _choose_share(evidence)
    checkpoint()
    estimates = expit(_mixed(evidence, share))
    z = with_constant(evidence.auxiliary)
    gram = (z.T @ z).astype(np.float64) + 0.01 * np.eye(z.shape[1])
    inverse = np.linalg.inv(gram).astype(np.float32)
    usual = z @ (inverse @ (z.T @ estimates))
    checkpoint()
    alike = np.maximum(_correlations(estimates), 0) ** 2
    checkpoint()
    mixing = Mixing(
        share,
        by_category=inverse @ (z.T @ evidence.logistic),
        pooling=alike / (alike.sum(axis=0) + 1),
        related=_correlations(estimates - usual) * untied,
    )
    checkpoint()
    return replace(mixing, weights=_fit_weights(mixing, evidence))


def _choose_share(evidence: Evidence) -> float:
    answered = evidence.answers != OPEN
    logistic = evidence.logistic[answered]
    towards = evidence.transductive[answered] - logistic
    losses = [log_loss(logistic + share * towards, evidence.answers[answered]) for share in SHARES]
    return SHARES[clear_winner(losses)]


def _fit_weights(mixing: Mixing, evidence: Evidence) -> Floats:
    """The terms' weights, moved from the prior as far as the held-out answers insist."""
    answered = evidence.answers != OPEN
    truth = evidence.answers[answered]
    surprises = mixing.surprises(evidence)
    checkpoint()
    terms = [term[answered] for term in mixing.terms(evidence, surprises)]
    checkpoint()
    columns = np.stack([*terms, np.ones(len(truth), np.float32)], axis=1)
    change, _ = fit_logistic(
        columns * PRIOR_DEVIATIONS, truth, offset=columns @ PRIOR_MEANS, tolerance=1e-3
    )
    return PRIOR_MEANS + change * PRIOR_DEVIATIONS


def _mixed(evidence: Evidence, share: float) -> Floats:
    return evidence.logistic + np.float32(share) * (evidence.transductive - evidence.logistic)


def _correlations(values: Floats) -> Floats:
    """Correlations between different columns. Those that hardly vary correlate with nothing."""
    centred = values - values.mean(axis=0)
    covariance = centred.T @ centred / len(values)
    deviation = np.sqrt(np.diag(covariance) + 1e-5)
    np.fill_diagonal(covariance, 0)
    return covariance / deviation / deviation[:, None]
