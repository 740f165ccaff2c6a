"""Puts vectors of any origin on a common footing.

Each step is fitted once, by its class's `fit`, and can then be applied to any rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Protocol, Self

import numpy as np
from scipy.linalg import eigh

from annotator.common.arrays import Floats
from annotator.learn.graphs.tracing import in_batches

SAMPLE = 20_000
MIXED_UNITS = 50
MOST_NUMBERS = 128_000_000


def affordable_components(rows: int) -> int:
    """How many components to keep of each row. Past half a million rows, memory allows fewer."""
    return min(max(MOST_NUMBERS // max(rows, 1), 64), 256)


class ReductionStep(Protocol):
    """One fitted transformation of vectors."""

    def apply(self, vectors: Floats) -> Floats:
        """Transform `vectors` along their last axis. It must be traceable."""


@dataclass(frozen=True)
class Reducer:
    """Steps that are applied in order."""

    steps: tuple[ReductionStep, ...]

    def apply(self, vectors: Floats) -> Floats:
        def of(some: Floats) -> Floats:
            some = some.astype(np.float32)
            for step in self.steps:
                some = step.apply(some)
            return some.astype(np.float32, copy=False)

        return in_batches(of, vectors, vectors.shape[-1])


def fit_reducer(
    vectors: Floats, *fits: Callable[[Floats], ReductionStep]
) -> tuple[Reducer, Floats]:
    """Fit each step on what the steps before it give. Also returns the reduced vectors."""
    steps: list[ReductionStep] = []
    for fit in fits:
        steps.append(fit(Reducer(tuple(steps)).apply(_sample(vectors))))
    reducer = Reducer(tuple(steps))
    return reducer, reducer.apply(vectors)


@dataclass(frozen=True)
class GaussianNormalisation:
    """Scales columns by Tian's (7) and (8): about 99 % lands in [0, 1], and the rest is clipped."""

    mean: Floats
    three_deviations: Floats

    @classmethod
    def fit(cls, vectors: Floats) -> Self:
        vectors = vectors.astype(np.float32)
        deviation = vectors.std(axis=0)
        return cls(vectors.mean(axis=0), 3 * np.where(deviation > 1e-7, deviation, 1))

    def apply(self, vectors: Floats) -> Floats:
        scores = (vectors.astype(np.float32) - self.mean) / self.three_deviations
        return ((scores + 1) / 2).clip(0, 1)


@dataclass(frozen=True)
class CommonScale:
    """Gives measurements in mixed units one scale. An embedding's columns are left as they are."""

    deviations: Floats | None

    @classmethod
    def fit(cls, vectors: Floats) -> Self:
        deviation = _sample(vectors).std(axis=0, dtype=np.float64)
        varying = deviation[deviation > 0]
        if not len(varying) or varying.max() < MIXED_UNITS * np.median(varying):
            return cls(None)
        return cls(np.where(deviation > 0, deviation, 1))

    def apply(self, vectors: Floats) -> Floats:
        if self.deviations is None:
            return vectors
        return (vectors / self.deviations).astype(np.float32)


@dataclass(frozen=True)
class PrincipalAxes:
    """Projects onto principal components, scaled so that rows have a mean squared length of 1."""

    mean: Floats
    axes: Floats
    """d × components. There are none if the vectors did not vary."""

    @classmethod
    def fit(cls, vectors: Floats, most: int = 256) -> Self:
        sample = _sample(vectors).astype(np.float32)
        count, width = sample.shape
        if count < 2 or not np.ptp(sample, axis=0).any():
            return cls(np.zeros(width, np.float32), np.zeros((width, 0), np.float32))
        mean = sample.mean(axis=0)
        sample -= mean
        # Brought to unit size first, since squares of the user's numbers may overflow.
        size = np.abs(sample).max()
        sample /= size
        if count < width:
            _, singular, rows = np.linalg.svd(sample, full_matrices=False)
            variances = singular**2
            axes = rows.T
        else:
            rising, columns = eigh(sample.T @ sample, driver="evd")
            variances = rising[::-1]
            axes = columns[:, ::-1]
        keep = min(most, int(np.count_nonzero(variances > variances[0] * 1e-6)))
        return cls(mean, axes[:, :keep] / (size * np.sqrt(variances[:keep].sum() / count)))

    def apply(self, vectors: Floats) -> Floats:
        return (vectors - self.mean) @ self.axes


@dataclass(frozen=True)
class FamilyAxes:
    """Reduces each family of columns on its own, and joins them by weight.

    Otherwise the family with the most columns would decide every distance.
    """

    sizes: tuple[int, ...]
    weights: tuple[float, ...]
    axes: tuple[PrincipalAxes, ...]
    divisors: tuple[Floats | float, ...]

    @classmethod
    def fit(
        cls, vectors: Floats, sizes: Sequence[int], weights: Sequence[float], whiten: bool = True
    ) -> Self:
        """`whiten` evens out each family's components, halfway."""
        axes = []
        divisors: list[Floats | float] = []
        for family in _split(vectors, sizes):
            axes.append(PrincipalAxes.fit(family, most=48))
            spread = np.sqrt(axes[-1].apply(family).std(axis=0))
            divisors.append(spread * np.linalg.norm(spread) if whiten else 1.0)
        return cls(tuple(sizes), tuple(weights), tuple(axes), tuple(divisors))

    def families(self, vectors: Floats) -> list[tuple[Floats, float]]:
        """Each family's components, with its weight."""
        parts = zip(
            _split(vectors, self.sizes), self.axes, self.divisors, self.weights, strict=True
        )
        return [(axes.apply(family) / divisor, weight) for family, axes, divisor, weight in parts]

    def apply(self, vectors: Floats) -> Floats:
        weighted = [weight * components for components, weight in self.families(vectors)]
        return np.concatenate(weighted, axis=-1)


def _split(vectors: Floats, sizes: Sequence[int]) -> list[Floats]:
    return [vectors[..., start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


def _sample(vectors: Floats) -> Floats:
    return vectors[:: len(vectors) // SAMPLE + 1]
