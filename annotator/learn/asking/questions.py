"""Ranks the cells worth asking about. Uses numpy alone, so the window may import it.

A cell is worth its chance of being wrong, plus what it may reveal: an attribute with no yes so far
in a kind of item looks certain there, and doubt alone would never ask again.
"""

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.estimates import Likeness
from annotator.labels.records import OPEN, YES
from annotator.labels.views.cells import Cells

OPENING_KINDS = 24
OPENING_WORTH = 1000.0
EXPLORATION = 1.3
# However sure the model is, a few answers cannot rule out a rate of about this over their number.
# Nobody names an attribute that never occurs, so one that has not been found yet gets more.
HUMILITY = 0.3
UNFOUND = 3.0
# In a matrix with fewer yeses than this, as tags have, there is less to be found.
USUAL_RATE = 0.08
# Finding a yes counts for more in a rare attribute, and exploring for more in a large kind.
RARITY = 0.25
SIZE = 0.35
# What each earlier question in the list takes away: on the same item, and on a near-copy.
SAME_ROW = 0.3
SAME_CLUSTER = 0.15
FEWEST_CANDIDATES = 20_000
CANDIDATES_EACH = 20
FINALISTS = 16


class Questions:
    """What each open cell is worth as a question. Rows and columns are places in `cells`."""

    def __init__(self, cells: Cells, likeness: Likeness, showable: Bools | None = None) -> None:
        """`likeness` is for the same rows. Only `showable` rows are asked about; all count."""
        askable = cells.askable if showable is None else cells.askable & showable[:, None]
        self.count = int(askable.sum())
        self._clusters = likeness.clusters
        _, self._kinds, sizes = np.unique(likeness.kinds, return_inverse=True, return_counts=True)
        order = np.argsort(self._kinds, kind="stable")

        def by_kind(values: Floats) -> Floats:
            return np.add.reduceat(values[order], np.cumsum(sizes) - sizes, dtype=np.float32)

        beliefs = np.nan_to_num(cells.beliefs, nan=0.5)
        doubt = np.minimum(beliefs, 1 - beliefs)
        self._answered = by_kind(cells.answers != OPEN)
        yeses = by_kind(cells.answers == YES)
        self._rarer = np.minimum(yeses, self._answered - yeses)
        rates = by_kind(beliefs) / sizes[:, None]
        seen = self._answered + 1
        sparseness = min(1.0, float(beliefs.sum()) / (USUAL_RATE * max(beliefs.size, 1)))
        humility = sparseness * (HUMILITY + UNFOUND / (1 + yeses.sum(axis=0)))
        spread = np.sqrt((np.minimum(rates, 1 - rates) + humility / seen**2) / seen)
        weights = (sizes[:, None] / sizes.mean()) ** SIZE if len(sizes) else 1
        bonus = (EXPLORATION * spread * weights / (1 + self._rarer)).astype(np.float32)
        usual = by_kind(doubt) / np.maximum(by_kind(cells.free), 1) + 1e-12
        # The bonus goes to the cells of a kind that are likeliest to surprise.
        promise = np.minimum((doubt + 1e-12) / usual[self._kinds], 3) ** 0.8
        expected = beliefs.sum(axis=0) + 10
        worth = doubt + bonus[self._kinds] * promise
        worth *= (expected / np.mean(expected if expected.size else 1)) ** -RARITY
        self._worth = np.where(askable, worth + 1e-20, 0).astype(np.float32)
        self._open_with_typical_rows(likeness.vectors, sizes, askable)

    def ranked(self, count: int) -> tuple[Ints, Ints]:
        """The rows and columns of the best questions, the best first."""
        cells = _largest(self._worth.ravel(), max(FEWEST_CANDIDATES, CANDIDATES_EACH * count))
        rows, columns = np.divmod(cells, max(self._worth.shape[1], 1))
        best = np.argsort(-self._varied(rows, columns), kind="stable")[:count]
        return rows[best], columns[best]

    def page(self, column: int, count: int) -> tuple[Ints, float]:
        """The best rows to ask about one column, and their worth together."""
        rows = _largest(self._worth[:, column], CANDIDATES_EACH * count)
        worth = self._varied(rows, np.full(len(rows), column))
        best = np.argsort(-worth, kind="stable")[:count]
        return rows[best], float(worth[best].sum())

    def neediest(self, count: int, last: Bools) -> list[int]:
        """A few columns, by the worth of their next `count` questions; `last` ones as spares."""
        rough = np.array([worth[_largest(worth, count)].sum() for worth in self._worth.T], float)
        rough[last] *= 1e-30
        return sorted(_largest(rough, FINALISTS).tolist(), key=lambda c: -self.page(c, count)[1])

    def _open_with_typical_rows(self, vectors: Floats, sizes: Ints, askable: Bools) -> None:
        """What nobody has answered for a large kind is asked first, on its most typical row."""
        for place, kind in enumerate(np.argsort(-sizes, kind="stable")[:OPENING_KINDS]):
            columns = np.flatnonzero(self._answered[kind] == 0)
            if not len(columns):
                continue
            rows = np.flatnonzero(self._kinds == kind)
            points = vectors[rows].astype(np.float32)
            rows = rows[np.argsort(np.square(points - points.mean(axis=0)).sum(axis=1))]
            rows = rows[askable[np.ix_(rows, columns)].argmax(axis=0)]
            worth = OPENING_WORTH * (2 - place / OPENING_KINDS)
            self._worth[rows, columns] = worth * askable[rows, columns]

    def _varied(self, rows: Ints, columns: Ints) -> Floats:
        """Each cell's worth, less what better cells like it will have taught by its turn."""
        plain = worth = self._worth[rows, columns]
        width = self._worth.shape[1]
        pairs = (self._kinds[rows], columns)
        steepness = np.where(self._rarer[pairs] == 0, 2.0, 0.25) / (self._answered[pairs] + 1)
        for keys, loss in (
            (pairs[0] * width + columns, steepness),
            (rows, SAME_ROW),
            (self._clusters[rows].astype(np.int64) * width + columns, SAME_CLUSTER),
        ):
            worth = worth / (1 + loss * _places_within(keys, worth))
        return np.where(plain >= OPENING_WORTH, plain, worth)


def _largest(values: Floats, count: int) -> Ints:
    """The places of the largest positive values, ascending."""
    if count < len(values):
        places = np.sort(np.argpartition(values, -count)[-count:])
        return places[values[places] > 0]
    return np.flatnonzero(values > 0)


def _places_within(keys: Ints, worth: Floats) -> Ints:
    """For each entry, how many with the same key come before it in worth."""
    order = np.lexsort((-worth, keys))
    places = np.empty(len(keys), np.int64)
    places[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return places
