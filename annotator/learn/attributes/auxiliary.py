"""Z, the auxiliary labels of Liang et al.: n × L̂, in [0, 1]."""

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax

from annotator.labels.arrays import Floats, Ints
from annotator.labels.tables import NONE

RIDGE = 1.0
POOLED_CLASSES = 100
RHO = 30.0


def from_categories(
    features: Floats, categories: Ints, names: Ints | None = None, prior: Floats | None = None
) -> tuple[Floats, Ints]:
    """One-hot where a category is given and predicted by (9) elsewhere; and each item's likeliest.

    `prior` is n × `names`, what is known of the categories without answers; the regression then
    learns its errors. The likeliest is NONE where there is nothing to go by.
    """
    given = categories != NONE
    if prior is None or names is None:
        names = np.unique(categories[given])
        prior = np.zeros((len(categories), len(names)), np.float32)
    z = prior.copy()
    z[given] = categories[given, None] == names
    if given.any() and not given.all():
        x = np.hstack([features, np.ones((len(features), 1), np.float32)])
        gram = x[given].T @ x[given] + RIDGE * np.eye(x.shape[1])
        weights = solve(gram, x[given].T @ (z - prior)[given], assume_a="pos")
        z[~given] = (prior[~given] + x[~given] @ weights).clip(0, 1)
    if len(names) < 2:
        return z, categories
    informed = features.any(axis=1) | prior.any(axis=1)
    return z, np.where(given | ~informed, categories, names[z.argmax(axis=1)])


def semantic_pooling(posteriors: Floats, classes: int = POOLED_CLASSES) -> Floats:
    """The ImageNet classes that weigh most in this project. A row of zeros stays so."""
    kept = posteriors[:, np.argsort(-posteriors.sum(axis=0), kind="stable")[:classes]]
    return kept / np.maximum(kept.sum(axis=1, keepdims=True), 1e-12)


def semantic_propagation(posteriors: Floats, similarity: Floats, rho: float = RHO) -> Floats:
    """(10). `similarity` is Wu-Palmer's, ImageNet classes × categories."""
    return posteriors @ softmax(rho * similarity**2, axis=1)
