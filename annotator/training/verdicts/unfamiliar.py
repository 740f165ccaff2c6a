"""Finds a project's rows that are unlike anything answered."""

from functools import cached_property, partial

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints, block
from annotator.features.feature_set import FeatureSet
from annotator.labels.records import OPEN
from annotator.labels.tables import NONE
from annotator.learn.measures import VECTORS
from annotator.learn.memo import Memo
from annotator.learn.projections import Reducer
from annotator.learn.saved.familiarity import MOST_REFERENCES, Familiarity, nearest_distances
from annotator.training.earlier import Earlier
from annotator.training.inputs.item_features import ItemFeatures
from annotator.training.snapshot import Snapshot

# References are searched in this many blocks, so that an answer costs the search of one.
BLOCKS = 16
# The newest rows are always among the references, as they are the likeliest to be of a new kind.
NEWEST = MOST_REFERENCES // 4


class Familiar:
    """The answered rows of a sheet as references, with those of an earlier model."""

    def __init__(
        self, reducer: Reducer, vectors: Floats, answered: Bools, earlier: Floats | None
    ) -> None:
        """`earlier` are that model's references."""
        # The last step's principal axes would drop just what is new in a picture.
        self._preparation = Reducer(reducer.steps[:-1])
        self._vectors = vectors
        rows = np.flatnonzero(answered)
        # Each row keeps its lot, so that one more answer changes few references.
        lots = np.random.default_rng(0).random(len(answered))[rows]
        lots[-NEWEST:] = -1
        self._own = np.sort(rows[np.argsort(lots, kind="stable")[:MOST_REFERENCES]])
        self._inherited = vectors[:0]
        if earlier is not None and earlier.shape[1] == vectors.shape[1]:
            self._inherited = earlier[:: 1 + len(earlier) // (MOST_REFERENCES + 1)]

    @cached_property
    def familiarity(self) -> Familiarity:
        references = np.vstack([self._inherited, self._vectors[self._own]])
        return Familiarity.fit(self._preparation, references)

    def unfamiliar(self, memo: Memo) -> Bools:
        """`memo` must be emptied when the vectors change."""
        blocks = [self._vectors[self._own[self._own % BLOCKS == n]] for n in range(BLOCKS)]
        nearest = np.full(len(self._vectors), np.inf, np.float32)
        for number, references in enumerate([*blocks, self._inherited]):
            search = partial(nearest_distances, self._preparation, references, self._vectors)
            np.minimum(nearest, memo.get(number, (references,), search), out=nearest)
        return nearest > self.familiarity.reach


def familiar_items(
    vectors: Floats, snapshot: Snapshot, items: ItemFeatures, earlier: Earlier | None
) -> Familiar:
    """`vectors` are those of the snapshot's rows."""
    if len(snapshot.columns):
        # Categories often come with the items, so they do not show that anybody has looked.
        answered = (block(snapshot.answers, snapshot.rows, snapshot.columns) != OPEN).any(axis=1)
    else:
        answered = snapshot.categories[snapshot.rows] != NONE
    inherited = earlier.saved.references if earlier else None
    return Familiar(items.reducer, vectors, answered & items.known, inherited)


def unfamiliar_among_items(
    feature_set: FeatureSet,
    snapshot: Snapshot,
    items: ItemFeatures,
    earlier: Earlier | None,
    memo: Memo,
) -> Ints:
    """`Estimates.unfamiliar`. Within a first batch, the questions find new kinds by themselves."""
    if not (feature_set.plan.has_batches or earlier) or not items.known.any():
        return np.arange(0)
    memo = memo.within("unfamiliar", items)
    vectors = items.measures.at(slice(None), snapshot.categories[snapshot.rows])(VECTORS)
    found = familiar_items(vectors, snapshot, items, earlier).unfamiliar(memo)
    return snapshot.rows[found & items.known]
