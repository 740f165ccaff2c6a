"""The columns that the default's logistic regressions learn from."""

import numpy as np

from annotator.labels.arrays import Floats
from annotator.learn.attributes.per_attribute import design_of
from annotator.learn.attributes.problem import Problem
from annotator.learn.features import kernel_basis
from annotator.learn.pause import Pause

# Prior variances: of a category's own rate, of what like-looking categories share, of box geometry.
OWN = 2.0
SHARED = 20.0
GEOMETRY = 0.03
DAMPING = 0.7


def auxiliary_columns(problem: Problem) -> Floats:
    """Z, transformed so that a plain Gaussian prior gives like-looking categories like rates."""
    z = problem.auxiliary
    looks = (z.T @ problem.features) / np.maximum(z.sum(axis=0), 1)[:, None]
    covariance = SHARED * (looks @ looks.T) + OWN * np.eye(z.shape[1]) * (1 if looks.size else 3)
    return z @ np.linalg.cholesky(covariance).astype(np.float32)


def geometry_columns(boxes: Floats | None, count: int) -> Floats:
    """Size, shape and place, standardised; zero for an item without a box."""
    columns = np.zeros((count, 8), np.float32)
    if boxes is None or not (boxed := ~np.isnan(boxes[:, 0])).any():
        return columns[:, :0]
    x, y, width, height = boxes[boxed].T
    sizes = np.log1p(width), np.log1p(height), np.log1p(width) - np.log1p(height)
    raw = np.stack([*sizes, x <= 0, y <= 0, x + width / 2, y + height / 2, y + height], axis=1)
    columns[boxed] = ((raw - raw.mean(axis=0)) / (raw.std(axis=0) + 1e-6)).clip(-4, 4)
    return columns * GEOMETRY**0.5


def kernel_design(problem: Problem, pause: Pause) -> tuple[Floats, int]:
    # Items of different categories count as less alike. One without features stays at zero.
    damping = DAMPING * problem.auxiliary * problem.features.any(axis=1, keepdims=True)
    basis = kernel_basis(np.hstack([problem.features, damping], dtype=np.float32), pause=pause)
    pause()
    return design_of(basis, auxiliary_columns(problem), geometry_columns(problem.boxes, len(basis)))
