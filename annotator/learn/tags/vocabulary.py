"""Visual words: k-means clusters of region features, softly assigned and weighted by area."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import NearestNeighbors

from annotator.labels.arrays import Floats, Ints

# Most words from: the regions' features, each family of them, and whole images.
REGION_WORDS = 3000
FAMILY_WORDS = 1000
WHOLE_WORDS = 2000
POINTS_PER_WORD = 2
NEAREST = 8
SHARPNESS = 2.0
SAMPLE = 15_000


@dataclass(frozen=True)
class Regions:
    features: Floats
    """regions × d from `principal_components`."""
    images: Ints
    """Ascending, from 0; every image has a region."""
    areas: Floats
    wholes: Floats
    """images × d from `principal_components`."""
    families: Sequence[tuple[Floats, float]] = ()
    """Parts of the features that get words of their own too, each with its weight."""


class Vocabulary:
    def __init__(self, regions: Regions, seed: int = 0) -> None:
        self.size = 0
        self._seed = seed
        total = sum(weight for _, weight in regions.families)
        parts = [self._add_words(regions.features, REGION_WORDS, 1.0)]
        parts += [self._add_words(x, FAMILY_WORDS, 1.5 * w / total) for x, w in regions.families]
        self.words, self.weights = (np.hstack(arrays) for arrays in zip(*parts, strict=True))
        """regions × k: each region's words, and how much of it each has."""
        count = len(regions.wholes)
        every = np.arange(len(regions.images))
        split = len(every) > count
        wholes = self._add_words(regions.wholes, WHOLE_WORDS, 1.0) if split else None
        # By the root of the area, so that a small object is not drowned by its background.
        amounts = np.sqrt(regions.areas)
        amounts /= np.bincount(regions.images, amounts)[regions.images]
        self.counts = self.bags(regions.images, every, amounts, count)
        """images × words."""
        if wholes:
            self.counts += self._matrix(np.arange(count), *wholes, count)

    def bags(self, owners: Ints, regions: Ints, amounts: Floats, count: int) -> csr_array:
        """owners × words, where each listed region gives its owner an amount of its words."""
        weights = self.weights[regions] * amounts[:, None]
        return self._matrix(owners, self.words[regions], weights, count)

    def _matrix(self, owners: Ints, words: Ints, weights: Floats, count: int) -> csr_array:
        cells = np.repeat(owners, words.shape[1]), words.ravel()
        return csr_array((weights.ravel(), cells), shape=(count, self.size), dtype=np.float32)

    def _add_words(self, points: Floats, most: int, weight: float) -> tuple[Ints, Floats]:
        """Cluster the points into new words; return each point's nearest, with their weights."""
        if not points.shape[1]:
            points = np.zeros((len(points), 1), np.float32)
        size = max(1, min(most, len(points) // POINTS_PER_WORD))
        sample = np.random.default_rng(self._seed).permutation(len(points))[:SAMPLE]
        clusters = KMeans(size, init="random", n_init=1, max_iter=5, random_state=self._seed)
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            centres = clusters.fit(points[sample]).cluster_centers_
        near, words = (
            NearestNeighbors(algorithm="brute").fit(centres).kneighbors(points, min(NEAREST, size))
        )
        spread = max(float(np.ptp(near**2, axis=1).mean()), 1e-6)
        weights = weight * softmax(-SHARPNESS * near**2 / spread, axis=1)
        self.size += size
        return (words + self.size - size).astype(np.int32), weights.astype(np.float32)
