"""A ridge regression on a choice's options, with exact leave-one-out scores.

minimise  ‖(X·s)W + m − Y‖² + λ‖W‖²

Y is one-hot, m holds the options' rates, and s scales each column to its prior. Scores become
chances by a softmax, whose sharpness is fitted to the left-out scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from annotator.common.arrays import Floats, Ints, with_constant
from annotator.learn.calibration import SLIP, bent
from annotator.learn.validation import examples

PENALTY = 0.4
# More answers than this add little to a linear model, and would slow the refit after a tick.
MOST_EXAMPLES = 10_000
MOST_CALIBRATED = 2000
USUAL_SHARPNESS = 6.5
# The number of answers at which the usual sharpness is halved: a handful prove little.
ANSWERS_FOR_HALF = 5
SHARPNESS_FIRMNESS = 4.0
# Between a few options, errors thin out faster than a softmax says. Among many, odd ones linger.
FEW_OPTIONS = 3
LINGERING_SHARE = 0.2
LINGERING_SHARPNESS = 0.5
# The belief in a usual share, counted as squared differences between two models.
SHARE_FIRMNESS = 3.0


@dataclass(frozen=True)
class Columns:
    """What is learnt from, as blocks that are never joined, since they may be very long."""

    blocks: tuple[Floats, ...]
    scales: Floats
    """For each column of the blocks. Zero leaves a column out."""

    def at(self, rows: Ints) -> Floats:
        """Some rows, scaled, with a constant."""
        return with_constant(np.hstack([block[rows] for block in self.blocks]) * self.scales)


@dataclass(frozen=True)
class OptionScores:
    """A fitted regression. An option's score is much like its chance, but may stray past 0 or 1."""

    weights: Floats
    """Unscaled columns × options."""
    intercepts: Floats

    def of(self, blocks: Sequence[Floats]) -> Floats:
        ends = np.cumsum([block.shape[1] for block in blocks])
        scores = np.tile(self.intercepts, (len(blocks[0]), 1))
        for block, weights in zip(blocks, np.split(self.weights, ends[:-1]), strict=True):
            scores += block @ weights
        return scores


def fit_options(columns: Columns, values: Ints, count: int) -> tuple[OptionScores, Floats]:
    """The regression, and every item's scores. An answered item's are held out."""
    rows = examples(values, MOST_EXAMPLES)
    design = columns.at(rows)
    truth = (values[rows, None] == np.arange(count)).astype(np.float32)
    rates = (truth.sum(axis=0) + 1) / (len(rows) + count)
    gram = design.T @ design
    gram.flat[:: len(gram) + 1] += PENALTY
    factor = cho_factor(gram, lower=True, check_finite=False)
    solved = cho_solve(factor, design.T @ (truth - rates), check_finite=False)
    model = OptionScores(solved[:-1] * columns.scales[:, None], solved[-1] + rates)
    scores = model.of(columns.blocks)
    whitened = solve_triangular(factor[0], design.T, lower=True, check_finite=False)
    leverage = np.einsum("ij,ij->j", whitened, whitened)
    scores[rows] = truth - (truth - scores[rows]) / np.maximum(1 - leverage, 1e-3)[:, None]
    return model, scores


def fit_sharpness(scores: Floats, offsets: Floats | None, values: Ints) -> float:
    """The factor that makes held-out scores the best logits; near the usual with few answers."""
    rows = examples(values, MOST_CALIBRATED)
    held_out = scores[rows]
    added = None if offsets is None else offsets[rows]
    usual = USUAL_SHARPNESS * len(rows) / (len(rows) + ANSWERS_FOR_HALF)

    def loss(change: float) -> float:
        chances = as_chances(held_out, added, usual * np.exp(change))
        right = chances[np.arange(len(rows)), values[rows]]
        return float(SHARPNESS_FIRMNESS * change**2 - np.log(right + SLIP, dtype=float).sum())

    best = minimize_scalar(loss, bounds=(-2.5, 1.5), options={"xatol": 0.01})
    return usual * float(np.exp(best.x))


def as_chances(scores: Floats, offsets: Floats | None, sharpness: float) -> Floats:
    logits = np.float32(sharpness) * scores
    if offsets is not None:
        logits += offsets
    if scores.shape[1] <= FEW_OPTIONS:
        return softmax(-bent(logits.max(axis=1, keepdims=True) - logits), axis=1)
    lingering = softmax(LINGERING_SHARPNESS * logits, axis=1)
    return LINGERING_SHARE * lingering + (1 - LINGERING_SHARE) * softmax(logits, axis=1)


def fit_share(scores: Floats, others: Floats, values: Ints, usual: float) -> float:
    """How far to move from held-out scores to another model's, by least squares; from 0 to 1."""
    rows = examples(values, MOST_CALIBRATED)
    towards = others[rows] - scores[rows]
    errors = (values[rows, None] == np.arange(scores.shape[1])) - scores[rows]
    best = (towards * errors).sum() + SHARE_FIRMNESS * usual
    return float(np.clip(best / (np.square(towards).sum() + SHARE_FIRMNESS), 0, 1))
