"""Sorts items or images into kinds and clusters by their looks."""

import warnings
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.estimates import Likeness
from annotator.labels.tables import NONE
from annotator.learn.memo import Memo

DIMENSIONS = 48
MOST_KINDS = 40
MOST_CLUSTERS = 200
ROWS_PER_CLUSTER = 6
SAMPLE = 4000


def fit_kinds(features: Floats, categories: Ints | None, memo: Memo) -> Likeness:
    """A row's kind is its category's or, without one, its cluster's.

    `features` come from `PrincipalAxes`.
    """
    points = features[:, :DIMENSIONS]
    codes = np.full(len(points), NONE) if categories is None else categories.copy()
    loose = codes == NONE
    count = min(MOST_KINDS, round(loose.sum() ** 0.5 / 2.5))
    codes[loose] = NONE - _cluster(points[loose], count)
    _, kinds = np.unique(codes, return_inverse=True)
    checkpoint()
    fine = partial(_cluster, points, min(MOST_CLUSTERS, len(points) // ROWS_PER_CLUSTER))
    return Likeness(points.astype(np.float16), kinds, memo.get("clusters", (features,), fine))


def _cluster(points: Floats, count: int) -> Ints:
    """Each point's cluster."""
    if count < 2 or not points.size:
        return np.zeros(len(points), np.int32)
    sample = points[np.random.default_rng(0).permutation(len(points))[:SAMPLE]]
    # The k-means++ start keeps near-copies together, where a random one would split them.
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        clusters = KMeans(count, n_init=1, max_iter=8, random_state=0).fit(sample)
    return clusters.predict(points)
