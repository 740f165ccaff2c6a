"""Finds numbers that lie far outside their column, such as -9999 standing for "missing"."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator.common.arrays import Bools, Floats, batches

SAMPLE = 5000
# The share at each end of a column that is left out of its usual range.
TAIL = 0.02
# A value is wild at this many usual ranges beyond that range: over 40 deviations of a bell curve.
RANGES = 10


@dataclass(frozen=True)
class UsualRanges:
    """Where the bulk of each column lies, and how far from there a value may stray."""

    lowest: Floats
    highest: Floats
    reach: Floats

    @classmethod
    def fit(cls, vectors: Floats) -> Self:
        sample = vectors[:: len(vectors) // SAMPLE + 1].astype(np.float64)
        lowest = np.quantile(sample, TAIL, axis=0, method="higher")
        highest = np.quantile(sample, 1 - TAIL, axis=0, method="lower")
        spans = highest - lowest
        # A column that is nearly always the same, like a rare word's count, goes by the others.
        reach = RANGES * np.maximum(spans, np.median(spans) if len(spans) else 0)
        return cls(lowest, highest, np.where(reach > 0, reach, np.inf))

    def wild_rows(self, vectors: Floats) -> Bools:
        found = np.zeros(len(vectors), bool)
        for rows in batches(*vectors.shape):
            found[rows] = self._wild(vectors[rows]).any(axis=1)
        return found

    def apply(self, vectors: Floats) -> Floats:
        """The vectors, with each wild value moved to the edge of its column's usual range."""
        tamed = np.where(self._wild(vectors), vectors.clip(self.lowest, self.highest), vectors)
        return tamed.astype(np.float32)

    def _wild(self, vectors: Floats) -> Bools:
        return (vectors < self.lowest - self.reach) | (vectors > self.highest + self.reach)
