"""Makes chances come true as often as they say, also where they are close to 0 or 1."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit

from annotator.common.arrays import Floats, Ints

# An answer counts as at least this likely, so that a slip cannot flatten all other chances.
SLIP = 0.003
BEND = 0.15
STRETCH_FIRMNESS = 4.0


def bent(logits: Floats) -> Floats:
    """Large logits made larger: errors thin out faster than the logistic curve says."""
    return logits * (1 + BEND * np.abs(logits))


def fit_stretch(logits: Floats, answers: Ints) -> float:
    """The factor on held-out logits that, once they are `bent`, best explains yeses and noes."""
    towards_answer = np.where(answers, logits, -logits).astype(float)

    def loss(change: float) -> float:
        right = expit(bent(np.exp(change) * towards_answer))
        return float(STRETCH_FIRMNESS * (change + BEND) ** 2 - np.log(right + SLIP).sum())

    return float(np.exp(minimize_scalar(loss, bounds=(-1, 1), options={"xatol": 0.01}).x))
