"""Sorts items or images into kinds and clusters by their looks."""

import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.labels.estimates import Likeness
from annotator.labels.tables import NONE
from annotator.learn.kernels import squared_distances
from annotator.learn.memo import Memo

DIMENSIONS = 48
MOST_KINDS = 40
MOST_CLUSTERS = 200
ROWS_PER_CLUSTER = 6
SAMPLE = 4000


@dataclass(frozen=True)
class KindFinder:
    """Gives a row its kind: its category's or, without one, the nearest cluster's."""

    centres: Floats
    codes: Ints
    """Ascending, for each kind: its category, or NONE less its cluster's number."""

    def kinds(self, features: Floats, categories: Ints) -> Ints:
        """Each row's kind; NONE for a row of a kind that the fit did not have."""
        nearest = squared_distances(features[:, :DIMENSIONS], self.centres).argmin(axis=1)
        codes = np.where(
            np.isin(categories, self.codes[self.codes >= 0]), categories, NONE - nearest
        )
        return np.where(np.isin(codes, self.codes), np.searchsorted(self.codes, codes), NONE)


def fit_kinds(
    features: Floats, categories: Ints | None = None, memo: Memo | None = None
) -> tuple[KindFinder, Likeness]:
    """Sort rows into kinds. Returns the finder, and how these rows resemble each other.

    `features` come from `PrincipalAxes`.
    """
    points = features[:, :DIMENSIONS]
    codes = np.full(len(points), NONE) if categories is None else categories.copy()
    loose = codes == NONE
    count = min(MOST_KINDS, round(loose.sum() ** 0.5 / 2.5))
    centres, nearest = _cluster(points[loose], count)
    codes[loose] = NONE - nearest
    distinct, kinds = np.unique(codes, return_inverse=True)
    checkpoint()
    fine = partial(_cluster, points, min(MOST_CLUSTERS, len(points) // ROWS_PER_CLUSTER))
    _, clusters = (memo or Memo()).get("clusters", (features,), fine)
    return KindFinder(centres, distinct), Likeness(points.astype(np.float16), kinds, clusters)


def _cluster(points: Floats, count: int) -> tuple[Floats, Ints]:
    """The centres, and each point's nearest."""
    if count < 2 or not points.size:
        return np.zeros((1, points.shape[1]), np.float32), np.zeros(len(points), np.int32)
    sample = points[np.random.default_rng(0).permutation(len(points))[:SAMPLE]]
    # The k-means++ start keeps near-copies together, where a random one would split them.
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        clusters = KMeans(count, n_init=1, max_iter=8, random_state=0).fit(sample)
    return clusters.cluster_centers_, clusters.predict(points)
