"""Z, the auxiliary labels of Liang et al.: n × L̂, in [0, 1]."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax

from annotator.labels.arrays import Floats, Ints
from annotator.labels.tables import NONE

RIDGE = 1.0
POOLED_CLASSES = 100
RHO = 30.0


class CategoryLabels(NamedTuple):
    z: Floats
    names: Ints
    """The category of each column."""

    def likeliest(self, rejected: Ints) -> tuple[Ints, Floats]:
        """Each item's, and its probability. `rejected` has rows of (item, category) ruled out."""
        if len(self.names) < 2:
            return np.full(len(self.z), NONE), np.zeros(len(self.z), np.float32)
        # Ridge scores are flatter than probabilities.
        scores = self.z**2
        items, columns = np.nonzero(rejected[:, 1:] == self.names)
        scores[rejected[items, 0], columns] = 0
        best = scores.max(axis=1)
        names = np.where(best > 0, self.names[scores.argmax(axis=1)], NONE)
        return names, best / (scores.sum(axis=1) + 0.01)


def from_categories(
    features: Floats, categories: Ints, prior: CategoryLabels | None = None
) -> CategoryLabels:
    """One-hot where a category is given, and predicted by (9) elsewhere.

    `prior` is what is known of the categories without answers; the regression learns its errors.
    """
    given = categories != NONE
    if prior is None:
        names = np.unique(categories[given])
        prior = CategoryLabels(np.zeros((len(categories), len(names)), np.float32), names)
    z = prior.z.copy()
    z[given] = categories[given, None] == prior.names
    if given.any() and not given.all():
        x = np.hstack([features, np.ones((len(features), 1), np.float32)])
        gram = x[given].T @ x[given] + RIDGE * np.eye(x.shape[1])
        weights = solve(gram, x[given].T @ (z - prior.z)[given], assume_a="pos")
        z[~given] = (prior.z[~given] + x[~given] @ weights).clip(0, 1)
    return CategoryLabels(z, prior.names)


def semantic_pooling(posteriors: Floats, classes: int = POOLED_CLASSES) -> Floats:
    """The ImageNet classes that weigh most in this project. A row of zeros stays so."""
    kept = posteriors[:, np.argsort(-posteriors.sum(axis=0), kind="stable")[:classes]]
    return kept / np.maximum(kept.sum(axis=1, keepdims=True), 1e-12)


def semantic_propagation(posteriors: Floats, similarity: Floats, rho: float = RHO) -> Floats:
    """(10). `similarity` is Wu-Palmer's, ImageNet classes × categories."""
    return posteriors @ softmax(rho * similarity**2, axis=1)
