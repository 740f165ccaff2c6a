"""Visual words: k-means clusters of region features, softly assigned and weighted by area."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import NearestNeighbors

from annotator.common.arrays import Floats, Ints
from annotator.common.tasks import checkpoint
from annotator.learn.graphs.tracing import smallest
from annotator.learn.kernels import half_precision, squared_distances
from annotator.learn.logits import softmax
from annotator.learn.measures import AREAS, REGIONS, Measures
from annotator.learn.projections import FamilyAxes, Reducer

# The most words from the regions' features, from each family of them, and from whole images.
REGION_WORDS = 3000
FAMILY_WORDS = 1000
WHOLE_WORDS = 2000
POINTS_PER_WORD = 2
NEAREST = 8
SHARPNESS = 2.0
SAMPLE = 15_000


@dataclass(frozen=True)
class Regions:
    """Some images' regions, with the reduced features that the taggers learn from."""

    features: Floats
    """regions × d from `PrincipalAxes`."""
    images: Ints
    """Each region's image, ascending from 0; every image has a region."""
    areas: Floats
    wholes: Floats
    """images × d from `PrincipalAxes`."""
    families: Sequence[tuple[Floats, float]] = ()
    """Parts of the features that get words of their own too, each with its weight."""


class SoftWords(NamedTuple):
    """Each point's k nearest words, and how much of each it has."""

    words: Ints
    weights: Floats


@dataclass(frozen=True)
class Codebook:
    """The words for one kind of point."""

    centres: Floats
    spread: float
    """The usual range of squared distances among a point's nearest words."""
    weight: float
    first_word: int

    def amounts(self, points: Floats) -> Floats:
        """What `soften` gives, but with a column for each of these words. It can be traced."""
        distances = squared_distances(points, self.centres[:, : points.shape[-1]])
        furthest = smallest(distances, min(NEAREST, len(self.centres))).max(axis=-1, keepdims=True)
        logits = np.where(distances <= furthest, -SHARPNESS / self.spread * distances, -np.inf)
        return self.weight * softmax(logits)

    def soften(self, distances: Floats, nearest: Ints) -> SoftWords:
        """Weigh each point's nearest words by their distances."""
        weights = self.weight * softmax(-SHARPNESS * distances**2 / self.spread)
        return SoftWords((nearest + self.first_word).astype(np.int32), weights.astype(np.float32))


@dataclass(frozen=True)
class WordCounts:
    """How much of each visual word some images and their regions have."""

    of_regions: SoftWords
    of_images: csr_array
    """images × words."""

    def bags(self, owners: Ints, regions: Ints, amounts: Floats, count: int) -> csr_array:
        """owners × words, where each listed region gives its owner an amount of its words."""
        words, weights = self.of_regions
        chosen = SoftWords(words[regions], weights[regions] * amounts[:, None])
        return _matrix(owners, chosen, (count, self.of_images.shape[1]))


@dataclass(frozen=True)
class RegionReducer:
    """Turns an encoder's vectors for regions into the points that have words."""

    regions: Reducer
    before_families: Reducer = field(default_factory=lambda: Reducer(()))
    families: FamilyAxes | None = None
    """For vectors whose columns come in families, which get visual words of their own."""
    prefix: str = ""
    """What stands before the names of its measures."""

    def family_parts(self, regions: Floats) -> list[tuple[Floats, float]]:
        return self.families.families(self.before_families.apply(regions)) if self.families else []


@dataclass(frozen=True, eq=False)
class DescribedRegions:
    """Some images' regions in visual words, and the means to describe those of others."""

    regions: Regions
    counts: WordCounts
    reducer: RegionReducer
    for_regions: tuple[Codebook, ...]
    """For the regions' features, and then for each family of them."""
    for_wholes: Codebook | None
    """None where each image is its own single region."""

    def count_in(self, wholes: Floats, measures: Measures) -> Floats:
        """Other images × words, given their features. It can be traced."""
        reducer = self.reducer
        vectors = measures(reducer.prefix + REGIONS)
        points = [
            reducer.regions.apply(vectors),
            *(own for own, _ in reducer.family_parts(vectors)),
        ]
        amounts = np.sqrt(measures(reducer.prefix + AREAS))
        amounts = (amounts / amounts.sum(axis=1, keepdims=True))[:, :, None]
        pairs = zip(self.for_regions, points, strict=True)
        counts = [(book.amounts(own) * amounts).sum(axis=1) for book, own in pairs]
        return np.hstack([*counts, *([self.for_wholes.amounts(wholes)] if self.for_wholes else [])])


def describe_regions(regions: Regions, reducer: RegionReducer, seed: int = 0) -> DescribedRegions:
    """Find the visual words, and count them in these regions' images."""
    total = sum(weight for _, weight in regions.families)
    wanted = [(regions.features, REGION_WORDS, 1.0)]
    wanted += [(x, FAMILY_WORDS, 1.5 * weight / total) for x, weight in regions.families]
    has_wholes = len(regions.images) > len(regions.wholes)
    if has_wholes:
        wanted.append((regions.wholes, WHOLE_WORDS, 1.0))

    books = []
    parts = []
    size = 0
    for points, most, weight in wanted:
        checkpoint()
        points = _at_least_one_column(points)
        centres = half_precision(_cluster(points, most, seed))
        distances, nearest = _nearest(centres, points)
        spread = max(float(np.ptp(distances**2, axis=1).mean()), 1e-6)
        books.append(Codebook(centres, spread, weight, first_word=size))
        parts.append(books[-1].soften(distances, nearest))
        size += len(centres)
    for_wholes = books.pop() if has_wholes else None
    wholes = parts.pop() if has_wholes else None
    counts = _counted(regions, parts, wholes, size)
    return DescribedRegions(regions, counts, reducer, tuple(books), for_wholes)


def _counted(
    regions: Regions, parts: list[SoftWords], wholes: SoftWords | None, size: int
) -> WordCounts:
    words = np.hstack([part.words for part in parts])
    weights = np.hstack([part.weights for part in parts])
    # By the root of the area, so that a small object is not drowned by its background.
    amounts = np.sqrt(regions.areas)
    amounts /= np.bincount(regions.images, amounts)[regions.images]
    shape = len(regions.wholes), size
    counts = _matrix(regions.images, SoftWords(words, weights * amounts[:, None]), shape)
    if wholes:
        counts += _matrix(np.arange(shape[0]), wholes, shape)
    return WordCounts(SoftWords(words, weights), counts)


def _matrix(owners: Ints, points: SoftWords, shape: tuple[int, int]) -> csr_array:
    cells = np.repeat(owners, points.words.shape[1]), points.words.ravel()
    return csr_array((points.weights.ravel(), cells), shape=shape, dtype=np.float32)


def _at_least_one_column(points: Floats) -> Floats:
    return points if points.shape[1] else np.zeros((len(points), 1), np.float32)


def _cluster(points: Floats, most: int, seed: int) -> Floats:
    size = max(1, min(most, len(points) // POINTS_PER_WORD))
    sample = np.random.default_rng(seed).permutation(len(points))[:SAMPLE]
    clusters = KMeans(size, init="random", n_init=1, max_iter=5, random_state=seed)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        return clusters.fit(points[sample]).cluster_centers_


def _nearest(centres: Floats, points: Floats) -> tuple[Floats, Ints]:
    """The distances to each point's nearest centres, and which they are."""
    index = NearestNeighbors(algorithm="brute").fit(centres)
    return index.kneighbors(points, min(NEAREST, len(centres)))
