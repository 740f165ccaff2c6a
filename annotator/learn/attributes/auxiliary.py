"""Z, the auxiliary labels of Liang et al.: n × L̂, in [0, 1]."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax

from annotator.common.arrays import Floats, Ints, with_constant
from annotator.labels.tables import NONE

RIDGE = 1.0
POOLED_CLASSES = 100
RHO = 30.0
ROWS_WHEN_ALL_GIVEN = 20_000


class CategoryLabels(NamedTuple):
    """Each item's score for each category: n × categories, in [0, 1]."""

    z: Floats
    names: Ints
    """The category of each column."""


@dataclass(frozen=True)
class CategoryRegression:
    """Auxiliary labels by (9): one-hot for a given category, else a ridge regression's guess."""

    names: Ints
    """The category of each column."""
    weights: Floats
    """(d + 1) × categories. They predict the error of the prior, if there is one."""

    @classmethod
    def fit(cls, features: Floats, categories: Ints, prior: CategoryLabels | None = None) -> Self:
        """Fit on the items that have a category.

        `prior` is what is known of the categories without answers.
        """
        given = np.flatnonzero(categories != NONE)
        names = prior.names if prior else np.unique(categories[given])
        if len(given) == len(categories):
            # Only later items will need it, which is not worth a pass over a million rows.
            given = given[:: len(given) // ROWS_WHEN_ALL_GIVEN + 1]
        x = with_constant(features[given])
        errors = (categories[given, None] == names).astype(np.float32)
        if prior:
            errors = errors - prior.z[given]
        gram = x.T @ x + RIDGE * np.eye(x.shape[1])
        return cls(names, solve(gram, x.T @ errors, assume_a="pos"))

    def labels(self, features: Floats, categories: Ints, prior: Floats | None = None) -> Floats:
        """Z for these items. A category that the fit did not have counts as missing."""
        z = (
            np.zeros((len(features), len(self.names)), np.float32)
            if prior is None
            else prior.copy()
        )
        given = np.isin(categories, self.names)
        z[given] = categories[given, None] == self.names
        z[~given] = (z[~given] + with_constant(features[~given]) @ self.weights).clip(0, 1)
        return z


def from_categories(
    features: Floats, categories: Ints, prior: CategoryLabels | None = None
) -> CategoryLabels:
    """Fit a `CategoryRegression`, and apply it to the same items."""
    regression = CategoryRegression.fit(features, categories, prior)
    return CategoryLabels(
        regression.labels(features, categories, prior.z if prior else None), regression.names
    )


@dataclass(frozen=True)
class SemanticPooling:
    """Auxiliary labels from the ImageNet classes that weigh most in a project."""

    classes: Ints

    @classmethod
    def fit(cls, posteriors: Floats, count: int = POOLED_CLASSES) -> Self:
        return cls(np.argsort(-posteriors.sum(axis=0), kind="stable")[:count])

    def labels(self, posteriors: Floats) -> Floats:
        """The posteriors of the kept classes, scaled to sum to 1. A row of zeros stays so."""
        kept = posteriors[:, self.classes]
        return kept / np.maximum(kept.sum(axis=1, keepdims=True), 1e-12)


@dataclass(frozen=True)
class SemanticPropagation:
    """Auxiliary labels by (10): ImageNet's classes, spread to the categories like them."""

    transfer: Floats

    @classmethod
    def fit(cls, similarity: Floats, rho: float = RHO) -> Self:
        """Fit from Wu-Palmer similarities, ImageNet classes × categories."""
        return cls(softmax(rho * similarity**2, axis=1))

    def labels(self, posteriors: Floats) -> Floats:
        return posteriors @ self.transfer
