"""Tells pictures that are unlike anything answered, by the distance to the nearest answered one."""

from functools import partial

import numpy as np

from annotator.common.arrays import Bools, Floats
from annotator.learn.graphs.tracing import column_of, in_batches, smallest_floats
from annotator.learn.kernels import squared_distances
from annotator.learn.memo import Memo
from annotator.learn.projections import Reducer

MOST_REFERENCES = 2048
# The share of answered pictures that have another within reach, and a margin on that distance.
USUAL = 0.97
MARGIN = 1.05
# A distance below this share of the mean one is a copy's, and says nothing of new pictures.
COPY = 0.05
FEWEST_REFERENCES = 5
# References are searched in this many blocks, so that an answer costs the search of one.
BLOCKS = 16
# The newest rows are always among the references, as they are the likeliest to be of a new kind.
NEWEST = MOST_REFERENCES // 4


class Familiarity:
    """The vectors of answered rows, and how far from them a familiar one may lie."""

    def __init__(
        self, reducer: Reducer, vectors: Floats, answered: Bools, earlier: Floats | None
    ) -> None:
        """`vectors` are as the encoder gave them, and `earlier` an earlier model's references."""
        # The last step's principal axes would drop just what is new in a picture.
        self._preparation = Reducer(reducer.steps[:-1])
        self._vectors = vectors
        rows = np.flatnonzero(answered)
        # Each row keeps its lot, so that one more answer changes few references.
        lots = np.random.default_rng(0).random(len(answered))[rows]
        lots[-NEWEST:] = -1
        own = np.sort(rows[np.argsort(lots, kind="stable")[:MOST_REFERENCES]])
        self._blocks = [vectors[own[own % BLOCKS == block]] for block in range(BLOCKS)]
        if earlier is not None and earlier.shape[1] == vectors.shape[1]:
            self._blocks.append(earlier[:: 1 + len(earlier) // (MOST_REFERENCES + 1)])
        self.references = smallest_floats(np.vstack(self._blocks))
        self._reach = _reach(self._preparation.apply(self.references))

    def unfamiliar_rows(self, memo: Memo) -> Bools:
        """Among its own vectors. `memo` must be emptied when those change."""
        nearest = np.full(len(self._vectors), np.inf, np.float32)
        for number, references in enumerate(self._blocks):
            search = partial(_nearest_distances, self._preparation, references, self._vectors)
            np.minimum(nearest, memo.get(number, (references,), search), out=nearest)
        return nearest > self._reach

    def unfamiliar(self, vectors: Floats, references: Floats) -> Bools:
        """Among other vectors. A saved model keeps the `references` apart from its graph."""
        return _nearest_distances(self._preparation, references, vectors) > self._reach


def _reach(points: Floats) -> float:
    """A squared distance; infinite while too little is answered to tell."""
    if len(points) < FEWEST_REFERENCES:
        return np.inf
    centred = points - points.mean(axis=0)
    distances = squared_distances(centred, centred)
    distances[distances <= COPY**2 * distances.mean()] = distances.max()
    # With few answers, the next familiar picture may well lie beyond all of them.
    margin = MARGIN + 1 / len(points)
    reach = margin**2 * np.quantile(distances.min(axis=1), USUAL, method="higher")
    # Where all the references are alike, rounding must not make their copies unfamiliar.
    return float(reach or COPY**2 * np.square(points[0]).sum())


def _nearest_distances(preparation: Reducer, references: Floats, vectors: Floats) -> Floats:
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
