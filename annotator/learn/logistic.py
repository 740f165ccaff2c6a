"""Logistic regression with a Gaussian prior, by Newton's method.

scikit-learn's has no prior mean and no offset, and refuses a single class, which is the usual state
after the first few ticks.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.special import expit

from annotator.common.arrays import Floats
from annotator.common.tasks import checkpoint

MAX_STEPS = 40
# A full step can overshoot and diverge where the classes are separable.
LONGEST_STEP = 3.0


def fit_logistic(
    design: Floats,
    truth: Floats,
    offset: Floats | float = 0.0,
    weights: Floats | float = 1.0,
    tolerance: float = 0.1,
    start: Floats | None = None,
) -> tuple[Floats, Floats]:
    """Minimise Σ weight · logloss(offset + design · w) + ‖w‖² / 2.

    Scale a column to loosen its prior. Returns w, and the Hessian's lower Cholesky factor.
    """
    w = np.zeros(design.shape[1], design.dtype) if start is None else start.copy()
    logits = design @ w + offset
    for _ in range(MAX_STEPS):
        checkpoint()
        p = expit(logits)
        scaled = design * np.sqrt(weights * p * (1 - p), dtype=design.dtype)[:, None]
        hessian = scaled.T @ scaled
        hessian.flat[:: len(w) + 1] += 1
        factor = cho_factor(hessian, lower=True, check_finite=False)
        gradient = design.T @ (weights * (truth - p)).astype(design.dtype) - w
        step = cho_solve(factor, gradient, check_finite=False)
        moved = design @ step
        longest = np.abs(moved).max(initial=0)
        share = LONGEST_STEP / max(longest, LONGEST_STEP)
        w += share * step
        logits += share * moved
        if longest < tolerance:
            break
    return w, factor[0]


def left_out(design: Floats, truth: Floats, logits: Floats, factor: Floats) -> Floats:
    """Each row's logit had it been left out, by one Newton step from the full fit."""
    variance = (solve_triangular(factor, design.T, lower=True, check_finite=False) ** 2).sum(axis=0)
    p = expit(logits)
    return logits - variance * (truth - p) / np.maximum(1 - variance * p * (1 - p), 1e-3)


class PlattScale(NamedTuple):
    """A line that turns scores into logits."""

    slope: float
    intercept: float

    def apply(self, scores: Floats) -> Floats:
        return self.slope * scores + self.intercept


def fit_scale(scores: Floats, truth: Floats, slope: float) -> PlattScale:
    """Platt scaling that starts from a given slope, and leaves it only as the data insist."""
    spread = np.array([slope / 4, 1.0])
    design = np.stack([scores, np.ones(len(scores))], axis=1) * spread
    change = fit_logistic(design, truth, slope * scores, tolerance=1e-3)[0] * spread
    # Chance in a few held-out answers must not flatten or reverse the ranking.
    if change[0] < -0.75 * slope:
        slope /= 4
        shift = fit_logistic(design[:, 1:], truth, slope * scores, tolerance=1e-3)[0]
        return PlattScale(slope, float(shift[0]))
    return PlattScale(slope + float(change[0]), float(change[1]))


def log_loss(logits: Floats, truth: Floats) -> float:
    return float(np.logaddexp(0, np.where(truth, -logits, logits)).sum())
