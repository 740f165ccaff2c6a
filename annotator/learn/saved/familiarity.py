"""Tells pictures that are unlike anything answered, by the distance to the nearest answered one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator.common.arrays import Bools, Floats
from annotator.learn.graphs.tracing import column_of, in_batches, smallest_floats
from annotator.learn.kernels import squared_distances
from annotator.learn.projections import Reducer

MOST_REFERENCES = 2048
# The share of answered pictures that have another within reach, and a margin on that distance.
USUAL = 0.97
MARGIN = 1.05
# A distance below this share of the mean one is a copy's, and says nothing of new pictures.
COPY = 0.05
FEWEST_REFERENCES = 5


@dataclass(frozen=True)
class Familiarity:
    """The vectors of answered rows, and how far from them a familiar one may lie."""

    preparation: Reducer
    """What puts the vectors' columns on one scale."""
    references: Floats
    """Vectors as the encoder gave them."""
    reach: float
    """A squared distance; infinite while too little is answered to tell."""

    @classmethod
    def fit(cls, preparation: Reducer, references: Floats) -> Self:
        reach = np.inf
        if len(references) >= FEWEST_REFERENCES:
            points = preparation.apply(references)
            points -= points.mean(axis=0)
            distances = squared_distances(points, points)
            distances[distances <= COPY**2 * distances.mean()] = distances.max()
            # With few answers, the next familiar picture may well lie beyond all of them.
            margin = MARGIN + 1 / len(points)
            reach = margin**2 * np.quantile(distances.min(axis=1), USUAL, method="higher")
            # Where all the references are alike, rounding must not make their copies unfamiliar.
            reach = reach or COPY**2 * np.square(preparation.apply(references[:1])).sum()
        return cls(preparation, smallest_floats(references), float(reach))

    def unfamiliar(self, vectors: Floats, references: Floats) -> Bools:
        """`references` are its own, which a saved model keeps apart from its graph."""
        return nearest_distances(self.preparation, references, vectors) > self.reach


def nearest_distances(preparation: Reducer, references: Floats, vectors: Floats) -> Floats:
    """Each vector's squared distance to the nearest reference; infinite if there is none."""
    if not references.shape[0]:
        return column_of(np.inf, vectors)[:, 0]
    centres = preparation.apply(references)
    # Far from zero, float32 would lose the differences.
    middle = centres.mean(axis=0)
    centres = centres - middle

    def of(some: Floats) -> Floats:
        return squared_distances(preparation.apply(some) - middle, centres).min(axis=1)

    return in_batches(of, vectors, centres.shape[0] + vectors.shape[1])
