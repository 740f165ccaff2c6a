"""Ranks the cells worth asking about. Uses numpy alone, so the window may import it."""

import numpy as np

from annotator.common.arrays import Bools, Floats, Ints
from annotator.labels.estimates import Likeness
from annotator.labels.records import OPEN, YES
from annotator.labels.views.field_cells import AnyCells, FieldCells
from annotator.learn.asking.hunting import hunting_worth, probed_columns
from annotator.learn.asking.mistakes import slip_chances
from annotator.learn.asking.worth import (
    Kinds,
    choice_shares,
    choice_worth,
    ranks_within,
    yes_no_share,
    yes_no_worth,
)

COLD_START_KINDS = 24
COLD_START_WORTH = 1000.0
UNFAMILIAR_WORTH = 3 * COLD_START_WORTH
# Discounts for redundancy: how much a question loses for each better one in the list that is on the
# same item (yes/no fields only), or in the same cluster.
SAME_ROW = 0.3
SAME_CLUSTER = 0.15
FEWEST_CANDIDATES = 20_000
CANDIDATES_EACH = 20
FINALISTS = 16
# An error in a rare attribute costs more of its F1.
PROBED_WORTH = 2.0
# With the item on screen already, a question is asked at this share of the usual worth.
ON_SCREEN_SHARE = 0.8


class Questions:
    """What each open cell is worth as a question. Rows and columns are places in `cells`."""

    def __init__(
        self,
        cells: AnyCells,
        likeness: Likeness,
        showable: Bools | None = None,
        inherited: Ints | None = None,
    ) -> None:
        """`likeness` is for the same rows. Only `showable` rows are asked about; all count.

        `inherited` are the columns that a model file has taught, which need no cold start.
        """
        self._showable = np.ones(len(cells.rows), bool) if showable is None else showable
        askable = cells.askable & self._showable[:, None]
        self.count = int(askable.sum())
        is_open = np.asarray(askable.any(axis=0))
        self._clusters = likeness.clusters
        kinds = Kinds(likeness.kinds)
        self._kinds = kinds.of_row
        self._answered = kinds.sums(cells.answers != OPEN)
        self._decay = np.zeros(self._answered.shape)
        worth = np.zeros(askable.shape, np.float32)
        places, plain = cells.yes_no() if isinstance(cells, FieldCells) else (np.s_[:], cells)
        is_probed = np.zeros(askable.shape[1], bool)
        if isinstance(cells, FieldCells):
            is_probed[np.array(places, int)[probed_columns(plain.answers, likeness)]] = True
        worth[:, places], self._decay[:, places] = yes_no_worth(plain, kinds, is_probed[places])
        is_choice = self._is_choice = np.zeros(askable.shape[1], bool)
        if isinstance(cells, FieldCells):
            # Tags are judged together, so a rare one matters little.
            worth[:, places] = np.maximum(worth[:, places], hunting_worth(plain, likeness))
            worth[:, is_probed] *= PROBED_WORTH
            is_choice[:] = [field.is_choice for field in cells.fields]
            for place in np.flatnonzero(is_choice & is_open).tolist():
                worth[:, place] = choice_worth(cells.choice(place), likeness.clusters)
        answers = self._answered.sum(axis=0)
        worth[:, places] *= yes_no_share(answers, is_choice, is_open)
        worth[:, is_choice] *= choice_shares(answers[is_choice], is_open[is_choice])
        self._worth = np.where(askable, worth + 1e-20, 0).astype(np.float32)
        # After its first answers, a choice explores through `choice_worth` instead.
        opening = np.where(is_choice, answers < COLD_START_KINDS, ~is_probed)
        if not isinstance(cells, FieldCells):
            # Most tags are absent from most kinds, so one with a yes is better sought by its looks.
            opening &= ~(cells.answers == YES).any(axis=0)
        if inherited is not None:
            opening &= ~np.isin(cells.columns, inherited)
        self._cold_start(likeness.vectors, kinds.sizes, askable, opening)

    def add_second_looks(self, cells: AnyCells) -> None:
        """Add doubtful answers as questions, each worth its chance of being a labelling error."""
        self._worth += slip_chances(cells) * self._showable[:, None]

    def put_first(self, unfamiliar: Bools) -> None:
        """Rank one question on each of these rows first, taking their clusters in turn."""
        rows = np.flatnonzero(unfamiliar & self._worth.any(axis=1))
        if len(rows):
            columns = self._worth[rows].argmax(axis=1)
            worth = self._worth[rows, columns]
            turns = ranks_within(self._clusters[rows], worth)
            self._worth[rows, columns] = UNFAMILIAR_WORTH * (1 + 1 / (1 + turns)) + worth.clip(0, 1)

    def ranked(self, count: int, seen: Ints | None = None) -> tuple[Ints, Ints]:
        """The rows and columns of the best questions, the best first.

        They are followed by nearly as good ones on the rows `seen`, which are already on screen.
        """
        width = max(self._worth.shape[1], 1)
        cells = _largest(self._worth.ravel(), max(FEWEST_CANDIDATES, CANDIDATES_EACH * count))
        cells = cells[
            np.argsort(-self._discounted(*np.divmod(cells, width)), kind="stable")[:count]
        ]
        if seen is not None and len(cells):
            least = ON_SCREEN_SHARE * self._worth.ravel()[cells].min()
            rows, columns = np.nonzero(self._worth[seen] >= least)
            cells = np.append(cells, np.setdiff1d(seen[rows] * width + columns, cells))
        return np.divmod(cells, width)

    def page(self, column: int, count: int) -> tuple[Ints, Floats]:
        """The best rows to ask about one column, the best first, and each one's worth."""
        rows = _largest(self._worth[:, column], CANDIDATES_EACH * count)
        worth = self._discounted(rows, np.full(len(rows), column))
        best = np.argsort(-worth, kind="stable")[:count]
        return rows[best], worth[best]

    def best_columns(self, count: int, last: Bools) -> list[int]:
        """The columns whose next `count` questions are worth most; `last` ones only to fill up."""
        rough = np.array([worth[_largest(worth, count)].sum() for worth in self._worth.T], float)
        rough[last] *= 1e-30
        return sorted(
            _largest(rough, FINALISTS).tolist(), key=lambda c: -self.page(c, count)[1].sum()
        )

    def _cold_start(self, vectors: Floats, sizes: Ints, askable: Bools, opening: Bools) -> None:
        """Where a large kind has no answer in a column, ask first about its most central row."""
        for place, kind in enumerate(np.argsort(-sizes, kind="stable")[:COLD_START_KINDS]):
            columns = np.flatnonzero((self._answered[kind] == 0) & opening)
            if not len(columns):
                continue
            rows = np.flatnonzero(self._kinds == kind)
            points = vectors[rows].astype(np.float32)
            rows = rows[np.argsort(np.square(points - points.mean(axis=0)).sum(axis=1))]
            rows = rows[askable[np.ix_(rows, columns)].argmax(axis=0)]
            worth = COLD_START_WORTH * (2 - place / COLD_START_KINDS)
            self._worth[rows, columns] = worth * askable[rows, columns]

    def _discounted(self, rows: Ints, columns: Ints) -> Floats:
        """Each cell's worth, discounted for every better question on its kind, row or cluster."""
        plain = self._worth[rows, columns]
        worth: Floats = plain
        width = self._worth.shape[1]
        pairs = (self._kinds[rows], columns)
        for keys, loss in (
            (pairs[0] * width + columns, self._decay[pairs]),
            (rows, SAME_ROW * ~self._is_choice[columns]),
            (self._clusters[rows].astype(np.int64) * width + columns, SAME_CLUSTER),
        ):
            worth = worth / (1 + loss * ranks_within(keys, worth))
        return np.where(plain >= COLD_START_WORTH, plain, worth)


def together_by_row(rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
    """Ranked questions with those on one row brought together, which saves looking again.

    A row comes where its best question stood.
    """
    _, first, which = np.unique(rows, return_index=True, return_inverse=True)
    order = np.argsort(first[which], kind="stable")
    return rows[order], columns[order]


def _largest(values: Floats, count: int) -> Ints:
    """The places of the largest positive values, ascending."""
    if count < len(values):
        places = np.sort(np.argpartition(values, -count)[-count:])
        return places[values[places] > 0]
    return np.flatnonzero(values > 0)
