"""From items' vectors and details to columns: the principal components of each aspect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from annotator.common.arrays import MANY_ROWS, Bools, Floats, Ints, batches, kept_type
from annotator.common.aspects import COLOURS, MEANS, Details
from annotator.common.errors import AnnotatorError
from annotator.common.tasks import checkpoint
from annotator.learn.aspects.palette import Palette
from annotator.learn.measures import ASPECT_MEASURES, WHOLE_PICTURES, Measures
from annotator.learn.projections import PrincipalAxes

COMPONENTS = 160
ITEMS_TO_LEARN = 2000
ITEMS_A_BATCH = 1000


class ItemDetails(NamedTuple):
    """Those of some items. They take 16 kB each, so they are read a batch at a time."""

    is_measured: Bools
    read: Callable[[Ints], Sequence[Floats | None]]
    """Gives `Details.packed` for some places among the items, or None."""
    surroundings: Sequence[Floats | None]
    """For a box, the vector of its whole image."""

    def packed(self, rows: Ints) -> Floats:
        """With zeros for an item that has none. Some item must have details."""
        first, *found = self.read(np.append(self.is_measured.argmax(), rows))
        if first is None:
            raise AnnotatorError("The cache was emptied while it was read.")
        zeros = np.zeros_like(first)
        pairs = zip(found, self.is_measured[rows], strict=True)
        return np.array([own if is_due and own is not None else zeros for own, is_due in pairs])

    def measure(self, rows: Ints, width: int, name: str) -> Floats:
        """`ASPECT_MEASURES` or `WHOLE_PICTURES` for some items. `width` is that of a vector."""
        if name == ASPECT_MEASURES:
            return self.packed(rows)
        zeros = np.zeros(width, np.float16)
        around = (self.surroundings[row] for row in rows)
        return np.array([zeros if own is None else own for own in around])


@dataclass(frozen=True, eq=False)
class AspectColumns:
    """Items × the components of all aspects. An aspect that an item lacks is zero."""

    values: Floats
    """In half precision if there are many items."""
    owners: Ints
    """For each column, its place among the `ASPECTS`."""

    @cached_property
    def variances(self) -> Floats:
        sample = self.values[:: len(self.values) // MANY_ROWS + 1]
        return np.einsum("ij,ij->j", sample, sample, dtype=np.float32) / max(len(sample), 1)


@dataclass(frozen=True)
class AspectAxes:
    """The fitted reduction of every aspect but the summary, which comes reduced."""

    palette: Palette
    surroundings: PrincipalAxes | None
    from_details: tuple[PrincipalAxes, ...]

    @classmethod
    def fit(cls, details: ItemDetails) -> Self:
        """Some item must have details."""
        sample = Details.unpacked(details.packed(_sample(details.is_measured)))
        palette = Palette.fit(sample)
        axes = []
        for measures in _measures(palette, sample):
            checkpoint()
            axes.append(PrincipalAxes.fit(measures, COMPONENTS))
        boxes = _sample(np.array([own is not None for own in details.surroundings]))
        around = np.array([details.surroundings[row] for row in boxes])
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
            return self.of_measures(features[rows], partial(details.measure, rows, width))

        rows = np.arange(len(features))
        owners = of(rows[:1]).owners
        values = np.empty((len(rows), len(owners)), kept_type(len(rows)))
        for some in batches(len(rows), 1, ITEMS_A_BATCH):
            checkpoint()
            values[some] = of(rows[some]).values
        return AspectColumns(values, owners)


def _measures(palette: Palette, details: Details) -> list[Floats]:
    """Items × measures for each aspect that comes from details, in the order of `ASPECTS`."""
    histograms = palette.histograms(details, [aspect.place for aspect in COLOURS if aspect.place])
    means = [details.pools[:, place] for place in range(len(MEANS))]
    extremes = details.pools[:, len(MEANS) :].reshape(-1, 2 * details.pools.shape[2])
    return [*histograms, *means, extremes]


def _sample(is_given: Bools) -> Ints:
    rows = np.flatnonzero(is_given)
    return rows[:: len(rows) // ITEMS_TO_LEARN + 1]
