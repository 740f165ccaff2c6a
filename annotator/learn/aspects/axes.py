"""From items' vectors and details to columns: the principal components of each aspect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from annotator.common.arrays import Floats, Ints, batches
from annotator.common.aspects import COLOURS, MEANS, Details
from annotator.common.tasks import checkpoint
from annotator.learn.aspects.palette import Palette
from annotator.learn.projections import PrincipalAxes

COMPONENTS = 160
ITEMS_TO_LEARN = 2000
ITEMS_AT_ONCE = 1000


class ItemDetails(NamedTuple):
    """For each of some items a row, or None. They are not joined, as they are large."""

    packed: Sequence[Floats | None]
    surroundings: Sequence[Floats | None]
    """For a box, the vector of its whole image."""


@dataclass(frozen=True, eq=False)
class AspectColumns:
    """Items × the components of all aspects. An aspect that an item lacks is zero."""

    values: Floats
    owners: Ints
    """For each column, its place among the `ASPECTS`."""

    @cached_property
    def variances(self) -> Floats:
        return np.einsum("ij,ij->j", self.values, self.values) / max(len(self.values), 1)


@dataclass(frozen=True)
class AspectAxes:
    """The fitted reduction of every aspect but the summary, which comes reduced."""

    palette: Palette
    surroundings: PrincipalAxes | None
    from_details: tuple[PrincipalAxes, ...]

    @classmethod
    def fit(cls, details: ItemDetails) -> Self:
        """Some item must have details."""
        sample = Details.unpacked(_sample(details.packed))
        palette = Palette.fit(sample)
        axes = []
        for measures in _measures(palette, sample):
            checkpoint()
            axes.append(PrincipalAxes.fit(measures, COMPONENTS))
        around = _sample(details.surroundings)
        surroundings = PrincipalAxes.fit(around, COMPONENTS) if len(around) else None
        return cls(palette, surroundings, tuple(axes))

    def columns(self, features: Floats, details: ItemDetails) -> AspectColumns:
        """`features` are the same items' reduced vectors."""
        widths = [
            features.shape[1],
            self.surroundings.axes.shape[1] if self.surroundings else 0,
            *(axes.axes.shape[1] for axes in self.from_details),
        ]
        values = np.zeros((len(features), sum(widths)), np.float32, order="F")
        summary, surroundings, *others = np.split(values, np.cumsum(widths)[:-1], axis=1)
        summary[:] = features
        for rows, vectors in _in_batches(details.surroundings):
            if self.surroundings:
                surroundings[rows] = self.surroundings.apply(vectors)
        for rows, packed in _in_batches(details.packed):
            measured = _measures(self.palette, Details.unpacked(packed))
            for target, axes, measures in zip(others, self.from_details, measured, strict=True):
                target[rows] = axes.apply(measures)
        return AspectColumns(values, np.repeat(np.arange(len(widths)), widths))


def _measures(palette: Palette, details: Details) -> list[Floats]:
    """Items × measures for each aspect that comes from details, in the order of `ASPECTS`."""
    histograms = palette.histograms(details, [aspect.place for aspect in COLOURS if aspect.place])
    means = [details.pools[:, place] for place in range(len(MEANS))]
    extremes = details.pools[:, len(MEANS) :].reshape(len(details.pools), -1)
    return [*histograms, *means, extremes]


def _sample(rows: Sequence[Floats | None]) -> Floats:
    given = [row for row in rows if row is not None]
    return np.array(given[:: len(given) // ITEMS_TO_LEARN + 1])


def _in_batches(rows: Sequence[Floats | None]) -> Iterator[tuple[Ints, Floats]]:
    """The places of the rows that are given, and those rows, some at a time."""
    given = np.flatnonzero([row is not None for row in rows])
    for part in batches(len(given), 1, ITEMS_AT_ONCE):
        yield given[part], np.array([rows[place] for place in given[part]])
