"""From items' vectors and details to columns: the principal components of each aspect."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from annotator.common.arrays import Floats, Ints
from annotator.common.aspects import COLOURS, MEANS, Details
from annotator.common.tasks import checkpoint
from annotator.learn.aspects.palette import Palette
from annotator.learn.graphs.tracing import in_batches
from annotator.learn.measures import ASPECT_MEASURES, WHOLE_PICTURES, Measures
from annotator.learn.projections import PrincipalAxes

COMPONENTS = 160
ITEMS_TO_LEARN = 2000
# Makes batches of a thousand items.
SIZE_OF_ITEM = 2000


class ItemDetails(NamedTuple):
    """For each of some items a row, or None. They are not joined, as they are large."""

    packed: Sequence[Floats | None]
    surroundings: Sequence[Floats | None]
    """For a box, the vector of its whole image."""

    def measures(self, rows: Ints, width: int) -> dict[str, Floats]:
        """Some items' rows as arrays, with zeros for None. `width` is that of a vector."""
        found = {}
        sizes = len(next(row for row in self.packed if row is not None)), width
        for name, own, size in zip((ASPECT_MEASURES, WHOLE_PICTURES), self, sizes, strict=True):
            zeros = np.zeros(size, np.float16)
            found[name] = np.array([zeros if own[row] is None else own[row] for row in rows])
        return found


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

    def of_measures(self, features: Floats, measures: Measures) -> AspectColumns:
        """`features` are the same items' reduced vectors. It can be traced."""
        around = features[:, :0]
        if self.surroundings:
            vectors = measures(WHOLE_PICTURES).astype(np.float32)
            around = self.surroundings.apply(vectors) * vectors.any(axis=1, keepdims=True)
        packed = measures(ASPECT_MEASURES)
        is_measured = packed.any(axis=1, keepdims=True)
        pairs = zip(
            self.from_details, _measures(self.palette, Details.unpacked(packed)), strict=True
        )
        blocks = [features, around, *(axes.apply(own) * is_measured for axes, own in pairs)]
        owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        return AspectColumns(np.hstack(blocks), owners)

    def columns(self, features: Floats, details: ItemDetails) -> AspectColumns:
        """The same for a project's items, a batch at a time."""
        width = len(self.surroundings.mean) if self.surroundings else 0

        def of(rows: Ints) -> AspectColumns:
            return self.of_measures(features[rows], details.measures(rows, width).__getitem__)

        rows = np.arange(len(features))
        values = in_batches(lambda some: of(some).values, rows, SIZE_OF_ITEM)
        return AspectColumns(values, of(rows[:1]).owners)


def _measures(palette: Palette, details: Details) -> list[Floats]:
    """Items × measures for each aspect that comes from details, in the order of `ASPECTS`."""
    histograms = palette.histograms(details, [aspect.place for aspect in COLOURS if aspect.place])
    means = [details.pools[:, place] for place in range(len(MEANS))]
    extremes = details.pools[:, len(MEANS) :].reshape(-1, 2 * details.pools.shape[2])
    return [*histograms, *means, extremes]


def _sample(rows: Sequence[Floats | None]) -> Floats:
    given = [row for row in rows if row is not None]
    return np.array(given[:: len(given) // ITEMS_TO_LEARN + 1])
