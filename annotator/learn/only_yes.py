"""Estimates for a column that has yeses but hardly any noes.

A classifier would conclude that everything is yes. Here the yeses are compared with a sample of all
rows instead, which gives r(x) = p(x | yes) / p(x), and P(yes | x) = P(yes) · r(x). A typical yes is
sure to be one, so P(yes) is 1 / r there (the idea of Elkan and Noto, 2008).
"""

from dataclasses import dataclass

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.labels.records import NO, YES
from annotator.learn.logistic import fit_logistic

YESES_PER_NO = 8
BACKGROUND = 3.0
SAMPLE = 600
MOST_WITHOUT_NOES = 0.4


def lopsidedness(answers: Ints) -> Floats:
    """How far each column lacks noes: 1 with only yeses, and 0 at one no for every eight yeses."""
    yeses = (answers == YES).sum(axis=0)
    noes = (answers == NO).sum(axis=0)
    return np.clip(1 - YESES_PER_NO * noes / np.maximum(yeses, 1), 0, 1) * (yeses > 0)


def only_yes_design(features: Floats, *more: Floats) -> Floats:
    """The columns for `fit_only_yes`, from `PrincipalAxes` and any others."""
    constant = np.ones((len(features), 1))
    return np.hstack([3 * features[:, :128], *more, constant], dtype=np.float32)


@dataclass(frozen=True)
class OnlyYesModel:
    """One column's model, fitted by comparing its yeses with a sample of all rows."""

    weights: Floats
    log_mean: float
    """Taken from the logits, so that the ratios average 1."""
    rate: float
    """P(yes)."""
    distinctness: float
    """The ratio of a typical yes that was held out: 1 if yeses look like any other row."""

    def predict(self, design: Floats) -> Floats:
        return _probabilities(np.exp(design @ self.weights - self.log_mean), self.rate)


def fit_only_yes(design: Floats, answers: Ints) -> tuple[OnlyYesModel, Floats]:
    """Fit one column. Returns the model and each row's P(yes), held out for those that are yes."""
    random = np.random.default_rng(0)
    yeses = random.permutation(np.flatnonzero(answers == YES))
    background = random.permutation(len(answers))[:SAMPLE]
    noes = np.flatnonzero(answers == NO)[:SAMPLE]

    def fit(given: Ints) -> tuple[Floats, float, Floats]:
        """The weights, the log of the background's mean odds, and each row's ratio."""
        given = given[:SAMPLE]
        rows = np.concatenate([given, noes, background])
        emphasis = np.ones(len(rows), np.float32)
        emphasis[-len(background) :] = BACKGROUND * len(given) / len(background)
        truth = np.arange(len(rows)) < len(given)
        weights, _ = fit_logistic(design[rows], truth, -np.log(BACKGROUND), emphasis)
        logits = design @ weights
        log_mean = np.log(np.exp(logits[background]).mean())
        return weights, log_mean, np.exp(logits - log_mean)

    weights, log_mean, ratios = fit(yeses)
    for fold in range(min(3, len(yeses))):
        hidden = yeses[fold::3]
        ratios[hidden] = fit(np.delete(yeses, np.s_[fold::3]))[2][hidden]
    # Yeses that look like any other row say nothing about how common they are. Noes do.
    most = MOST_WITHOUT_NOES + len(noes) / (len(noes) + 2)
    distinctness = float(np.median(ratios[yeses]))
    rate = min(most, 1 / distinctness)
    return OnlyYesModel(weights, log_mean, rate, distinctness), _probabilities(ratios, rate)


def _probabilities(ratios: Floats, rate: float) -> Floats:
    raw = ratios * rate
    return raw / np.sqrt(1 + raw**2)
