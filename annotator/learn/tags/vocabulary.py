"""Visual words: k-means clusters of region features, softly assigned and weighted by area."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from annotator.labels.arrays import Floats, Ints
from annotator.learn.features import squared_distances

MAX_WORDS = 2000
REGIONS_PER_WORD = 2
NEAREST = 8
SHARPNESS = 2.0
SAMPLE = 50_000


@dataclass(frozen=True)
class Regions:
    features: Floats
    """regions × d from `principal_components`."""
    images: Ints
    """Ascending, from 0; every image has a region."""
    areas: Floats


class Vocabulary:
    def __init__(self, regions: Regions, seed: int = 0) -> None:
        features = regions.features
        self.size = max(1, min(MAX_WORDS, len(features) // REGIONS_PER_WORD))
        clusters = KMeans(self.size, init="random", n_init=1, max_iter=6, random_state=seed)
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            centres = clusters.fit(features[:: len(features) // SAMPLE + 1]).cluster_centers_
        count = min(NEAREST, self.size)
        words, distances = [], []
        for block in np.array_split(features, len(features) // 2000 + 1):
            squared = squared_distances(block, centres)
            words.append(np.argpartition(squared, count - 1, axis=1)[:, :count])
            distances.append(np.take_along_axis(squared, words[-1], axis=1))
        self.words, near = np.concatenate(words), np.concatenate(distances)
        spread = max(float(np.ptp(near, axis=1).mean()), 1e-6)
        self.weights = softmax(-SHARPNESS * near / spread, axis=1).astype(np.float32)
        self.counts = self.bags(regions.images, np.arange(len(features)), regions.areas)
        """images × words."""

    def bags(self, owners: Ints, regions: Ints, amounts: Floats, count: int = 0) -> csr_array:
        """owners × words, where each listed region gives its owner an amount of its words."""
        data = (self.weights[regions] * amounts[:, None]).astype(np.float32).ravel()
        cells = np.repeat(owners, self.words.shape[1]), self.words[regions].ravel()
        return csr_array((data, cells), shape=(count or owners.max() + 1, self.size))
