"""Z, the auxiliary labels of Liang et al.: n × L̂, in [0, 1]."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax

from annotator.common.arrays import Floats, Ints, with_constant
from annotator.labels.tables import NONE
from annotator.learn.measures import CATEGORIES, POSTERIORS, VECTORS, Measures
from annotator.learn.text_likeness import chances_by_name

RIDGE = 1.0
POOLED_CLASSES = 100
RHO = 30.0
ROWS_WHEN_ALL_GIVEN = 20_000
# Prior variances: of a category's own rate, and of what categories that look alike share.
OWN_VARIANCE = 2.0
SHARED_VARIANCE = 20.0


@dataclass(frozen=True)
class CategoryRegression:
    """Auxiliary labels by (9): one-hot for a given category, else a ridge regression's guess."""

    names: Ints
    """The category of each column."""
    weights: Floats
    """(d + 1) × categories. They predict the error of the prior, if there is one."""

    @classmethod
    def fit(
        cls, features: Floats, categories: Ints, names: Ints, prior: Floats | None = None
    ) -> Self:
        """Fit on the items that have a category. `prior` is n × `names`, known without answers."""
        given = np.flatnonzero(categories != NONE)
        if len(given) == len(categories):
            # Only later items will need it, which is not worth a pass over a million rows.
            given = given[:: len(given) // ROWS_WHEN_ALL_GIVEN + 1]
        x = with_constant(features[given])
        errors = (categories[given, None] == names).astype(np.float32)
        if prior is not None:
            errors = errors - prior[given]
        gram = x.T @ x + RIDGE * np.eye(x.shape[1])
        return cls(names, solve(gram, x.T @ errors, assume_a="pos").astype(np.float32))

    def labels(self, features: Floats, categories: Ints, prior: Floats | None = None) -> Floats:
        """Z for these items. A category that the fit did not have counts as missing."""
        guesses = features @ self.weights[:-1] + self.weights[-1]
        if prior is not None:
            guesses += prior
        given = categories[:, None] == self.names
        return np.where(given.any(axis=1, keepdims=True), given, guesses.clip(0, 1))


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


@dataclass(frozen=True)
class AuxiliaryModel:
    """Makes Z, from ImageNet's classes if it has a model for those, and else from categories."""

    source: CategoryRegression | SemanticPooling | SemanticPropagation
    category_texts: Floats | None = None
    """What a text encoder makes of each category's name."""
    to_categories: Floats | None = None
    """Z's columns × categories, where propagation is all that is known of the categories."""

    def labels(self, features: Floats, measures: Measures) -> tuple[Floats, Floats | None]:
        """Z, and the categories' chances by their names alone."""
        texts = self.category_texts
        prior = None if texts is None else chances_by_name(measures(VECTORS), texts)
        if isinstance(self.source, CategoryRegression):
            return self.source.labels(features, measures(CATEGORIES), prior), prior
        z = self.source.labels(measures(POSTERIORS)).astype(np.float32)
        if self.to_categories is not None:
            # Propagated scores are flatter than probabilities.
            squares = z * z
            prior = squares / (squares.sum(axis=1, keepdims=True) + 0.01) @ self.to_categories
        return z, prior


def category_prior_map(features: Floats, z: Floats) -> Floats:
    """Transforms Z so that a plain Gaussian prior gives like-looking categories like rates."""
    looks = (z.T @ features) / np.maximum(z.sum(axis=0), 1)[:, None]
    own = OWN_VARIANCE * np.eye(z.shape[1]) * (1 if looks.size else 3)
    return np.linalg.cholesky(SHARED_VARIANCE * (looks @ looks.T) + own).astype(np.float32)
