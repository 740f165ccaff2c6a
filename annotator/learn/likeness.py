"""Sorts items or images by their looks, for choosing typical and varied questions."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from annotator.labels.arrays import Floats, Ints
from annotator.labels.estimates import Likeness
from annotator.labels.tables import NONE

DIMENSIONS = 48
MOST_KINDS = 40
MOST_CLUSTERS = 200
ROWS_PER_CLUSTER = 6
SAMPLE = 4000


def likeness_of(features: Floats, categories: Ints | None = None) -> Likeness:
    """`features` come from `principal_components`."""
    points = features[:, :DIMENSIONS]
    kinds = np.full(len(points), NONE) if categories is None else categories.copy()
    loose = kinds == NONE
    count = min(MOST_KINDS, round(loose.sum() ** 0.5 / 2.5))
    kinds[loose] = NONE - _clusters(points[loose], count)
    clusters = _clusters(points, min(MOST_CLUSTERS, len(points) // ROWS_PER_CLUSTER))
    return Likeness(points.astype(np.float16), np.unique(kinds, return_inverse=True)[1], clusters)


def _clusters(points: Floats, count: int) -> Ints:
    if count < 2 or not points.size:
        return np.zeros(len(points), np.int32)
    sample = points[np.random.default_rng(0).permutation(len(points))[:SAMPLE]]
    # The k-means++ start keeps near-copies together, where a random one would split them.
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        return KMeans(count, n_init=1, max_iter=8, random_state=0).fit(sample).predict(points)
