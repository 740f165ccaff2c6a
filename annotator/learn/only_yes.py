"""Estimates for a column that has yeses but hardly any noes.

A classifier would conclude that everything is yes. Here the yeses are compared with a sample of all
rows instead, which gives r(x) = p(x | yes) / p(x), and P(yes | x) = P(yes) · r(x). A typical yes is
sure to be one, so P(yes) is 1 / r there (the idea of Elkan and Noto, 2008).
"""

import numpy as np

from annotator.labels.arrays import Floats, Ints
from annotator.labels.records import NO, YES
from annotator.learn.logistic import fit_logistic

YESES_PER_NO = 8
BACKGROUND = 3.0
SAMPLE = 600
MOST_WITHOUT_NOES = 0.4


def lopsidedness(answers: Ints) -> Floats:
    """Per column: 1 with only yeses, falling to 0 at one no for every eight yeses."""
    yeses = (answers == YES).sum(axis=0)
    noes = (answers == NO).sum(axis=0)
    return np.clip(1 - YESES_PER_NO * noes / np.maximum(yeses, 1), 0, 1) * (yeses > 0)


def only_yes_design(features: Floats, *more: Floats) -> Floats:
    """The columns for `from_yeses`, from `principal_components` and any others."""
    constant = np.ones((len(features), 1))
    return np.hstack([3 * features[:, :128], *more, constant], dtype=np.float32)


def from_yeses(design: Floats, answers: Ints) -> Floats:
    """P(yes) for each row of one column; a yes gets the estimate of a fit that left it out."""
    random = np.random.default_rng(0)
    yeses = random.permutation(np.flatnonzero(answers == YES))
    background = random.permutation(len(answers))[:SAMPLE]
    noes = np.flatnonzero(answers == NO)[:SAMPLE]

    def log_ratios(given: Ints) -> Floats:
        given = given[:SAMPLE]
        rows = np.concatenate([given, noes, background])
        weights = np.ones(len(rows), np.float32)
        weights[-len(background) :] = BACKGROUND * len(given) / len(background)
        truth = np.arange(len(rows)) < len(given)
        logits = design @ fit_logistic(design[rows], truth, -np.log(BACKGROUND), weights)[0]
        return logits - np.log(np.exp(logits[background]).mean())

    ratios = np.exp(log_ratios(yeses))
    for fold in range(min(3, len(yeses))):
        ratios[yeses[fold::3]] = np.exp(
            log_ratios(np.delete(yeses, np.s_[fold::3]))[yeses[fold::3]]
        )
    # Yeses that look like any other row say nothing about how common they are. Noes do.
    most = MOST_WITHOUT_NOES + len(noes) / (len(noes) + 2)
    raw = ratios * min(most, 1 / np.median(ratios[yeses]))
    return raw / np.sqrt(1 + raw**2)
